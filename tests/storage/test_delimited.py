import pytest
from hypothesis import given
from hypothesis import strategies as st

from lucid.model import Fact, LucidError, StoreSpec
from lucid.storage.formats.delimited import FORMAT
from lucid.write.policy import Intent
from tests.support import store_path, texts

SPEC = StoreSpec("MEMORY", "m.md")
CLEAN = ["first fact", "二番目 § inline\nsecond line", "third [/fact]"]
SAVED_AS = {
    "final newline": lambda t: t + "\n",
    "BOM": lambda t: "\ufeff" + t,
    "CRLF": lambda t: t.replace("\n", "\r\n") + "\r\n",
    "old Mac": lambda t: t.replace("\n", "\r"),
    "blank lines": lambda t: t.replace("\n§\n", "\n\n§\n\n"),
    "spaces": lambda t: t.replace("\n§\n", " \n  §\t\n"),
    "no-break space": lambda t: t.replace("\n§\n", "\n§\xa0\n"),
    "leading, doubled and final": lambda t: "§\n" + t.replace("\n§\n", "\n§\n§\n") + "\n§",
}

fact_texts = (
    st.text("ab §\n\t語[\\", min_size=1, max_size=8)
    .map(str.strip)
    .filter(lambda text: text and not FORMAT.refusal(text))
)
any_file = st.text("ab §\n\r\t", max_size=30).map(lambda text: {SPEC.path: text.encode()})


def parsed(files):
    return [entry.text for entry in FORMAT.parse(SPEC, files)]


def rendered(files, wanted):
    return FORMAT.render(SPEC, files, [Fact("", "MEMORY", text) for text in wanted])


@given(any_file)
def test_rendering_the_same_facts_keeps_every_byte(files):
    assert rendered(files, parsed(files)) == files


@given(any_file, st.lists(fact_texts, max_size=4), st.randoms())
def test_any_facts_put_in_any_file_read_back(files, added, random):
    wanted = [text for text in parsed(files) if random.random() < 0.7] + added
    random.shuffle(wanted)
    assert parsed(rendered(files, wanted)) == wanted


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_editors_save_it_gives_the_clean_facts_and_ids(make_brain, form):
    brain = make_brain(MEMORY=CLEAN)
    clean = brain.facts
    store_path(brain.root).write_bytes(SAVED_AS[form]("\n§\n".join(CLEAN)).encode())
    assert brain.facts == clean


@pytest.mark.parametrize("form", SAVED_AS)
def test_editing_one_fact_of_an_odd_file_can_be_undone_byte_for_byte(make_brain, form):
    brain = make_brain(MEMORY=CLEAN)
    odd = SAVED_AS[form]("\n§\n".join(CLEAN)).encode()
    store_path(brain.root).write_bytes(odd)
    brain.edits.remove([brain.facts[1]])
    assert texts(brain) == [CLEAN[0], CLEAN[2]]
    brain.history.undo()
    assert store_path(brain.root).read_bytes() == odd


def test_a_lone_delimiter_line_is_refused_and_an_inline_one_is_not(make_brain):
    brain = make_brain()
    for text in ("a\n§\nb", "a\r\n § \r\nb", "§"):
        with pytest.raises(LucidError, match="only §"):
            brain.add(text)
    assert brain.add("see § 4").text == "see § 4"


def test_one_bad_byte_is_named_and_the_file_is_left_alone(make_brain):
    brain = make_brain(MEMORY=["good"], USER=["other"])
    store_path(brain.root).write_bytes(b"caf\xe9 au lait")
    with pytest.raises(LucidError, match=r"MEMORY\.md.*offset 3"):
        brain.add("more")
    with pytest.raises(LucidError, match="offset 3"):
        brain.prompt()
    brain.add("elsewhere", "USER")
    assert store_path(brain.root).read_bytes() == b"caf\xe9 au lait"
    assert texts(brain, "USER") == ["other", "elsewhere"]
    assert [fact.text for fact in brain.snapshot("HEAD").stores["MEMORY"].facts] == ["good"]


@pytest.mark.parametrize(
    ("content", "mended"),
    [
        *((SAVED_AS[form]("a\n§\nb"), "a\n§\nb") for form in list(SAVED_AS)[4:]),
        ("\ufeffa\n§\nb", "a\n§\nb"),
        ("§ a\n§ b", "a\n§\nb"),
        ("1|a\n2|§\n3|b", "a\n§\nb"),
        ("# Home\n- a\n- b\n  - c\n\nd", "Home: a\n§\nHome: b\n- c\n§\nHome: d"),
        ("<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other", "a\n§\nb"),
    ],
)
def test_each_oddity_has_a_repair(make_brain, content, mended):
    brain = make_brain(MEMORY=[content])
    ((_, change),) = FORMAT.repairs(brain.snapshot().stores["MEMORY"])
    brain.writer.write(change, Intent("repair"))
    assert store_path(brain.root).read_text() == mended
    assert not list(FORMAT.repairs(brain.snapshot().stores["MEMORY"]))


@pytest.mark.parametrize(
    "content", ["a\n§\nb\n", "a\r\n§\r\nb", "x\n§\n§ 12 applies", "1|2|3 is a row"]
)
def test_a_file_that_hermes_reads_as_meant_needs_no_repair(make_brain, content):
    assert not list(FORMAT.repairs(make_brain(MEMORY=[content]).snapshot().stores["MEMORY"]))
