"""`drift`: keeping two agents' copies of the same instructions in step, or making them one.

Each choice gives some agent a rule or takes one away, so none is ever suggested.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from lucid.changes.diff import fact_edits
from lucid.dreaming.evidence import Evidence
from lucid.dreaming.file_edits import (
    FileChoice,
    content_of,
    entries_by_line,
    offer,
    rewritten,
    store_at,
)
from lucid.dreaming.proposals import shortened
from lucid.model import Fact, FactEdit, Proposal, Reshape, Store
from lucid.storage.checkouts import real_path
from lucid.storage.disk import newline_of
from lucid.storage.formats.outline import lines_of, outline_of
from lucid.storage.formats.splice import with_copies, with_import, with_wording
from lucid.text.containment import normal_form
from lucid.text.visible import counted
from lucid.workspace.drift import DRIFT, Drift, Side
from lucid.workspace.rules import Rule, is_faithful_copy, rules_of


class _Copy:
    """One of two files, as the brain holds it."""

    def __init__(self, side: Side, store: Store, twins: Sequence[tuple[Rule, Rule]]) -> None:
        self.side, self.name, self.store = side, side.name, store.spec.name
        self.unchanged = Reshape(self.store, store.files, store.files)  # it only expects the file
        self.twins = {ours.at: theirs.at for ours, theirs in twins}
        self._entries = entries_by_line(store)

    def entries(self, rules: Sequence[Rule]) -> list[Fact]:
        return [self._entries[rule.line] for rule in rules if rule.line in self._entries]

    def given(self, source: "_Copy", rules: Sequence[Rule]) -> dict[str, str]:
        """Return its text with those rules, by its store; nothing if a meaning would shift."""
        old = self.side.content
        new = with_copies(old, source.side.content, (rule.at for rule in rules), source.twins)
        return {self.store: new} if rules and is_faithful_copy(old, new, rules) else {}


def drifted(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """Propose, for each two copies, what to do about each difference, and a single source."""
    for drift in evidence.project.drifts:
        stores = [_store_of(evidence, side) for side in (drift.first, drift.second)]
        if not (stores[0] and stores[1]):
            continue
        pairs = [*drift.same, *drift.reworded]
        first = _Copy(drift.first, stores[0], pairs)
        second = _Copy(drift.second, stores[1], [(two, one) for one, two in pairs])
        for one, two in drift.reworded:
            yield from _reworded(evidence, first, second, one, two)
        yield from _one_sided(evidence, first, second)
        yield from _one_sided(evidence, second, first)
        yield from _one_source(evidence, drift, first, second)


def missing_imports(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """Propose the import where a file only names another. Copies get `drifted`'s offer instead."""
    project = evidence.project
    copies = [{drift.first.file, drift.second.file} for drift in project.drifts]
    mended = {real_path(finding.file) for finding in project.mendable if finding.file}
    for side, other in project.missing_imports:
        store = _store_of(evidence, side)
        if store is None or side.file in mended or {side.file, other.file} in copies:
            continue
        content = with_import(side.content, side.import_line)
        change = rewritten(evidence.snapshot, {store.spec.name: content})
        option = FileChoice(f"Add {side.import_line} to {side.name}", change, side.agents)
        title = f"Import {other.name} in {side.name}"
        reason = f"{side.name} names {other.name}, but that does not load it for {side.audience}."
        yield from offer(evidence, "repair", title, reason, [], [option])


def mended_lines(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """Propose the new line of each finding for which an adapter has one."""
    for finding in evidence.project.mendable:
        store = store_at(evidence, real_path(finding.file)) if finding.file else None
        lines = lines_of(content_of(store)) if store else []
        if not (store and finding.line and finding.line <= len(lines)):
            continue
        old, newline = lines[finding.line - 1], newline_of(content_of(store))
        new = (finding.new_line or "").replace("\n", newline)
        lines[finding.line - 1] = new + old[len(old.rstrip("\r\n")) :]
        change = rewritten(evidence.snapshot, {store.spec.name: "".join(lines)})
        entries = [edit.before for edit in fact_edits(change) if edit.before]
        title, reason = f"Mend {store.spec.label}:{finding.line}", f"{finding.message.rstrip('.')}."
        option = FileChoice(finding.fix.rstrip("."), change, ())
        yield from offer(evidence, "repair", title, reason, entries, [option], [reason, old])


def _store_of(evidence: Evidence, side: Side) -> Store | None:
    """Return the store that is the file, unless it has changed since it was compared."""
    store = store_at(evidence, side.file)
    return store if store and content_of(store) == side.content else None


def _reworded(
    evidence: Evidence, first: _Copy, second: _Copy, one: Rule, two: Rule
) -> Iterator[Proposal]:
    options = []
    for source, target, kept, replaced in ((first, second, one, two), (second, first, two, one)):
        block = outline_of(source.side.content).blocks[kept.at]
        content = with_wording(target.side.content, replaced.at, block)
        change = rewritten(evidence.snapshot, {target.store: content}, as_lines=not kept.is_prose)
        options.append(
            FileChoice(f"Use the wording of {source.name} in both", change, target.side.agents)
        )
    reason = (
        f"{first.side.audience} reads this in {first.name}:{one.line}, and {second.side.audience} "
        f"reads it otherwise in {second.name}:{two.line}."
    )
    entries = [*first.entries([one]), *second.entries([two])]
    title = f"Two wordings: {shortened(one.text)}"
    yield from offer(evidence, DRIFT, title, reason, entries, options, [one.text, two.text])


def _one_sided(evidence: Evidence, source: _Copy, target: _Copy) -> Iterator[Proposal]:
    """Propose to copy what only one file has, a section at a time."""
    blocks = outline_of(source.side.content).blocks
    for _, group in groupby(source.side.extra, lambda rule: blocks[rule.at].headings):
        rules = list(group)
        if not (contents := target.given(source, rules)):
            continue
        what = "this rule" if len(rules) == 1 else f"these {len(rules)} rules"
        reason = (
            f"{source.name}:{rules[0].line} has {what}, and {target.name} does not. "
            f"Reject this if it is meant for {source.side.audience} alone."
        )
        topic = blocks[rules[0].at].topic if rules[1:] else ""
        title = f"Only in {source.name}: {shortened(topic or rules[0].text)}"
        change = rewritten(evidence.snapshot, contents)
        option = FileChoice(f"Copy to {target.name}", change, target.side.agents)
        about = [target.name, *(rule.text for rule in rules)]
        yield from offer(evidence, DRIFT, title, reason, source.entries(rules), [option], about)


def _one_source(
    evidence: Evidence, drift: Drift, first: _Copy, second: _Copy
) -> Iterator[Proposal]:
    options = []
    flipped = [(two, one) for one, two in drift.same]
    for copy, source, same in ((first, second, drift.same), (second, first, flipped)):
        if copy.side.import_line and not any(rule.is_generated for rule, _ in same):
            options.append(_importing(evidence, copy, source, same))
    extra = len(first.side.extra) + len(second.side.extra)
    contents = first.given(second, second.side.extra) | second.given(first, first.side.extra)
    if first.side.extra and second.side.extra and len(contents) == 2:
        label = f"Keep both, and copy the {extra} rules that one of them lacks"
        change = rewritten(evidence.snapshot, contents)
        options.append(FileChoice(label, change, first.side.agents + second.side.agents))
    reason = f"{first.name} and {second.name} share {counted(len(drift.same), 'rule')}"
    reason += f"; {extra} more {'is' if extra == 1 else 'are'} in only one." if extra else "."
    if drift.reworded:
        reason += (
            f" They word {counted(len(drift.reworded), 'other')} differently. Settle that first,"
            " or an import gives an agent both wordings."
        )
    title = f"One source for {first.name} and {second.name}"
    yield from offer(evidence, DRIFT, title, reason, [], options)


def _importing(
    evidence: Evidence, copy: _Copy, source: _Copy, same: Sequence[tuple[Rule, Rule]]
) -> FileChoice:
    """Return the option by which a file imports the other, and drops what that says verbatim."""
    verbatim = [
        (ours, theirs)
        for ours, theirs in same
        if (normal_form(ours.text), ours.labels) == (normal_form(theirs.text), theirs.labels)
        and (ours.is_prose or ours.text == theirs.text)
    ]
    side = copy.side
    content = with_import(side.content, side.import_line, {ours.at for ours, _ in verbatim})
    # The rules that go must still be in the source when the choice is taken.
    relied_on = source.entries([theirs for _, theirs in verbatim if theirs.is_prose])
    expected = tuple(FactEdit(fact, fact) for fact in relied_on)
    own = len(rules_of(content))
    keeps = f", and keeps {counted(own, 'rule')} of its own" if own else ""
    gains = len(rules_of(source.side.content)) > len(same)
    label = f"{copy.name} imports the other with {side.import_line}{keeps}"
    change = (*expected, source.unchanged, *rewritten(evidence.snapshot, {copy.store: content}))
    return FileChoice(label, change, side.agents if gains else ())
