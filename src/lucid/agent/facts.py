"""Turns an agent's request about a fact into a change, against only the facts that it may read."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from lucid.agent.policy import (
    AgentRequest,
    Decision,
    Receipt,
    Refusal,
    WriteStatus,
    check,
    quoted,
    settle,
)
from lucid.model import Change, Fact, FactEdit, MarkEdit, fresh_id, tombstone_mark
from lucid.prompt.access import hidden_because, is_loaded, readable_facts, rules_among
from lucid.prompt.recency import newer_mark
from lucid.storage.formats.base import format_of
from lucid.storage.formats.context import forbids, new_qualifiers, qualifies
from lucid.storage.lookup import by_prefix, under_another_heading
from lucid.text.containment import subject_of
from lucid.text.credentials import holds_secret

EPISODES = "EPISODES"


def plan_remember(request: AgentRequest, fact: Fact, review: bool = False) -> Decision:
    """Add `fact`, unless the same text is there. A likeness is reported, and changes no fact."""
    # Imported here, so that only a write which needs the judge pays for numpy.
    from lucid.agent.near_facts import near_facts, questions, warning

    check(request, (FactEdit(None, fact),))
    comparable = _comparable(request, fact)
    asked = "it asks for review" if review else ""
    same = _same_fact(request, fact, comparable)
    if same:
        decision = _plan_repeat(request, fact, same, asked)
        others = [old for old in comparable if old.text != fact.text]
        named = [
            near
            for near in near_facts(request, fact, others)
            if near.contradicts or _is_marked_newer(request, near.fact, same)
        ]
        # A backdated repeat is no news, and a write that needs review may reorder nothing.
        is_direct = request.harness.writes == "direct" and not review
        if is_direct and fact.created == request.today and decision.receipt.status == "known":
            marks = _order_marks(request, same, [near.fact for near in named])
            decision = replace(decision, change=decision.change + marks)
    else:
        fact = _with_id(request, fact)
        found = near_facts(request, fact, comparable)
        rivals = [near for near in found if near.is_rival]
        named = rivals or found[:1]
        marks = _order_marks(request, fact, [near.fact for near in rivals])
        added = (*_expired_copies(request, fact), FactEdit(None, fact), *marks)
        status: WriteStatus = "conflict" if any(near.contradicts for near in rivals) else "saved"
        saved = Decision(Receipt(status, f"Saved in {fact.store}.", fact.id), added)
        why_wait = _why_wait(request, None, fact) or asked
        decision = settle(request, saved, f"adds {_called(fact)}", why_wait)
        if decision.receipt.status != "waiting":
            decision = replace(decision, change=decision.change + questions(request, fact, rivals))
    if not named:
        return decision
    message = f"{decision.receipt.message} {warning(named)}"
    receipt = replace(decision.receipt, message=message, other=named[0].fact.id)
    return Decision(receipt, decision.change)


def plan_correct(request: AgentRequest, fact_id: str, text: str, private: str = "") -> Decision:
    """Reword a fact. `private` is the store that the new words must go to, if any."""
    old = _find_fact(request, fact_id)
    if text == old.text:
        return Decision(Receipt("known", "The fact says that already.", old.id))
    title = f"corrects {_called(old)}"
    if private and not request.snapshot.is_private(old):
        # Other harnesses read the old fact, and could not read the new.
        apart = _with_id(request, Fact("", private, text, old.kind, old.topic))
        told = f"Saved in {private}. {old.id} is shared, so it stays: remove it if it is wrong."
        change = (FactEdit(None, apart), *_order_marks(request, apart, [old]))
        done = Decision(Receipt("conflict", told, apart.id, old.id), change)
        return settle(request, done, title, _why_wait(request, old, apart))
    new = replace(old, text=text)
    receipt = Receipt("replaced", f"Corrected, in {new.store}.", old.id, old.id)
    done = Decision(receipt, (FactEdit(old, new),))
    return settle(request, done, title, _why_wait(request, old, new))


def plan_remove(request: AgentRequest, fact_id: str) -> Decision:
    """Remove a fact, or ask the person to."""
    old = _find_fact(request, fact_id)
    done = Decision(Receipt("removed", "Removed.", old.id), (FactEdit(old, None),))
    return settle(request, done, f"removes {_called(old)}", _why_wait(request, old, None))


def _is_marked_newer(request: AgentRequest, new: Fact, old: Fact) -> bool:
    return newer_mark(new, old, request.snapshot) in request.snapshot.marks


def _order_marks(request: AgentRequest, fact: Fact, olds: Sequence[Fact]) -> Change:
    """Return the edits to marks that put `fact` ahead of the old ones in prompts."""
    marks: dict[str, str | None] = {}
    for old in olds:
        if _is_marked_newer(request, old, fact):
            marks[newer_mark(old, fact, request.snapshot)] = None
        if not _is_marked_newer(request, fact, old):
            marks[newer_mark(fact, old, request.snapshot)] = request.today
    return tuple(MarkEdit(key, day) for key, day in marks.items())


def _readable(request: AgentRequest) -> tuple[Fact, ...]:
    return readable_facts(request.snapshot, request.harness, request.today)


def _comparable(request: AgentRequest, fact: Fact) -> list[Fact]:
    """Return the readable facts, less those whose heading says that they are on another subject."""
    stores = request.snapshot.stores
    return [f for f in _readable(request) if not under_another_heading(f, fact, stores[f.store])]


def _called(fact: Fact) -> str:
    return {"constraint": "a constraint", "episode": "an episode"}.get(fact.kind, "a fact")


def _find_fact(request: AgentRequest, fact_id: str) -> Fact:
    """Return the fact with this id. A hidden one gives the same error as a missing one."""
    fact = by_prefix(fact_id.strip(), {fact.id: fact for fact in _readable(request)}, "fact")
    if not request.snapshot.is_private(fact) and holds_secret(fact, request.snapshot.marks):
        raise Refusal(f"fact {fact.id} holds a credential, so only the person can change it")
    return fact


def _why_wait(request: AgentRequest, old: Fact | None, new: Fact | None) -> str:
    """Return why a person must approve the step from `old` to `new`, or "" if none need."""
    if any(fact and fact.kind == "constraint" for fact in (old, new)):
        return "only the person decides on constraints"
    if new and not old and _is_forbidden_by_topic(request, new):
        return "its topic would be a heading that forbids what the fact says"
    if old and old.pinned:
        return "the fact is pinned"
    if old:
        rules = {rule.id for rule in rules_among(request.snapshot.stores[old.store].facts)}
        if old.id in rules:
            return "it stands under a lead-in that is a constraint"
        if any(fact.protected or fact.id in rules for fact in _governed(request, old, new)):
            return "it would change what a constraint or a pinned fact below it says"
    # What it wrote after reading private facts is still its own.
    own = old and request.snapshot.is_private(old) and old.source == request.harness.name
    if old and old.store != request.harness.store and not own:
        return f"it does not write {old.store}"
    gone = new and tombstone_mark(new.text) in request.snapshot.marks
    if new and gone and not request.snapshot.is_private(new):
        return "the person removed these words before"
    return ""


def _is_forbidden_by_topic(request: AgentRequest, fact: Fact) -> bool:
    """Return whether the topic, which an agent gives as a mere label, would turn the fact round."""
    has_headings = format_of(request.settings.stores[fact.store]).has_headings
    return has_headings and any(map(forbids, new_qualifiers([fact.topic], fact)))


def _governed(request: AgentRequest, old: Fact, new: Fact | None) -> list[Fact]:
    """Return the other facts whose lead-ins would be different with `new` in the place of `old`."""
    store = request.snapshot.stores[old.store]
    store_format = format_of(store.spec)
    others = [fact for fact in store.facts if fact.id != old.id]
    if not (store_format.has_headings and any(fact.protected for fact in others)):
        return []
    # Whether a text is a lead-in depends on the blocks around it, so the file is read anew.
    facts = [new if fact.id == old.id else fact for fact in store.facts] if new else others
    entries = store_format.parse(store.spec, store_format.render(store.spec, store.files, facts))
    readings = Counter((entry.text, entry.fields.get("context", ())) for entry in entries)
    lost = Counter((fact.text, fact.context) for fact in others) - readings
    return [fact for fact in others if lost[fact.text, fact.context]]


def _same_fact(request: AgentRequest, fact: Fact, comparable: list[Fact]) -> Fact | None:
    """Return the fact with the same text, if there is one that does all that `fact` would do."""
    stores = request.snapshot.stores
    same = [old for old in comparable if old.text == fact.text and not _stands_apart(old, fact)]
    if fact.kind == "episode":
        same = [old for old in same if old.created == fact.created]
    else:
        same = [old for old in same if old.kind != "episode"]
    if is_loaded(fact, stores[fact.store].spec):  # a copy that only a search finds is not enough
        same = [old for old in same if is_loaded(old, stores[old.store].spec)]
    return min(same, key=lambda old: (old.kind != "constraint", bool(old.expires)), default=None)


def _stands_apart(old: Fact, new: Fact) -> bool:
    """Return whether `old` has a heading or a lead-in that gives its words another meaning."""
    if old.topic and not new.topic and subject_of(old):
        return True
    if old.source == new.source:  # the harness's own copy is where this one would go
        return False
    labels = [label for label in old.context if label.casefold() != new.topic.casefold()]
    return bool(old.lead_in) or any(map(qualifies, labels))


def _plan_repeat(request: AgentRequest, fact: Fact, old: Fact, why_wait: str) -> Decision:
    """Answer a repeat. The old fact changes only to become a constraint, or to last longer."""
    message = f"Already known, in {old.store}: {quoted(old)}"
    new, title = old, "keeps a fact for longer"
    if old.expires and (fact.expires is None or fact.expires > old.expires):
        new = replace(new, expires=fact.expires)
        lasts = f"holds until {fact.expires}" if fact.expires else "has no expiry"
        message += f" It now {lasts}."
    if fact.kind == "constraint" and old.kind != "constraint":
        new, title = replace(new, kind="constraint"), "makes a fact a constraint"
    known = Receipt("known", message, old.id)
    if new == old:
        return Decision(known)
    done = Decision(known, (FactEdit(old, new),))
    return settle(request, done, title, _why_wait(request, old, new) or why_wait)


def _with_id(request: AgentRequest, fact: Fact) -> Fact:
    """Return the fact with an id that gives nothing away.

    A repeated text gets another id than a new one, which would tell a harness that a fact hidden
    from it says the same. So such a harness's ids come from its name too.
    """
    if request.snapshot.is_private(fact):
        return replace(fact, id=os.urandom(6).hex())  # one made from the text would give it away
    harness = request.harness
    sees_all = harness.topics is None and request.snapshot.plain_stores <= set(harness.reads)
    seed = fact.text if sees_all else f"{harness.name}\0{fact.text}"
    return replace(fact, id=fresh_id(seed, request.snapshot.by_id))


def _expired_copies(request: AgentRequest, fact: Fact) -> Change:
    """Return the edits that remove the expired facts with this text, which it replaces."""
    store, harness = request.snapshot.stores[fact.store], request.harness
    return tuple(
        FactEdit(old, None)
        for old in store.facts
        if old.text == fact.text
        and not old.protected
        and store.spec.lapsed(old, request.today)
        and not hidden_because(
            harness, replace(old, expires=None), store.spec._replace(keep_days=None), request.today
        )
    )
