from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from lucid.changes.display import lines_of
from lucid.changes.emphasis import at_issue
from lucid.model import Fact, FactEdit
from lucid.tui.diffs import diff_blocks
from lucid.tui.themes import text_styles

WORDS = st.lists(
    st.sampled_from(["stop", "loss", "6%", "a", "entry,", "東京", "rotates"]), max_size=30
)


def rewording(old, new):
    fact = Fact(id="1", store="MEMORY", text=old)
    return list(lines_of((FactEdit(fact, replace(fact, text=new)),)))


def drawn(lines, width, evidence=()):
    console = Console(width=width, theme=text_styles(None), color_system=None)
    with console.capture() as capture:
        console.print(*diff_blocks(lines, evidence))
    return capture.get()


def test_a_narrow_pane_leaves_out_the_unchanged_ends_of_a_long_fact():
    start, end = "First comes a long sentence that nobody has touched at all.", " And so on." * 9
    lines = rewording(f"{start} Stop at 6%.{end}", f"{start} Stop at 4%.{end}")
    narrow = drawn(lines, 50)
    assert "6%" in narrow and "4%" in narrow and narrow.count("⋯") == 4 and "First" not in narrow
    assert drawn(lines, 100).count("First") == 2


def test_review_shows_a_long_fact_around_the_words_at_issue():
    text = "Far from it. " * 400 + "The cap is 80,000 words." + " Far from it." * 400
    fact = Fact(id="1", store="MEMORY", text=text)
    cut = FactEdit(fact, Fact(id="1", store="MEMORY", text=text.replace("80,000 ", "")))
    for change in ((), (FactEdit(fact, None),), (cut,)):
        shown = drawn(at_issue(lines_of(change, [fact]), ["The cap"]), 50)
        assert "80,000" in shown and shown.count("\n") < 8


@given(WORDS, WORDS, WORDS, WORDS)
def test_no_word_that_goes_or_comes_is_ever_left_out(start, old, new, end):
    lines = rewording(*(" ".join(["x", *start, *middle, *end]) for middle in (old, new)))
    marked = (span.text for line in lines for span in line.spans if span.marked)
    letters = iter(drawn(lines, 40))
    assert all(letter in letters for letter in "".join(marked).replace(" ", ""))  # in order
