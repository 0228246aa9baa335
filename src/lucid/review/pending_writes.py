"""Turns the writes that wait in an agent's own queue into proposals, and decides them."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from lucid.changes.apply import apply
from lucid.changes.diff import fact_edits
from lucid.harnesses.write_queue import Pending, Step, pending_writes, withdraw
from lucid.model import (
    MAX_FACT_CHARS,
    Blob,
    Change,
    Choice,
    Fact,
    FactEdit,
    LucidError,
    MarkEdit,
    Proposal,
    Snapshot,
    today,
    tombstone_mark,
)
from lucid.storage.disk import describe_failure
from lucid.text.credentials import secrets_in
from lucid.text.secrets import mask
from lucid.workspace.loader import Workspace
from lucid.write import validation
from lucid.write.policy import Intent
from lucid.write.writer import Outcome, Writer

_DISCARD = Choice("Discard it", ())
_MOST_MATCHES = 5
_LONGEST_QUOTE = 200
# An agent takes the characters of each group for the same, where nothing matches exactly.
_ALIKE = ("'‘’‚‛", '"“”„‟', "-‐‑‒–—―−")


class _UnclearError(LucidError):
    """A step names no fact, or several."""

    def __init__(self, step: Step, matches: Sequence[Fact]) -> None:
        holders = f"{len(matches)} facts hold" if matches else "no fact now holds"
        wanted = step.matched_entry or step.old_text
        super().__init__(f"{holders} {_quoted(wanted)}, which it is to {step.action}")
        self.matches = matches


def queued_proposals(workspace: Workspace) -> list[Proposal]:
    """Return a proposal for each write that waits in an agent's own queue."""
    if not workspace.settings.agents:
        return []
    work = workspace.load()
    writes = pending_writes(workspace.root, workspace.settings, work.marks)
    return [_proposal(write, work) for write in writes]


def is_queued(proposal: Proposal) -> bool:
    """Return whether the proposal is a write that waits in an agent's own queue."""
    return proposal.kind == "write" and proposal.id.endswith(f"-{proposal.source}")


def decide(
    writer: Writer, proposal: Proposal, plan: Callable[[Snapshot], Change] | None, intent: Intent
) -> Outcome:
    """Commit what `plan` makes, or a rejection. Only then does the write leave its queue."""
    root = writer.workspace.root

    def find(work: Snapshot) -> Pending:
        for write in pending_writes(root, writer.workspace.settings, work.marks):
            if write.id == proposal.id:
                return write
        raise LucidError("nothing was written: that write has been decided since")

    def checked(work: Snapshot) -> Change:
        write = find(work)
        if plan and _effects(_proposal(write, work)) != _effects(proposal):
            raise LucidError("nothing was written: the facts that it is about have changed since")
        return (*(plan(work) if plan else ()), MarkEdit(write.mark, today()))

    checked(writer.workspace.load())  # The lock starts a history, which a refusal must not.
    with writer.exclusive():
        write, keep = find(work := writer.workspace.load()), None
        with suppress(LucidError):
            keep = write.read()
        outcome = writer.write(checked, intent)
        try:
            withdraw(root, write, None if secrets_in(Blob.of(keep or b""), work.marks) else keep)
        except OSError as error:
            note = f"{write.adapter.title} still lists the write: {describe_failure(error)}"
            return outcome._replace(notes=(*outcome.notes, note))
        return outcome


def _effects(proposal: Proposal) -> list[list[tuple[str, str]]]:
    return [
        [
            (edit.before.text if edit.before else "", edit.after.text if edit.after else "")
            for edit in fact_edits(choice.change)
        ]
        for choice in proposal.choices
    ]


def _quoted(text: str) -> str:
    text = " ".join(mask(text).split())
    return f"“{text[:_LONGEST_QUOTE]}…”" if len(text) > _LONGEST_QUOTE else f"“{text}”"


def _proposal(write: Pending, work: Snapshot) -> Proposal:
    agent = write.adapter

    def proposal(
        title: str, reason: str, choices: Sequence[Choice], sure: bool = False
    ) -> Proposal:
        edits = [edit for choice in choices for edit in fact_edits(choice.change)]
        entries = tuple(dict.fromkeys(edit.before for edit in edits if edit.before))
        suggested = 0 if len(choices) == 1 and (sure or choices[0].change) else None
        return Proposal(
            write.id,
            "write",
            sure,
            title,
            reason,
            entries,
            (*choices,),
            suggested,
            source=agent.name,
        )

    try:
        name, steps = agent.parse_write(write.read())
    except LucidError as error:
        reason = f"{agent.title}'s waiting write {write.path.name} cannot be applied: {error}."
        return proposal(f"{agent.name}: unreadable", reason, [_DISCARD])
    store = work.stores[name]
    action = steps[0].action if len(steps) == 1 else f"{len(steps)} changes"
    title, asks = f"{agent.name}: {action}", f"{agent.title} asks to write to {name} ({action})"
    if store.problem:
        return proposal(title, f"{asks}, but {store.problem}.", [_DISCARD])
    try:
        change = _change(name, store.facts, steps, agent.name)
    except _UnclearError as error:
        wanted = " ".join(_quoted(step.content) for step in steps if step.action != "remove")
        reason = f"{asks}, but {error}." + (f" Its new text: {wanted}" if wanted else "")
        choices = [*_ways_out(name, store.facts, steps, error.matches, agent.name), _DISCARD]
        return proposal(title, reason, choices)
    except LucidError as error:
        return proposal(title, f"{asks}, but {error}.", [_DISCARD])
    if not change:
        return proposal(title, f"{asks}, which already reads that way.", [_DISCARD], sure=True)
    cautions = list(_cautions(change, work, name))
    reason = " ".join([f"{asks}.", *cautions])
    return proposal(title, reason, [Choice("Write it", change)], sure=not cautions)


def _change(store: str, facts: Sequence[Fact], steps: Sequence[Step], source: str) -> Change:
    """Return the steps' net effect. Each sees what those before it left."""
    edits = [FactEdit(fact, fact) for fact in facts]
    for step in steps:
        text = validation.clean_text(step.content)
        live = {at: edit.after for at, edit in enumerate(edits) if edit.after}
        texts = {fact.text for fact in live.values()}
        if step.action == "add":
            if text not in texts:
                edits.append(FactEdit(None, Fact("", store, text, source=source)))
            continue
        matches = _matches(step, live)
        picked = {fact.text for fact in matches.values()}
        if len(picked) != 1:
            raise _UnclearError(step, list(matches.values()))
        if step.action == "patch":
            text = _patched(picked.pop(), step)
        is_there = text in texts
        for at, fact in matches.items():  # exact repeats, which are one entry to the agent
            stays = step.action != "remove" and (fact.text == text or not is_there)
            edits[at] = edits[at]._replace(after=replace(fact, text=text) if stays else None)
            is_there = True
    return tuple(edit for edit in edits if edit.before != edit.after)


def _matches(step: Step, facts: dict[int, Fact]) -> dict[int, Fact]:
    """Return the facts that a step names. One that is pinned to an entry names no other."""
    if step.matched_entry:
        return {at: fact for at, fact in facts.items() if fact.text == step.matched_entry}
    exact, loose = _patterns(step.old_text)
    for matches in (exact.fullmatch, exact.search, loose.fullmatch, loose.search):
        if found := {at: fact for at, fact in facts.items() if matches(fact.text)}:
            return found
    return {}


def _patterns(text: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Return a pattern for the text as it is, and one that takes any quotes, dashes and spaces."""
    text = text[: MAX_FACT_CHARS + 1]  # no fact holds a longer one
    alike = {ord(mark): f"[{marks}]" for marks in _ALIKE for mark in marks}
    words = ("".join(alike.get(ord(c)) or re.escape(c) for c in word) for word in text.split())
    return re.compile(re.escape(text)), re.compile(r"\s+".join(words))


def _patched(text: str, step: Step) -> str:
    """Return the text with the step's words replaced. Raise LucidError unless they occur once."""
    exact, loose = _patterns(step.old_text)
    places = list(exact.finditer(text)) or list(loose.finditer(text))
    if len(places) != 1:
        raise LucidError(f"{_quoted(step.old_text)} is in its fact {len(places)} times")
    start, end = places[0].span()
    patched = validation.clean_text(text[:start] + step.content.strip() + text[end:])
    validation.check_text(patched)
    return patched


def _ways_out(
    store: str, facts: Sequence[Fact], steps: Sequence[Step], matches: Sequence[Fact], source: str
) -> Iterator[Choice]:
    for fact in matches[:_MOST_MATCHES] if len(steps) == 1 else ():
        with suppress(LucidError):
            change = _change(store, [fact], steps, source)
            yield Choice(f"{steps[0].action.capitalize()} {fact.id}", change)
    # A patch's text is only a piece of a fact.
    additions = [s._replace(action="add") for s in steps if s.action in ("add", "replace")]
    if change := _change(store, facts, additions, source):
        yield Choice("Only add its new text", change)


def _cautions(change: Change, work: Snapshot, store: str) -> Iterator[str]:
    for edit in fact_edits(change):
        old, new = edit.before, edit.after
        if old and old.protected:
            yield f"Fact {old.id} is {'pinned' if old.pinned else 'a constraint'}."
        if new and (day := work.marks.get(tombstone_mark(new.text))):
            yield f"You removed this text on {day}."
    after = apply(work, change)[0]
    try:
        validation.check_content(change, work, after)
    except LucidError as error:
        yield f"Edit it first: {error}."
    if over := validation.overage(after.stores[store], "would be"):
        yield f"{over}."
