from lucid.tui.live import Update
from tests.tui.person import at_the_workbench
from tests.tui.test_review_view import CLASH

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


async def test_every_choice_is_in_sight_however_long_the_words_before_it(make_brain):
    brain = make_brain(MEMORY=CLASH)
    (proposal,) = brain.review.dream()
    labels = [choice.label[:25] for choice in proposal.choices]
    async with at_the_workbench(brain, (80, 24), view="Review") as person:
        for reason, choices_lead in ((proposal.reason, False), (f"{LONG}. {LONG}.", True)):
            person.live.proposals = [proposal._replace(reason=reason)]
            person.live.changed(Update.PROPOSALS)
            await person.rest()
            assert len(labels) > 1 and all(label in person.screen for label in labels)
            assert (labels[0] in person.lines[3]) == choices_lead
        assert "! see below" in person.screen
        await person.press("ctrl+d")
        assert "z Loses" in person.screen
