"""`constraint`: protected facts that someone else changed, and rules that look like hard ones."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile

from lucid.dreaming.evidence import Evidence
from lucid.dreaming.proposals import finding, is_open, propose, readers, text_for_marks, title_of
from lucid.harnesses.registry import adapters_of
from lucid.model import Choice, Fact, FactEdit, MarkEdit, Place, Proposal, breach_mark
from lucid.storage.audience import is_native
from lucid.text.clauses import clause_texts
from lucid.text.secrets import mask
from lucid.text.visible import counted

_AT_ONCE = 5
_FORBIDS = (
    r"(?i)^\W{0,4}(?:never|do not|don['’]t|under no circumstances|nie|niemals|nunca|jamais"
    r"|никогда)\b|\b(?:must (?:not|never)|may not|should never|is forbidden|are forbidden"
    r"|not allowed to|hard rule|non-negotiable|no exceptions|darf nicht|dürfen nicht|нельзя"
    r"|запрещено)\b|禁止|严禁|绝不|绝对不|不得|不允许|絶対に|절대|금지"
)
_DEMANDS = (
    r"(?i)^\W{0,4}(?:always|immer|siempre|toujours|sempre|всегда)\b|\bmust\b"
    r"|\bonly (?:with|after)\b|\b(?:ask|confirm|check with \w+) (?:first|before)\b|必须|务必|必ず"
    r"|반드시"
)
# What makes breaking a rule costly.
_STAKES = (
    r"(?i)\b(?:delet|destr|eras|wip|drop|overwrit|force|prod|live|pay|money|order|trade|buy|spend"
    r"|secret|password|credential|private|personal|confiden|share|publish|send|approv|permission"
    r"|consent|ask|confirm|allerg|medic|safe|unlock|legal)|删除|生产|线上|密码|确认|同意"
)


def breaches(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """Propose to restore the constraints and pinned facts that someone else changed."""
    for was in evidence.breaches:
        now = evidence.snapshot.by_id.get(was.id)
        cleared = (MarkEdit(breach_mark(was.id), None),)
        what = "constraint" if was.kind == "constraint" else "pinned fact"
        deed = "changed" if now else "removed"
        same_words = now is not None and now.text == was.text
        demoted = f" The words are the same, but it is no longer a {what}." if same_words else ""
        by = now.source if now and now.source and now.source != was.source else "Someone else"
        yield propose(
            evidence,
            "constraint",
            f"{deed.capitalize()}: {title_of(replace(was, text=mask(was.text)))}",
            f"{by} {deed} this {what}.{demoted}",
            [now or was],
            [
                Choice("Restore it", (FactEdit(now, was, None if now else Place("")), *cleared)),
                Choice("Let the change stand", cleared),
            ],
            [breach_mark(was.id), *(text_for_marks(evidence, fact) for fact in (was, now) if fact)],
            sure=True,
            rejection=cleared,
        )


def hard_rules(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """Propose to mark rules as constraints, in the stores that only Lucid's prompts deliver."""
    settings = evidence.settings
    stores = {n for n, s in settings.stores.items() if s.always and not is_native(s)}
    scored = [
        (*found, fact)
        for fact in facts
        if fact.store in stores
        and fact.kind not in ("constraint", "identity", "episode")
        and not fact.role
        and (found := _hardness(fact.words))
        and is_open(evidence, "constraint", fact)
    ]
    best = sorted(scored, key=lambda rule: -rule[0])[:_AT_ONCE]
    if not best:
        return
    rules = [fact for _, _, fact in best]
    edits = tuple(FactEdit(fact, replace(fact, kind="constraint")) for fact in rules)
    choices = [Choice("Mark as constraints" if best[1:] else "Mark as a constraint", edits)]
    reason = "Reads as a hard rule. A constraint comes first, is never cut, and is guarded."
    yield propose(
        evidence,
        "constraint",
        f"{len(rules)} hard rules" if rules[1:] else title_of(rules[0]),
        reason,
        rules,
        choices,
        [finding(evidence, "constraint", fact) for fact in rules],
        evidence=tuple(phrase for _, phrase, _ in best),
        separable=len(rules) > 1,
    )


def buried(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """Propose to move constraints to the top of the files that an agent reads in order."""
    agent = next((a for a in adapters_of(evidence.settings) if a.wants_constraints_first), None)
    if agent is None:
        return
    settled = {fact.id for fact in facts}
    rules = [
        fact
        for store in evidence.snapshot.stores.values()
        if agent.name in readers(evidence, store.spec.name)
        for fact in dropwhile(lambda fact: fact.kind == "constraint", store.facts)
        if fact.kind == "constraint" and fact.id in settled and is_open(evidence, "buried", fact)
    ]
    if rules:
        yield propose(
            evidence,
            "constraint",
            f"{counted(len(rules), 'constraint')} to move up",
            f"{agent.title} reads the file in order, "
            "so a constraint comes first only at the top of it.",
            rules,
            [Choice("Move to the top", tuple(FactEdit(fact, fact, Place("")) for fact in rules))],
            [finding(evidence, "buried", fact) for fact in rules],
            separable=len(rules) > 1,
        )


def _hardness(text: str) -> tuple[float, str] | None:
    """Return how hard a rule the text is, and the words that show it."""
    clauses = clause_texts(text)
    for at, clause in enumerate(clauses):
        forbids = re.search(_FORBIDS, clause)
        if found := forbids or re.search(_DEMANDS, clause):
            stakes = min(2, len(re.findall(_STAKES, clause)))
            # A rule that is an aside in a long fact does not make all of that fact a rule.
            score = (2 if forbids else 1) + stakes - bool(at) - 0.3 * (len(clauses) - 1)
            if score >= 1.5:
                return score, found[0].strip("*_ ")
    return None
