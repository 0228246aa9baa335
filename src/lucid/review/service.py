"""Review: listing the open proposals, and carrying out what the person decides."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import TYPE_CHECKING

from lucid.changes.apply import apply, by_text
from lucid.changes.diff import fact_edits
from lucid.model import (
    Author,
    Change,
    Fact,
    FactEdit,
    FileEdit,
    Harness,
    Loss,
    LucidError,
    Proposal,
    Reshape,
    Snapshot,
    breach_mark,
    breached_ids,
    today,
)
from lucid.review.choices import chosen_change, needs_a_choice, with_choices_that_fit
from lucid.review.dream_cache import DreamCache, code_version, library_version
from lucid.review.dream_inputs import DreamInputs, dream_inputs
from lucid.review.lost_facts import LostFact, lost_facts
from lucid.review.lost_proposals import by_proposal, by_visit, propose_restoring
from lucid.review.pending_writes import decide, is_queued, queued_proposals
from lucid.review.queue import ABOUT_PAIRS, waiting_proposals
from lucid.services.deletions import BRING_BACK
from lucid.services.fact_history import FactHistory
from lucid.services.visits import earlier_visits
from lucid.storage.audience import holds_instructions
from lucid.storage.formats.base import size_of
from lucid.storage.lookup import by_prefix
from lucid.storage.passages import is_passage
from lucid.storage.scan_cache import suspect_files
from lucid.storage.toml import unknown
from lucid.workspace.settings import find_store
from lucid.workspace.stock_skills import is_shipped_file, with_own_problems
from lucid.write.external_edits import WorkingState, working_state
from lucid.write.metadata import version_of
from lucid.write.policy import EDIT, REPAIR, Intent
from lucid.write.validation import ConflictError, ConsentError
from lucid.write.writer import Outcome, Writer

if TYPE_CHECKING:
    from lucid.review.gate import Gate
    from lucid.review.news import News
    from lucid.review.plans import Submission
    from lucid.review.room import Room


# These may overfill a store: a repair or redaction keeps what is there, and restoring is a revert.
_POLICIES = {"repair": REPAIR, "constraint": REPAIR, "secret": REPAIR, "lost": BRING_BACK}


class Review:
    """Finds the open proposals, and carries out what the person decides."""

    def __init__(self, writer: Writer) -> None:
        self._writer, self._workspace = writer, writer.workspace

    def dream(
        self, progress: Callable[[str, float], None] = lambda *_: None, target: int | None = None
    ) -> list[Proposal]:
        """Return every open proposal.

        `progress` is told each stage and share, and may raise to cancel. With `target`, a
        percentage, room is made in every store that is fuller than that.
        """
        library = library_version(self._workspace)
        given = dream_inputs(self._workspace, target, library)
        losses = by_proposal(lost_facts(self._workspace))
        cache = DreamCache(self._workspace, given, losses, library)
        dreamt = cache.get()
        if dreamt is None:
            dreamt = self._dreamt(given, losses, progress)
            cache.put(dreamt)
        lost = [proposal for proposal in dreamt if proposal.kind == "lost"]
        lost = by_visit(lost, losses, earlier_visits(self._workspace))
        dreamt = [proposal for proposal in dreamt if proposal.kind != "lost"]
        waiting = self.waiting()
        stored = set(map(_subject, waiting))
        dreamt = [p for p in dreamt if not p.entries or _subject(p) not in stored]
        # What someone else took away, or changed in a protected fact, comes before all else.
        urgent = sum(proposal.kind == "constraint" and proposal.sure for proposal in dreamt)
        return [*dreamt[:urgent], *lost, *waiting, *dreamt[urgent:]]

    def _dreamt(
        self,
        given: DreamInputs,
        losses: Mapping[str, list[LostFact]],
        progress: Callable[[str, float], None],
    ) -> list[Proposal]:
        from lucid.dreaming.dream import dream
        from lucid.dreaming.evidence import Evidence
        from lucid.review.waived import without_waived

        workspace = self._workspace
        seen = working_state(workspace, ())
        restoring = [
            propose_restoring(name, each, seen.work, workspace.settings)
            for name, each in losses.items()
        ]
        # A protected fact that lost something is raised once, as a loss.
        raised = {lost.old.id for each in losses.values() for lost in each}
        evidence = Evidence(
            seen.work,
            workspace.settings,
            skills=[with_own_problems(workspace, skill) for skill in workspace.skills()],
            breaches=[fact for fact in self.breaches(seen) if fact.id not in raised],
            suspect_files=suspect_files(seen.work.files, workspace.local),
            memo=lambda name, key, compute: workspace.local.memo(
                name, code_version() + key, compute
            ),
            progress=progress,
            **given._asdict(),
        )
        fitting = (
            p if p.kind in _POLICIES else with_choices_that_fit(p, seen.work, workspace.settings)
            for p in dream(evidence)
        )
        dreamt = [proposal for proposal in fitting if proposal and not self._is_example(proposal)]
        submit = self._gate(seen.work).submit
        return [*map(submit, restoring), *without_waived(list(map(submit, dreamt)), workspace)]

    def _is_example(self, proposal: Proposal) -> bool:
        """Return whether the proposal takes an example in a stock skill for a credential."""
        if proposal.kind != "secret" or proposal.sure:
            return False
        edit = proposal.choices[0].change[0]
        return isinstance(edit, FileEdit) and is_shipped_file(self._workspace, edit.path)

    def waiting(self) -> list[Proposal]:
        """Return the proposals that are stored, and so need no dream."""
        stored = self._stored()
        return list(map(self._gate(self._workspace.load()).submit, stored)) if stored else []

    def _stored(self) -> list[Proposal]:
        return [*waiting_proposals(self._workspace), *queued_proposals(self._workspace)]

    def _gate(self, snapshot: Snapshot) -> "Gate":
        from lucid.review.gate import Gate

        return Gate(snapshot, self._workspace.settings, today())

    def breaches(self, seen: WorkingState | None = None) -> list[Fact]:
        """Return the protected facts that someone else changed or removed, as they were."""
        seen = seen or working_state(self._workspace, ())
        found = []
        for fact_id in breached_ids(seen.work.marks):
            now, version = seen.work.by_id.get(fact_id), seen.work.marks[breach_mark(fact_id)]
            if now is None or version_of(now) != version:
                versions = self._versions(fact_id, seen.committed)
                found.append(next((was for was in versions if version_of(was) == version), None))
        return [fact for fact in found if fact]

    def _versions(self, fact_id: str, committed: Snapshot) -> Iterator[Fact]:
        """Yield the newest first. The log is read only if the last commit's will not do."""
        if last := committed.by_id.get(fact_id):
            yield last
        if repository := self._workspace.repository:
            yield from FactHistory(self._workspace, repository).earlier_versions(fact_id)

    def news(self, since: str | None = None, losses: bool = True) -> "News":
        """Return what was learned, changed and lost since the last visit.

        Args:
            since: A commit, a date or an age such as "7d", to use instead of the last visit.
            losses: Whether to look for losses, which takes longest just after a change.
        """
        from lucid.review.news import news

        return news(self._workspace, since, losses)

    def brief(
        self, target: int | None = None, harness: str | None = None, personal: bool = False
    ) -> str:
        """Return a request that any LLM can answer with a plan for `propose`.

        Args:
            target: The percentage of its limit that each store should be brought down to.
            harness: Put in only the facts that this harness reads.
            personal: In a project, put in your own files too, and the agents' notes.
        """
        from lucid.review.brief import whole_brief

        return whole_brief(self._workspace, self._harness(harness), target, personal)

    def propose(
        self, plan: str, source: str = "plan", harness: str | None = None
    ) -> "list[Submission]":
        """Check a plan, and put the proposals that pass in Review, as one commit.

        Args:
            plan: The JSON that a model answered the brief with.
            source: Who wrote it.
            harness: Let it name only the facts that this harness reads.

        Returns:
            What became of each proposal, in the plan's order.

        Raises:
            LucidError: The text holds no plan.
        """
        from lucid.review.plan_schema import read_plan
        from lucid.review.plans import submit_items

        author = Author(source, agent=True)
        return submit_items(self._writer, read_plan(plan), author, self._harness(harness))

    def room(self, store: str = "MEMORY", target: int = 65) -> "Room":
        """Lay out the cheapest way to bring a store down, from all open proposals. Write nothing.

        Args:
            store: The store's name.
            target: A percentage of its limit or, if it has none, of its size now.
        """
        from lucid.dreaming.budget import archive_candidates
        from lucid.dreaming.evidence import Evidence
        from lucid.review.room import Room, make_room
        from lucid.text.archive_pointer import hints_in

        settings, snapshot = self._workspace.settings, self._workspace.load()
        name = find_store(store, settings.stores)
        full = settings.stores[name].limit or size_of(snapshot.stores[name])
        gate = self._gate(snapshot)
        evidence = Evidence(snapshot, settings, **dream_inputs(self._workspace, target)._asdict())
        # A dream's own proposal to archive would take several facts in one step.
        found = [p for p in self.dream() if not (p.kind == "budget" and p.losses[0].readers)]
        found = [proposal for proposal in found if proposal.kind != "lost"]
        # All that stands in a file of instructions is a rule, however it is worded.
        spare = (
            () if holds_instructions(settings.stores[name]) else archive_candidates(evidence, name)
        )
        # Archiving one side of a contradiction would settle it unasked.
        disputed = {fact.id for p in found if p.kind == "contradiction" for fact in p.entries}
        spare = (p for p in spare if p.entries[0].id not in disputed)
        found += [gate.submit(p) for p in spare if not hints_in(p.entries[0].text)]
        return make_room(Room(snapshot, name, full * target // 100, (), gate, settings), found)

    def make_room(self, room: "Room", left_out: Collection[str] = ()) -> Outcome:
        """Take the steps that `room` laid out, less those with these ids, as one commit.

        Raises:
            ConflictError: A fact that a step rests on has changed since.
        """
        entries = (f for s in room.steps if s.id not in left_out for f in s.proposal.entries)
        expected = tuple(FactEdit(fact, fact) for fact in entries)

        def plan(work: Snapshot) -> Change:
            if conflicts := apply(work, expected)[1]:
                raise ConflictError(conflicts)
            return room.change(left_out)

        return self._writer.write(plan, Intent("make room"))

    def loss(self, change: Change) -> Loss:
        """Return what a change, such as an edit that is being typed, would lose and for whom."""
        return self._gate(self._workspace.load()).loss(change)

    def _harness(self, name: str | None) -> Harness | None:
        harnesses = self._workspace.settings.harnesses
        if name and name not in harnesses:
            raise unknown("harness", name, harnesses)
        return harnesses[name] if name else None

    def find(self, proposal_id: str, target: int | None = None) -> Proposal:
        waiting = {proposal.id: proposal for proposal in self.waiting()}
        proposals = waiting
        if proposal_id not in waiting:
            found = self.dream(target=target)
            proposals = {p.id: p for each in found for p in (each, *each.parts)}
        try:
            return by_prefix(proposal_id, proposals, "open proposal")
        except LucidError as error:
            raise LucidError(f"{error} (one lapses when its facts change)") from None

    def accept(
        self,
        proposal: Proposal,
        choice: int | None = None,
        text: str | None = None,
        only: Collection[str] | None = None,
        confirmed: bool = False,
    ) -> Outcome:
        """Take a choice, counted from 0. See `chosen_change` for `text` and `only`.

        With no choice, take the suggested one, if the gate still finds it safe. An agent's waiting
        write that offers nothing else is taken as it was asked.
        """
        is_plain_request = proposal.kind == "write" and len(proposal.choices) == 1
        if choice is None and is_plain_request and proposal.choices[0].change:
            choice = 0
        change = chosen_change(proposal, choice, text, only)
        if proposal.kind == "secret" and _redacts(change) and not confirmed:
            raise ConsentError("Lucid keeps no copy of a credential, so redacting cannot be undone")
        is_started = self._workspace.is_started
        if proposal.kind == "scope":  # another process may have dreamt it
            from lucid.workspace.common_rules import expect_user_files

            expect_user_files(self._workspace)

        def plan(work: Snapshot) -> Change:
            # The first write brings a project's history, and with it a reworded fact's old id.
            expected = _expecting(proposal, change, only)
            if conflicts := apply(work, expected if is_started else by_text(expected, work))[1]:
                raise ConflictError(conflicts)
            if proposal.kind == "drift":
                _expect_files(work, change)
            if choice is None and self._gate(work).submit(proposal).suggested != proposal.suggested:
                raise needs_a_choice(proposal)
            return change if is_started else by_text(change, work)

        intent = Intent(
            f"accept {proposal.kind}",
            policy=_POLICIES.get(proposal.kind, EDIT),
            confirmed=confirmed,
        )
        if is_queued(proposal):
            return decide(self._writer, proposal, plan, intent)
        return self._writer.write(plan, intent)

    def reject(self, proposal: Proposal) -> Outcome:
        intent = Intent(f"reject {proposal.kind}")
        if is_queued(proposal):
            return decide(self._writer, proposal, None, intent)
        return self._writer.write(proposal.rejection, intent)


def _redacts(change: Change) -> bool:
    """Return whether a choice about a credential rewrites text, and does not move or delete it."""
    return any(
        not isinstance(edit, FactEdit)
        or (edit.before and edit.after and edit.before.text != edit.after.text)
        for edit in change
    )


def _subject(proposal: Proposal) -> tuple[str, frozenset[str]]:
    """Return what a proposal is about. One pair of facts is one question, whatever its kind."""
    kind = "pair" if proposal.kind in ABOUT_PAIRS else proposal.kind
    return kind, frozenset(fact.id for fact in proposal.entries)


def _expecting(proposal: Proposal, change: Change, only: Collection[str] | None) -> Change:
    """Each fact that the proposal rests on must still be there, as it was."""
    if proposal.kind == "lost":  # Its entries are gone. What is left of them is in the change.
        return ()
    restored = {edit.fact.id for edit in fact_edits(change) if edit.before is None}
    return tuple(
        FactEdit(fact, fact)
        for fact in proposal.entries
        if not is_passage(fact)
        if fact.id and fact.id not in restored and (only is None or fact.id in only)
    )


def _expect_files(work: Snapshot, change: Change) -> None:
    """Refuse a change to files that have moved on: rules could go without the import arriving."""
    for reshape in (operation for operation in change if isinstance(operation, Reshape)):
        store = work.stores[reshape.store]
        if store.files != reshape.before:
            raise LucidError(f"{store.spec.label} has changed since this was proposed")
