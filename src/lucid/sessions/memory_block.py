"""The brain's part of a session's prompt, held still so that providers' caches hold."""

from collections.abc import Collection

from lucid.agent.api import Agent
from lucid.context.skill_files import is_inside
from lucid.harnesses.prompts import build_prompt
from lucid.model import Skill, Snapshot
from lucid.prompt.access import readable_facts
from lucid.prompt.lucid_layout import CONSTRAINTS
from lucid.prompt.parts import Prompt, Request, Section


class MemoryBlock:
    """The constraints, facts and skills in a session's system message.

    New facts wait for the next session. It is rebuilt only when it would otherwise be wrong: a
    constraint changed, or a fact in it was corrected, removed, hidden or has expired.
    """

    def __init__(self, agent: Agent, task: str) -> None:
        self._agent, self._task = agent, task
        self.rebuild()

    def rebuild(self) -> None:
        """Build the block from the brain as it is now."""
        self._request = self._agent.request()
        self.harness, self._texts = self._request.harness, _texts(self._request)
        prompt = self._agent.served(build_prompt(self._for_task(self._request, self._task)))
        self.constraints = _constraints(prompt)
        self.sections = [s for s in prompt.sections if s.name != CONSTRAINTS]

    def keep_true(self) -> set[str]:
        """Catch up with the brain, and return the facts and skills that may no longer be shown."""
        was, texts = self._request, self._texts
        self._request = now = self._agent.request(was.skills)
        has_same_facts = now.snapshot.stores == was.snapshot.stores
        if has_same_facts and now.harness == was.harness and now.today == was.today:
            return set()
        self._texts = _texts(now)
        gone = {fact_id for fact_id, _ in texts.items() - self._texts.items()}
        if (
            now.harness != was.harness
            or _constraints(build_prompt(now)) != self.constraints
            or any(gone.intersection(section.facts) for section in self.sections)
        ):
            self.rebuild()
        return gone | {skill.name for skill in set(was.skills) - set(self._request.skills)}

    def pull(self, text: str, room: int, present: Collection[Section]) -> list[Section]:
        """Return the sections that one turn calls for, within `room` and the harness's budget."""
        request, harness = self._for_task(self._request, text), self.harness
        have = {item for s in self.sections for item in (*s.facts, *s.skills)}
        recalled = [fact for fact in request.recalled if fact.id not in have]
        matched = [(skill, text) for skill, text in request.matched if skill.name not in have]
        if not (recalled or matched):
            return []
        if harness.budget is not None:
            kept = (s for s in (*self.constraints, *self.sections) if s.facts or s.skills)
            room = min(room, max(0, harness.budget - sum(len(s.text) for s in kept)))
        alone = harness._replace(reads=(), budget=room)
        prompt = build_prompt(Request(Snapshot({}), alone, request.today, (), matched, recalled))
        new = [section for section in prompt.sections if section not in present]
        if new:
            self._agent.served(Prompt(harness, new))
        too_long = [o.subject.name for o in prompt.left_out if isinstance(o.subject, Skill)]
        hint = "The skill {} fits this task. It is too long to show here: load it by name."
        return [*prompt.sections, *(Section(name, hint.format(name)) for name in too_long)]

    def _for_task(self, request: Request, task: str) -> Request:
        if not task.strip():
            return request
        request = self._agent.source.for_task(request, task, tuple(request.skills))
        # The list of skills is as old as the session, and a file may have become a link since.
        workspace = self._agent.writer.workspace
        return request._replace(
            matched=[(s, text) for s, text in request.matched if is_inside(workspace, s.path)]
        )


def _texts(request: Request) -> dict[str, str]:
    return {f.id: f.text for f in readable_facts(request.snapshot, request.harness, request.today)}


def _constraints(prompt: Prompt) -> list[Section]:
    return [section for section in prompt.sections if section.name == CONSTRAINTS]
