from lucid.context.builder import Context
from lucid.search.notes import tell
from tests.support import write_skill
from tests.tui.person import at_the_workbench


async def test_what_is_copied_and_saved_is_the_exact_prompt(demo, tmp_path):
    task, file = "run the market scan", tmp_path / "prompt.md"
    async with at_the_workbench(demo) as person:
        await person.press("5")
        await person.click("trader")
        await person.press("enter")
        await person.type(task, "enter", "y", "w", *str(file), "enter")
        exact = demo.prompt("trader", task)
        assert person.app.clipboard == file.read_text() == exact
        assert f"{len(exact):,}/3,000" in person.screen and "Skill market-scan" in person.screen
        file.write_text("mine")
        await person.type(f"w{file}", "enter", "n")
        assert file.read_text() == "mine"


async def test_it_says_why_a_fact_or_a_skill_is_left_out(demo):
    async with at_the_workbench(demo) as person:
        await person.press("5", "h", "enter")
        await person.type("run the market scan", "enter")
        await person.click("Left out")
        assert "Shopkeeper does not take the topic trading" in person.screen
        await person.click("Skills for the task")
        assert "shopkeeper does not take the category trading" in person.screen


async def test_hermes_shows_its_skills_index_and_what_its_scanner_blocks(
    make_brain, hermes_python, monkeypatch
):
    monkeypatch.setenv("LUCID_HERMES_PYTHON", hermes_python)
    brain = make_brain(MEMORY=["Deploy keys are in ~/.ssh"], settings="hermes = true\n")
    write_skill(brain.root, "ops/rotate")
    async with at_the_workbench(brain) as person:
        await person.press("5")
        assert "[BLOCKED:" in person.screen and "Deploy keys" not in person.screen
        await person.click("Left out")
        assert "scanner blocks it" in person.screen and "Deploy keys" in person.screen
        await person.click("Skills index")
        assert "rotate: Does a thing" in person.screen


async def test_prompts_stand_side_by_side(make_brain):
    settings = '[harnesses.bot]\nreads = ["MEMORY"]\n'
    brain = make_brain(MEMORY=["Shared"], USER=["Personal"], settings=settings)
    brain.add("Learned today")
    async with at_the_workbench(brain) as person:
        await person.type("5=bot", "enter")
        assert "< - Personal" in person.screen
        await person.press("escape", *"=start", "enter")
        assert "> - Learned today" in person.screen


async def test_typing_a_task_shows_the_skills_that_it_brings_in(demo):
    async with at_the_workbench(demo) as person:
        await person.press("5", "enter", *"run the market scan")
        assert "Skills for the task" in person.cursor and "✓ market-scan" in person.screen


async def test_a_partial_search_is_told_above_whatever_the_pane_shows(make_brain, monkeypatch):
    def partial_search(context, request, task, skills):
        tell("This search saw 9 entries by their words only.")
        return request

    monkeypatch.setattr(Context, "for_task", partial_search)
    async with at_the_workbench(make_brain(MEMORY=["The kettle is blue"]), view="Prompt") as person:
        assert "words only" not in person.screen
        await person.press("enter", *"tea", "enter")
        assert "Whole prompt" in person.cursor and "! This search saw 9 entries" in person.screen
