from tests.review.test_lost import CLAY, GLAZE, OTHER, RULE, WEAK, agent_writes, texts
from tests.tui.person import at_the_workbench

APRON = "Spare aprons hang behind the office door."


async def test_the_lost_words_are_in_sight_on_a_small_screen_and_one_key_restores(make_brain):
    padding = " ".join(f"Shelf {name} holds the {name} glazes." for name in "abcdefghijklmnopq")
    brain = make_brain(MEMORY=[OTHER, f"{padding} {RULE}"])
    agent_writes(brain, OTHER, f"{padding} {WEAK}")
    async with at_the_workbench(brain, (80, 24)) as person:
        await person.press("3")
        await person.dreamt()
        assert "- Never reboot the kiln controller" in person.screen
        assert "z Restore it" in person.screen
        await person.press("z")
    assert texts(brain) == [OTHER, f"{padding} {RULE}"]


async def test_each_loss_of_a_visit_can_be_decided_alone(make_brain):
    brain = make_brain(MEMORY=[OTHER, GLAZE, CLAY, APRON])
    agent_writes(brain, OTHER)
    async with at_the_workbench(brain) as person:
        await person.press("3")
        await person.dreamt()
        await person.press("enter", "down", "x", "z")
    assert (texts(brain), texts(brain, "ARCHIVE")) == ([OTHER, CLAY], [GLAZE])


async def test_history_marks_a_loss_and_its_filter_finds_and_restores_deleted_text(make_brain):
    brain = make_brain(MEMORY=[OTHER, GLAZE])
    agent_writes(brain, OTHER, commit=True)
    async with at_the_workbench(brain) as person:
        await person.press("4")
        await person.sees("lost Outside")
        await person.press("/")
        await person.type("celadon", "enter")
        await person.sees("Deleted text")
        await person.press("r")
    assert texts(brain) == [OTHER, GLAZE]
