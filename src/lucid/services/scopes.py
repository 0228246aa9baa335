"""Moves rules between a project's scopes: the user's files, the team's, and the local ones."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lucid.context.builder import Context
from lucid.harnesses.registry import adapter_named, all_adapters
from lucid.model import Change, Fact, Load, LucidError, Scope, Snapshot, StoreSpec
from lucid.services.facts import Several, found_facts, move_edit
from lucid.storage.audience import REACH
from lucid.storage.checkouts import real_path
from lucid.storage.toml import unknown
from lucid.workspace.common_rules import user_file
from lucid.workspace.project_files import FoundFile
from lucid.write.policy import Intent
from lucid.write.render import as_if
from lucid.write.validation import ConsentError
from lucid.write.writer import Outcome, Writer

SCOPES: tuple[Scope, ...] = ("user", "project", "local")


class ScopeMove(NamedTuple):
    """What moving facts to another scope would do."""

    change: Change
    store: str
    file: str  # as people write it
    is_new: bool  # the move makes the file
    gains: tuple[str, ...]  # who would get the facts, and does not now
    losses: tuple[str, ...]
    side_effects: tuple[str, ...] = ()  # sentences on other files that an agent would stop loading

    @property
    def warning(self) -> str:
        """Return who gains and who loses, for a person to agree to."""
        return self._described("would get", "would lose")

    @property
    def receipt(self) -> str:
        """Return who has gained and who has lost, once the move is made."""
        return f"{self._described('got', 'lost')}."

    def _described(self, get: str, lose: str) -> str:
        parts = [f"In {self.file}{', a new file' if self.is_new else ''}"]
        if self.gains:
            parts.append(f"{' and '.join(self.gains)} {get} it too")
        if self.losses:
            parts.append(f"{'and ' * bool(self.gains)}{' and '.join(self.losses)} {lose} it")
        if not (self.gains or self.losses):
            parts.append("the readers are the same")
        return ". ".join((", ".join(parts), *self.side_effects))


class ScopeService:
    """Moves facts to the file of another scope, as one change that one undo takes back."""

    def __init__(self, writer: Writer) -> None:
        self._writer, self._workspace = writer, writer.workspace

    def plan(self, facts: Several, scope: str) -> ScopeMove:
        """Return what `move` would do, and write nothing. Raise LucidError if it cannot be done."""
        if scope not in SCOPES:
            raise unknown("scope", scope, SCOPES)
        if self._workspace.files is None:
            raise LucidError("only a project has scopes: here, move the fact to another store")
        moved = found_facts(self._workspace.load(), facts)
        sources = [self._workspace.settings.stores[fact.store] for fact in moved]
        for fact, source in zip(moved, sources, strict=True):
            if source.scope == scope and source.location:
                raise LucidError(f"fact {fact.id} is in {source.label}, which has that scope")
        target = self._target(scope, sources)
        snapshot = self._workspace.load()
        change = self._change(snapshot, moved, target.name)
        is_new = not snapshot.stores[target.name].files
        now, then = [_reached_by(spec) for spec in sources], _reached_by(target)
        return ScopeMove(
            change,
            target.name,
            target.label,
            is_new,
            tuple(sorted(then - set.intersection(*now))),
            tuple(sorted(set.union(*now) - then)),
            tuple(self._displaced(snapshot, change, sources, target)) if is_new else (),
        )

    def move(self, facts: Several, scope: str, confirmed: bool = False) -> Outcome:
        """Move the facts to the scope's file, which is made if need be.

        Raise ConsentError, which says who gains or loses them, unless `confirmed`.
        """
        planned = self.plan(facts, scope)
        if not confirmed:
            raise ConsentError(planned.warning)

        def change(snapshot: Snapshot) -> Change:
            return self._change(snapshot, found_facts(snapshot, facts), planned.store)

        summary = f"Move {'a fact' if len(planned.change) == 1 else 'facts'} to {planned.file}"
        outcome = self._writer.write(change, Intent("move", confirmed=True, summary=summary))
        notes = [note for note in outcome.notes if not note.startswith("What moved from")]
        notes.append(planned.receipt)
        if planned.is_new and scope == "local" and self._is_unignored(planned.store):
            notes.append(f"Git does not ignore {planned.file}: keep it out of your commits.")
        return outcome._replace(notes=tuple(notes))

    def _change(self, snapshot: Snapshot, facts: Sequence[Fact], store: str) -> Change:
        return tuple(move_edit(self._workspace, snapshot, fact, store) for fact in facts)

    def _target(self, scope: Scope, sources: Sequence[StoreSpec]) -> StoreSpec:
        """Return the scope's main file that keeps the most readers, whether or not it is there."""
        workspace = self._workspace
        assert workspace.files
        stores = workspace.settings.stores
        by_place = {real_path(s.location): s for s in stores.values() if s.location}
        candidates = []
        for agent, path in _main_files(scope, workspace.home):
            spec = by_place.get(real_path(path))
            if path.exists() and spec and spec.readers and spec.scope == scope:
                candidates.append((path, spec.readers, True))
            elif not (path.exists() or path.is_symlink()):
                candidates.append((path, (agent,), False))
        if not candidates:
            raise LucidError(f"no agent has a file of the scope {scope} that Lucid can use here")

        readers = {agent for spec in sources for agent in spec.readers}
        names = {spec.file_name for spec in sources}

        def rank(candidate: tuple[Path, tuple[str, ...], bool]) -> tuple[int, ...]:
            path, agents, exists = candidate
            is_in_use = path.parent.exists() if scope == "user" else exists
            return len(readers.intersection(agents)), is_in_use, path.name in names, exists

        path, agents, exists = max(candidates, key=rank)
        if not exists:
            workspace.files.want(FoundFile(path, scope, loads=(Load(agents[0], "always"),)))
        stores = workspace.settings.stores
        return next(s for s in stores.values() if real_path(s.location or "/") == real_path(path))

    def _displaced(
        self, snapshot: Snapshot, change: Change, sources: Sequence[StoreSpec], target: StoreSpec
    ) -> Iterator[str]:
        """Yield a sentence for each file that the new one would push out of an agent's prompt."""
        context, result = Context(self._workspace), as_if(snapshot, change)
        emptied = {spec.label for spec in sources if not result.stores[spec.name].facts}
        for agent in target.readers:
            before, after = (
                {section.file for section in context.prompt(agent, snapshot=brain).sections}
                for brain in (snapshot, result)
            )
            for file in sorted(before - after - emptied - {""}):
                yield f"{adapter_named(agent).title} then stops loading {file}"

    def _is_unignored(self, store: str) -> bool:
        project, place = self._workspace.project, self._workspace.settings.stores[store].location
        git = project and project.git
        return bool(git and git.run("ls-files", "-o", "--exclude-standard", "--", place or ""))


def _main_files(scope: Scope, top: Path) -> Iterator[tuple[str, Path]]:
    """Yield each agent with the places of its main files of instructions in the scope."""
    for adapter in all_adapters():
        if scope != "user":
            files = (file for file in adapter.files if file.scope == scope)
            yield from ((adapter.name, top / file.path) for file in files)
        elif path := user_file(adapter):
            yield adapter.name, path


def _reached_by(spec: StoreSpec) -> set[str]:
    people = {REACH[spec.scope]} if spec.location and spec.scope in REACH else set()
    return people | {adapter_named(agent).title for agent in spec.readers}
