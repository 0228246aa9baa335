import pytest

from lucid import Brain
from tests.conversations import real_agents
from tests.projects import make_project
from tests.review.test_lost import CLAY, GLAZE, OTHER, RULE, WEAK, agent_writes, texts
from tests.support import store_path, write_store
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


@pytest.mark.parametrize("agent", ["hermes", "claude"])
async def test_a_real_agents_weakened_rule_is_seen_traced_and_restored(agent, own_machine, request):
    words = "Tidy up your notes about the kiln"
    if agent == "hermes":
        folder = own_machine / ".hermes"
        write_store(folder, "MEMORY", [OTHER, RULE])
        (folder / "config.yaml").write_text("{}")
        file = store_path(folder)
    else:
        folder = make_project(own_machine / "studio", {"CLAUDE.md": f"- {OTHER}\n- {RULE}\n"})
        file = folder / "CLAUDE.md"
    before = file.read_bytes()
    Brain.open(folder).dream()  # An earlier look. There is no history.
    if agent == "hermes":
        call = {"action": "replace", "target": "memory", "old_text": "reboot", "content": WEAK}
        python = request.getfixturevalue("hermes_python")
        real_agents.hermes(python, folder, words, [("memory", call)])
    else:
        path = {"file_path": str(file)}
        edit = path | {"old_string": RULE, "new_string": WEAK}
        real_agents.claude(folder, words, [("Read", path), ("Edit", edit)])
    assert RULE not in file.read_text()

    async with at_the_workbench(Brain.open(folder), (80, 24), view="Overview") as person:
        await person.sees("weakened Never reboot")
        await person.sees("w why")
        await person.press("w")
        await person.sees(words)
        await person.press("escape", "enter")
        await person.dreamt()
        await person.sees("- Never reboot the kiln controller")
        await person.press("z", "0")
        await person.until(lambda: "weakened" not in person.screen)
    assert file.read_bytes() == before
