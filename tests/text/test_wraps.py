import random
import textwrap

import pytest

from lucid.review.loss import dropped_clauses
from lucid.text.clauses import (
    can_cut,
    clause_spans,
    clause_texts,
    spare_phrases,
    split_fact,
    without,
)
from lucid.text.rewrites import compare

SENTENCES = [
    "Never ship a kiln order without first running the checks in `docs/glaze.md` twice.",
    "The sample hooks come with the repository but NOT with the installer.",
    "Invoices go to accounts (the second floor; ask at the desk) before Friday noon.",
    "Backups run nightly on Basalt; restores need 2 approvals and a ticket.",
    "Do not run `make clean all` on the shared runner, e.g. during a release.",
    'The banner must read "Closed today. Back soon" whenever the shop is shut.',
    "User prefers short replies, metric units, and dark themes in Firefox Nightly.",
]


def wrapped_facts():
    rng = random.Random(7)
    for _ in range(400):
        text = rng.choice(["", "Shop: "]) + " ".join(rng.sample(SENTENCES, rng.randint(1, 4)))
        indent = rng.choice(["", "  "])
        yield text, textwrap.fill(text, rng.randint(50, 120), subsequent_indent=indent)


def on_one_line(texts):
    return [" ".join(text.split()) for text in texts]


def test_wrapping_changes_no_clause_and_no_split():
    for text, wrapped in wrapped_facts():
        assert on_one_line(clause_texts(wrapped)) == clause_texts(text), wrapped
        assert on_one_line(split_fact(wrapped)) == split_fact(text), wrapped


def test_a_cut_of_wrapped_text_leaves_what_it_leaves_on_one_line():
    cuts = 0
    for text, wrapped in wrapped_facts():
        for plain, span in zip(clause_spans(text), clause_spans(wrapped), strict=True):
            if can_cut(wrapped, [span]):
                cuts += 1
                rest = without(wrapped, [span])
                assert can_cut(text, [plain])
                assert on_one_line([rest]) == [without(text, [plain])], wrapped
                assert "\n\n" not in rest.replace(" ", "")
    assert cuts > 500


@pytest.mark.parametrize(
    "lines",
    [
        ["Likes green tea", "Owns two cats", "Cycles to work"],
        ["likes green tea", "owns two cats"],
        ["User takes the early train to the workshop on most weekdays", "Prefers window seats."],
        ["The workshop opens at seven on weekdays and at nine on Sundays.", "Basalt is the host."],
        ["- buy clay from the supplier on the far side of the river", "- fire the kiln."],
        ["## How the glazes are mixed and stored in the back room", "weigh the powder first."],
        ["喜欢喝绿茶", "养了两只猫"],
    ],
)
def test_lines_that_are_statements_of_their_own_stay_apart(lines):
    assert clause_texts("\n".join(lines)) == lines


def test_tables_fields_and_code_keep_their_lines():
    table = "| host | the machine that serves the shop and the stock list |\n| port | 8080 |"
    assert len(clause_spans(table)) == 4
    fields = "Name: Basalt\nRole: serves the shop, the stock list and the nightly reports\nport: 80"
    assert len(clause_spans(fields)) == 3
    code = "~~~\nRun the kiln report for the whole of the last week and\nprint totals.\n~~~"
    assert len(clause_spans(code)) == 4


def test_nothing_is_cut_at_a_break_that_could_be_either():
    doubtful = "Orders above the limit need a signature from team Basalt\nNorth before noon."
    text = f"{doubtful} Refunds take a week."
    first, second = clause_spans(text)
    assert not can_cut(text, [first])
    assert can_cut(text, [second])
    assert split_fact(text) == [doubtful, "Refunds take a week."]


def test_half_a_wrapped_sentence_is_a_loss():
    old = "The sample hooks come with the repository but do\nnot run by default."
    new = old.partition("\n")[0]
    assert dropped_clauses(old, new) == []
    assert compare([old], [new]).lost == compare([old.replace("\n", " ")], [new]).lost != ()


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("Jobs:\n- Sweep. Use the wide broom.\n- Mop.", "Jobs:\n- Use the wide broom.\n- Mop."),
        ("Dust.\nSweep.\n\nMop.", "Dust.\n\nMop."),
    ],
)
def test_a_cut_keeps_list_items_and_paragraphs(text, rest):
    assert without(text, [s for s in clause_spans(text) if "Sweep" in s.of(text)]) == rest


@pytest.mark.parametrize(
    "later",
    [
        "Treat this as the default.",
        "Never restart it by day.",
        "Keep its logs.",
        "Never restart that host by day.",
        "Send all jobs there.",
        "Use the same for tests.",
        "不要在白天重启它。",
    ],
)
def test_what_a_later_clause_may_refer_to_is_neither_cut_nor_split_off(later):
    text = f"Shop: The till runs on Basalt; the stock list is in `/srv/stock`. {later}"
    first, second, last = clause_spans(text)
    assert not can_cut(text, [first])
    assert not can_cut(text, [second])
    assert can_cut(text, [last])
    assert split_fact(text) == [text]
    assert split_fact(f"{text} Refunds take a week.") == [text, "Shop: Refunds take a week."]


@pytest.mark.parametrize(
    "later",
    ["Ask IT for keys.", "Run `make it` daily.", "Delete files that are older than a week."],
)
def test_a_word_that_only_looks_like_a_reference_stops_no_cut(later):
    text = f"Shop: The till runs on Basalt. {later}"
    assert can_cut(text, clause_spans(text)[:1])


def test_no_item_of_a_list_is_spare_if_a_later_clause_may_refer_to_it():
    plain = "Uses vim, tmux. Never upgrade on Fridays."
    assert [span.of(plain) for span in spare_phrases(plain, clause_spans(plain)[0])] == ["tmux."]
    text = "Uses vim, tmux. Never upgrade it."
    assert spare_phrases(text, clause_spans(text)[0]) == []
