from tests.tui.person import at_the_workbench


async def test_claude_code_is_connected_only_on_a_yes(make_brain, own_machine):
    brain, settings = make_brain(), own_machine / ".claude" / "settings.json"
    settings.parent.mkdir()
    async with at_the_workbench(brain) as person:
        await person.press("L", "enter")
        assert "SessionStart" in person.screen
        await person.press("n")
        assert not settings.exists()
        await person.press("L", "enter", "y")
        assert str(brain.root) in settings.read_text()
        await person.press("L", "enter")
        assert "connected already" in person.screen


async def test_a_harness_that_is_not_there_is_named(make_brain):
    async with at_the_workbench(make_brain()) as person:
        await person.type("Lzz")
        assert "Nothing matches" in person.screen
        await person.press("enter", "ctrl+u", *"hermes", "enter")
        assert "no Hermes home" in person.screen
