"""`scope`: a rule that three of the user's projects repeat is offered to the user's own file."""

from collections.abc import Iterator, Sequence
from itertools import islice

from lucid.dreaming.evidence import Evidence
from lucid.dreaming.file_edits import (
    FileChoice,
    content_of,
    entries_by_line,
    offer,
    rewritten,
    store_at,
)
from lucid.dreaming.proposals import MOST_CHOICES, shortened
from lucid.model import Fact, Proposal
from lucid.storage.formats.splice import with_copies
from lucid.workspace.common_rules import CommonRule
from lucid.workspace.rules import is_faithful_copy, rules_of

_AT_ONCE = 10
_PROJECTS_NAMED = 4


def for_all_projects(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """Propose, a few at a time, to copy each common rule. No project loses its own copy."""
    found = (p for common in evidence.project.common for p in _proposals(evidence, common))
    return islice(found, _AT_ONCE)


def _proposals(evidence: Evidence, common: CommonRule) -> Iterator[Proposal]:
    rule, store = common.rule, store_at(evidence, common.file)
    if store is None or rule not in rules_of(source := content_of(store)):
        return
    fact = entries_by_line(store)[rule.line]
    if fact.role:  # a lead-in or a step says nothing alone
        return
    options = []
    for agent, file in common.targets[:MOST_CHOICES]:
        if target := store_at(evidence, file):
            old = content_of(target)
            new = with_copies(old, source, [rule.at], {})
            if is_faithful_copy(old, new, [rule]):
                change = rewritten(evidence.snapshot, {target.spec.name: new})
                gains = (f"{agent} in all your projects",)
                options.append(FileChoice(f"Copy to {target.spec.label}", change, gains))
    names, more = common.projects[:_PROJECTS_NAMED], common.projects[_PROJECTS_NAMED:]
    listed = (
        f"{', '.join(names)} and {len(more)} more"
        if more
        else f"{', '.join(names[:-1])} and {names[-1]}"
    )
    reason = (
        f"This rule is also in {listed}. In your own file it would hold in every project of "
        "yours. The projects keep their copies, since teammates do not have that file."
    )
    yield from offer(evidence, "scope", shortened(rule.text), reason, [fact], options, [rule.key])
