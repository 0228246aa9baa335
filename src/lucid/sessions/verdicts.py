"""Why each skill did or did not load for a task."""

from collections.abc import Iterator
from functools import partial

from lucid.model import Fact
from lucid.prompt.parts import Prompt
from lucid.sessions.context import Context

_CANDIDATES = 8
_ALWAYS_SHOWN = 3  # of those, however far they are from the task


def skill_verdicts(context: Context, prompt: Prompt, task: str) -> Iterator[tuple[str, bool, str]]:
    """The best candidates among all skills, those that the harness cannot see included."""
    loaded = {name for section in prompt.sections for name in section.skills}
    omitted = {o.subject.name: o.why for o in prompt.left_out if not isinstance(o.subject, Fact)}
    match = partial(context.match_skills, task, _CANDIDATES, near_misses=True)
    hits = {hit.name: hit for hit in (*match(), *match(harness=prompt.harness.name))}
    ranked = sorted(hits.values(), key=lambda hit: (hit.name not in loaded, -hit.score))
    for hit in (h for at, h in enumerate(ranked) if at < _ALWAYS_SHOWN or h.fits or h.words):
        words = f"shares {', '.join(hit.words)}" if hit.words else "shares no word"
        if hit.name in loaded:
            why = "loaded"
        elif hit.name in omitted:
            why = omitted[hit.name]
        elif prompt.harness.layout != "lucid":  # it chooses for itself
            why = "a likely pick" if hit.fits else "an unlikely pick"
        elif hit.fits:
            why = "others fit better"
        else:
            why = "its name and description are too far from the task"
        yield hit.name, hit.name in loaded, f"{why} (score {hit.score:.2f}; {words})"
