from hypothesis import given
from hypothesis import strategies as st

from lucid.text.visible import visible
from lucid.tui.dialogs.editor import Masking
from tests.support import CREDENTIAL, SECRET_FACT

PIECES = [
    "⟦",
    "⟧",
    "⟦••••⟧",
    "⟦\\x1b⟧",
    "\x1b",
    "\u200d",
    "👩",
    "\u2028",
    "\n",
    "a",
    f" {SECRET_FACT} ",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_a_masked_text_hides_nothing_harmful_and_comes_back_whole(text):
    masking = Masking()
    masked = masking.masked(text)
    assert CREDENTIAL not in masked and visible(masked) == masked
    assert masking.unmasked(masked) == text
