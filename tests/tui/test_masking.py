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
def test_a_veiled_text_hides_nothing_harmful_and_comes_back_whole(text):
    veil = Masking()
    veiled = veil.over(text)
    assert CREDENTIAL not in veiled and visible(veiled) == veiled
    assert veil.lifted(veiled) == text
