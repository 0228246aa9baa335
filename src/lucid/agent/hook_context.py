"""What a hook tells an agent at a session's start and with each prompt, within its limit."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lucid.context.builder import Context
from lucid.context.redaction import keeping, only_rules
from lucid.harnesses.base import HookAdapter
from lucid.harnesses.prompts import build_prompt
from lucid.model import OWN_LAYOUT, Fact, Harness, Snapshot, digest, today
from lucid.prompt.access import readable_skills, rules_among
from lucid.prompt.parts import SECTION_GAP, Prompt, Request, Section, utf16_size
from lucid.storage.checkouts import in_same_worktree
from lucid.storage.store_reader import draft_of
from lucid.workspace.loader import Workspace

_ROOM_FOR_A_WARNING = 700
_MOST_NAMED = 12
_SENT = "hook-sent"
_MOST_SESSIONS = 20


class Injection(NamedTuple):
    """What a hook adds to the agent's context, and what it tells the person."""

    sections: Sequence[Section]
    notices: Sequence[str] = ()  # for the person

    @property
    def text(self) -> str:
        return SECTION_GAP.join(section.text for section in self.sections)


class Injector:
    """Builds what a hook sends to one session, within the agent's limit."""

    def __init__(
        self,
        adapter: HookAdapter,
        workspace: Workspace,
        context: Context,
        harness: Harness,
        session: str = "",
    ) -> None:
        self._workspace, self._context, self._session = workspace, context, session
        self._adapter, limit = adapter, adapter.hook_limit
        budget = limit if harness.budget is None else min(harness.budget, limit)
        self._harness = harness._replace(layout=OWN_LAYOUT, budget=budget)
        self._is_narrowed = budget != harness.budget

    def at_start(self, project: Path) -> Injection:
        """Return the harness's prompt, less what the agent loads by itself in that project."""
        if (sent := self._sent()).pop(self._session, None):  # a compaction has dropped them
            self._workspace.local.cache(_SENT, sent)
        snapshot = self._context.served(self._context.searchable())
        lost = self._context.lost_constraints(self._harness, snapshot)
        snapshot = self._less_what_it_loads(snapshot, project)
        built, notices = _fitted(self._request(snapshot), self._adapter.hook_limit)
        cut = [omission.subject for omission in built.left_out if omission.cut]
        if cut and self._is_narrowed:
            names = _named([item.id if isinstance(item, Fact) else item.name for item in cut])
            agent, limit = self._adapter.title, self._adapter.hook_limit
            notices.append(f"{agent}'s {limit:,} characters have no room for {names}.")
        return Injection(built.sections, [*notices, *built.notes, *lost])

    def _less_what_it_loads(self, snapshot: Snapshot, project: Path) -> Snapshot:
        """Return the snapshot without the facts that the agent's own preview has."""
        specs = (snapshot.stores[name].spec for name in self._harness.reads)
        loadable = [spec for spec in specs if spec.format in ("markdown", "claude")]
        if not loadable:
            return snapshot
        request = self._context.native_request(self._harness, snapshot, project)
        sections = self._adapter.lay_out(request).sections
        loaded = {fact_id for section in sections for fact_id in section.facts}
        # An index only points to the rules in its topic files, so those are sent all the same.
        indexed = {spec.name for spec in loadable if spec.format == "claude"}
        loaded -= {fact.id for fact in rules_among(snapshot.facts) if fact.store in indexed}
        snapshot = keeping(snapshot, snapshot.stores, lambda fact: fact.id not in loaded)
        for name in (spec.name for spec in loadable if spec.name not in indexed):
            place = request.places[name]
            snapshot = _less_worktree_copy(self._adapter, snapshot, name, place, project)
        return snapshot

    def at_prompt(self, task: str) -> Injection:
        """Return the constraints, then what fits the task and has not been sent yet."""
        snapshot = self._context.served(self._context.searchable())
        loaded = [name for name, store in snapshot.stores.items() if store.spec.always]
        rules = only_rules(snapshot, loaded)
        built, notices = _fitted(self._request(rules, task), self._adapter.hook_limit)
        standing = [s for s in built.sections if not s.for_task and s.name != "Skills index"]
        return Injection([*standing, *self._unsent(built.sections)], notices)

    def _sent(self) -> dict[str, list[str]]:
        """Return a digest of each section that a task has brought, by session, the latest last."""
        sent = self._workspace.local.cached(_SENT)
        return sent if isinstance(sent, dict) else {}

    def _unsent(self, sections: Sequence[Section]) -> list[Section]:
        sent = self._sent()
        had = sent.pop(self._session, [])
        if new := [s for s in sections if s.for_task and digest(s.text) not in had]:
            from lucid.search.usage import Usage

            facts = (fact_id for section in new for fact_id in section.facts)
            skills = (name for section in new for name in section.skills)
            Usage(self._workspace.root).record(today(), facts, skills)
            if self._session:
                sent[self._session] = [*had, *(digest(section.text) for section in new)]
                self._workspace.local.cache(_SENT, dict(list(sent.items())[-_MOST_SESSIONS:]))
        return new

    def _request(self, snapshot: Snapshot, task: str = "") -> Request:
        skills = self._workspace.skills()
        request = Request(snapshot, self._harness, today(), skills)
        if not task.strip():
            return request
        return self._context.for_task(request, task, readable_skills(skills, self._harness))


def _less_worktree_copy(
    adapter: HookAdapter, snapshot: Snapshot, name: str, file: Path, project: Path
) -> Snapshot:
    """Leave out the facts that the agent loads from a worktree's own copy of a store's file."""
    copy = in_same_worktree(file, project)
    if copy == file or not (copy.is_file() and adapter.loads_whole(copy, project)):
        return snapshot
    spec = snapshot.stores[name].spec
    loaded = {entry.text for entry in draft_of(spec, {spec.path: copy.read_bytes()}, b"").entries}
    return keeping(snapshot, [name], lambda fact: fact.text not in loaded)


def _fitted(request: Request, limit: int) -> tuple[Prompt, list[str]]:
    """Return the prompt within `limit` UTF-16 units, of which some characters take two."""
    built = build_prompt(request)
    while (size := utf16_size(built.text)) > limit:
        budget = request.harness.budget
        if not budget:
            return _with_rules_missing(request, built, limit)
        smaller = 0 if len(built.text) > budget else len(built.text) * limit // size
        request = request._replace(harness=request.harness._replace(budget=smaller))
        built = build_prompt(request)
    return built, []


def _with_rules_missing(request: Request, built: Prompt, limit: int) -> tuple[Prompt, list[str]]:
    """Return the constraints that fit whole, and a warning that names the others."""
    snapshot = request.snapshot
    ids = [fact_id for section in built.sections for fact_id in section.facts]
    sizes = {fact_id: utf16_size(f"\n- {snapshot.by_id[fact_id].text}") for fact_id in ids}
    room, kept = limit - _ROOM_FOR_A_WARNING - (utf16_size(built.text) - sum(sizes.values())), set()
    for fact_id, size in sizes.items():
        if size <= room:
            room -= size
            kept.add(fact_id)
    fewer = keeping(snapshot, snapshot.stores, lambda fact: fact.id in kept)
    sections = build_prompt(request._replace(snapshot=fewer)).sections
    missing = _named([fact_id for fact_id in ids if fact_id not in kept])
    warning = (
        f"These constraints do not fit in {limit:,} characters and are missing: {missing}. "
        f"`lucid prompt --harness {built.harness.name[:100]}` prints them all."
    )
    return Prompt(built.harness, [*sections, Section("Warning", warning)]), [warning]


def _named(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
