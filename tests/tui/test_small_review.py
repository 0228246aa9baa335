from tests.tui.person import at_the_workbench

LONG = (
    "The greenhouse controller runs on a small board behind the water tank, and it starts by "
    "itself through boot.sh in Docker, after which it opens the vents, reads the four soil probes, "
    "writes a line to the day's log, and waits for the pump to report that the tank is full again"
)
SHORT = (
    "Watering: the beds get ten minutes at dawn. The controller starts through boot.sh in Docker."
)


async def test_a_small_screen_shows_the_cut_before_the_fact_that_stays(make_brain):
    async with at_the_workbench(make_brain(MEMORY=[LONG, SHORT]), (80, 24)) as person:
        await person.dreamt()
        await person.press("3")
        await person.sees("Drop it from the second")
        assert "+ ⋯ minutes at dawn." in person.screen
        assert "MEMORY  the second" in person.screen
