"""`dead`: a fact, passage or skill names a file, script, target, skill or job that is gone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from lucid.dreaming.evidence import Evidence
from lucid.dreaming.proposals import clauses_to_cut, cut_clauses, is_record, propose
from lucid.model import (
    Blob,
    Change,
    Choice,
    Fact,
    FactEdit,
    FileEdit,
    Proposal,
    Store,
    rejection_mark,
)
from lucid.references.records import DeadReference, places_of
from lucid.storage.passages import fact_positions, is_passage, passages_of, rewriting
from lucid.text.clauses import Span, is_needed
from lucid.text.credentials import secrets_in
from lucid.text.visible import counted
from lucid.text.wraps import flowed

_SKILLS_AT_ONCE = 5
_MOST_REASONS = 6
_NO_PROSE = ("code", "table")
# Each dead name, with the line of an entry's own text that it stands on, counted from 0.
_Names = list[tuple[int, DeadReference]]


def dead_entries(evidence: Evidence, facts: Sequence[Fact]) -> list[Proposal]:
    """Propose to mend each fact, code block and table with dead names, the certain ones first."""
    unclaimed = {fact.id for fact in facts}
    proposals = [
        _about_entry(evidence, store, entry, names)
        for store in evidence.snapshot.stores.values()
        if not evidence.dead.keys().isdisjoint(store.files)
        for entry, names in _entries_with_names(evidence, store)
        if entry.id in unclaimed or is_passage(entry)
    ]
    return sorted(proposals, key=lambda proposal: not proposal.sure)


def dead_in_skills(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """Point out the skills with dead names, a few at a time, and offer the new names."""
    open_names = {
        skill: names
        for skill in evidence.skill_texts
        if (names := [(d.line - 1, d) for d in _open(evidence, skill.path, skill.path)])
    }
    ranked = sorted(open_names, key=lambda skill: not _is_sure(open_names[skill]))
    for skill in islice(ranked, _SKILLS_AT_ONCE):
        names, blob = open_names[skill], evidence.snapshot.files[skill.path]
        text = _renamed(blob.read().decode(errors="surrogateescape"), names)
        mended = Blob.of(text.encode(errors="surrogateescape"), blob.executable)
        renaming = _renaming(names, (FileEdit(skill.path, blob, mended),))
        proposal = _proposal(evidence, skill.path, (), names, renaming)
        yield proposal._replace(
            title=f"{skill.name}: {proposal.title}",
            reason=f"{skill.name}, line {names[0][1].line}: {proposal.reason}",
            skills=(skill.name,),
        )


def _mark(holder: str, dead: DeadReference) -> str:
    """Return what rejecting a name writes. It holds however the text around the name changes."""
    return rejection_mark("dead", holder, dead.name)


def _open(evidence: Evidence, holder: str, path: str) -> list[DeadReference]:
    found = evidence.dead.get(path, ())
    return [dead for dead in found if _mark(holder, dead) not in evidence.snapshot.marks]


def _entries_with_names(evidence: Evidence, store: Store) -> Iterator[tuple[Fact, _Names]]:
    positions = fact_positions(store)
    entries = {fact: positions[fact.id] for fact in store.facts if fact.id in positions}
    by_file = {path: _open(evidence, store.spec.name, path) for path in store.files}
    for entry, start in (entries | passages_of(store)).items():
        if entry.role == "generated" or is_record(evidence, entry):
            continue
        lines = entry.text.split("\n")
        offsets = ((dead.line - start.line, dead) for dead in by_file.get(start.path, ()))
        names = [
            (at, dead) for at, dead in offsets if 0 <= at < len(lines) and dead.name in lines[at]
        ]
        # A change to a passage carries its whole file, and a dream is kept on disk.
        data, marks = store.files[start.path], evidence.snapshot.marks
        if names and not (is_passage(entry) and secrets_in(Blob.of(data), marks)):
            yield entry, names


def _about_entry(evidence: Evidence, store: Store, entry: Fact, names: _Names) -> Proposal:
    def writing(text: str) -> Change:
        if is_passage(entry):
            return rewriting(store, entry, text)
        return (FactEdit(entry, replace(entry, text=text)),)

    choices = _renaming(names, writing(_renamed(entry.text, names)))
    lines = _lines_of(entry)
    starts = [line.start() for line in re.finditer(r"(?m)^", entry.text)]
    dead_starts = [starts[at] for at, _ in names]
    dead_lines = [line for line in lines if any(line.start <= at < line.end for at in dead_starts)]
    rest = [line.of(entry.text) for line in lines if line not in dead_lines]
    has_rest = any(char.isalnum() for line in rest[1:] or rest for char in line)
    # A table's first line is its header, and a fact's is what the others hang on.
    if lines[0] not in dead_lines and has_rest:
        count = sum(line.of(entry.text).count("\n") + 1 for line in dead_lines)
        label = "Remove that line" if count == 1 else f"Remove those {count} lines"
        if entry.kind in _NO_PROSE or not is_needed(entry.text, dead_lines):
            choices.append(Choice(label, writing("\n".join(rest).rstrip())))
    elif is_passage(entry):
        choices += [Choice("Remove it", writing(""))] if entry.kind != "heading" else []
    else:
        spans = [Span(*place) for _, dead in names for place in places_of(dead.name, entry.words)]
        clauses = clauses_to_cut(entry, spans)
        cut = cut_clauses(entry, clauses) if clauses else ()
        if any(isinstance(edit, FactEdit) and edit.after for edit in cut):
            choices.append(Choice("Cut what it says of that", cut))
    if not is_passage(entry) and entry.role != "lead-in":
        choices.append(Choice("Remove the fact", (FactEdit(entry, None),)))
    proposal = _proposal(evidence, store.spec.name, (entry,), names, choices)
    first = names[0][1]
    file = (len(store.files) == 1 and store.spec.title) or first.file.name
    return proposal._replace(reason=f"{file}:{first.line}: {proposal.reason}")


def _lines_of(entry: Fact) -> list[Span]:
    """Return an entry's lines. Prose that is wrapped over several counts as one."""
    text = entry.text if entry.kind in _NO_PROSE else flowed(entry.text)
    return [Span(*line.span()) for line in re.finditer(r"(?m)^.*", text)]


def _renamed(text: str, names: _Names) -> str:
    lines = text.split("\n")
    for at, dead in names:
        if dead.new_name and at < len(lines):
            for start, end in reversed(places_of(dead.name, lines[at])):
                lines[at] = lines[at][:start] + dead.new_name + lines[at][end:]
    return "\n".join(lines)


def _renaming(names: _Names, change: Change) -> list[Choice]:
    """Return the choice that writes the new names, if git knows any."""
    new_names = list(dict.fromkeys(dead.new_name for _, dead in names if dead.new_name))
    if not new_names:
        return []
    what = new_names[0] if len(new_names) == 1 else f"the {len(new_names)} new names"
    return [Choice(f"Write {what}", change)]


def _is_sure(names: _Names) -> bool:
    return any(dead.certain for _, dead in names)


def _proposal(
    evidence: Evidence, holder: str, entries: Sequence[Fact], names: _Names, choices: list[Choice]
) -> Proposal:
    distinct = list({dead.name: dead for _, dead in names}.values())
    reasons = [dead.message for dead in distinct[:_MOST_REASONS]]
    if more := distinct[_MOST_REASONS:]:
        reasons.append(f"{counted(len(more), 'more name')} cannot be found either.")
    renamed = [dead for _, dead in names if dead.new_name]
    title = distinct[0].name + (f" and {len(distinct) - 1} more" if distinct[1:] else "")
    return propose(
        evidence,
        "dead",
        title,
        " ".join(reasons),
        entries,
        choices,
        [_mark(holder, dead) for dead in distinct],
        sure=_is_sure(names),
        suggested=0 if renamed and all(dead.certain for dead in renamed) else None,
        evidence=tuple(dead.name for dead in distinct),
    )
