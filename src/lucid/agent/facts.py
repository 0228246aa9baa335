"""What an agent may do to facts. It is judged only against the facts that it may read."""

import os
from dataclasses import replace

from lucid.agent.near_facts import is_rival, near_facts, order_marks, questions, quoted, warning
from lucid.agent.policy import AgentRequest, Decision, Receipt, Refusal, check, settle
from lucid.model import Change, Fact, FactEdit, fresh_id, tombstone_mark
from lucid.prompt.access import hidden_because, readable_facts
from lucid.storage.formats.context import qualifies
from lucid.storage.lookup import by_prefix, under_another_heading
from lucid.text.credentials import holds_secret

EPISODES = "EPISODES"


def plan_remember(standing: AgentRequest, fact: Fact, review: bool = False) -> Decision:
    """Add `fact`, unless the same text is there. A likeness is reported, and changes no fact."""
    check(standing, (FactEdit(None, fact),))
    comparable = _comparable(standing, fact)
    asked = "it asks for review" if review else ""
    if twin := _twin(fact, comparable):
        return _repeat(standing, fact, twin, asked)

    fact = _identified(standing, fact)
    found = near_facts(standing, fact, comparable)
    rivals = [near for near in found if is_rival(near)]
    marks = order_marks(standing, fact, [near.a for near in rivals])
    added = (*_making_way(standing, fact), FactEdit(None, fact), *marks)
    saved = Decision(Receipt("saved", f"Saved in {fact.store}.", fact.id), added)
    why_wait = _why_wait(standing, None, fact) or asked
    receipt, change = settle(standing, saved, f"adds {_called(fact)}", why_wait)
    if not found:
        return Decision(receipt, change)

    named = rivals or found[:1]
    message = f"{receipt.message} {warning(named)}"
    receipt = receipt._replace(message=message, other=named[0].a.id)
    if receipt.status == "waiting":
        return Decision(receipt, change)
    if any(near.relation == "contradiction" for near in rivals):
        receipt = receipt._replace(status="conflict")
    return Decision(receipt, change + questions(standing, fact, rivals))


def plan_correct(standing: AgentRequest, fact_id: str, text: str, private: str = "") -> Decision:
    """Reword a fact. `private` is the store that the new words must go to, if any."""
    old = _named(standing, fact_id)
    if text == old.text:
        return Decision(Receipt("known", "The fact says that already.", old.id))
    title = f"corrects {_called(old)}"
    if private and not standing.snapshot.is_private(old):
        # Other harnesses read the old fact, and could not read the new.
        apart = _identified(standing, Fact("", private, text, old.kind, old.topic))
        told = f"Saved in {private}. {old.id} is shared, so it stays: remove it if it is wrong."
        change = (FactEdit(None, apart), *order_marks(standing, apart, [old]))
        done = Decision(Receipt("conflict", told, apart.id, old.id), change)
        return settle(standing, done, title, _why_wait(standing, old, apart))
    new = replace(old, text=text)
    receipt = Receipt("replaced", f"Corrected, in {new.store}.", old.id, old.id)
    done = Decision(receipt, (FactEdit(old, new),))
    return settle(standing, done, title, _why_wait(standing, old, new))


def removing(standing: AgentRequest, fact_id: str) -> Decision:
    old = _named(standing, fact_id)
    done = Decision(Receipt("removed", "Removed.", old.id), (FactEdit(old, None),))
    return settle(standing, done, f"removes {_called(old)}", _why_wait(standing, old, None))


def _readable(standing: AgentRequest) -> tuple[Fact, ...]:
    return readable_facts(standing.snapshot, standing.harness, standing.today)


def _comparable(standing: AgentRequest, fact: Fact) -> list[Fact]:
    """Return the readable facts, less those whose heading says that they are on another subject."""
    stores = standing.snapshot.stores
    return [f for f in _readable(standing) if not under_another_heading(f, fact, stores[f.store])]


def _called(fact: Fact) -> str:
    return {"constraint": "a constraint", "episode": "an episode"}.get(fact.kind, "a fact")


def _named(standing: AgentRequest, fact_id: str) -> Fact:
    """A fact that is hidden from the harness gives the same error as one that does not exist."""
    fact = by_prefix(fact_id.strip(), {fact.id: fact for fact in _readable(standing)}, "fact")
    if not standing.snapshot.is_private(fact) and holds_secret(fact, standing.snapshot.marks):
        raise Refusal(f"fact {fact.id} holds a credential, so only the person can change it")
    return fact


def _why_wait(standing: AgentRequest, old: Fact | None, new: Fact | None) -> str:
    if any(fact and fact.kind == "constraint" for fact in (old, new)):
        return "only the person decides on constraints"
    if old and old.pinned:
        return "the fact is pinned"
    # What it wrote after reading private facts is still its own.
    own = old and standing.snapshot.is_private(old) and old.source == standing.harness.name
    if old and old.store != standing.harness.store and not own:
        return f"it does not write {old.store}"
    gone = new and tombstone_mark(new.text) in standing.snapshot.marks
    if new and gone and not standing.snapshot.is_private(new):
        return "the person removed these words before"
    return ""


def _twin(fact: Fact, comparable: list[Fact]) -> Fact | None:
    """Return the fact with the same text, if any, unless its place makes it say something else."""
    same = [old for old in comparable if old.text == fact.text]
    same = [old for old in same if old.source == fact.source or not _is_qualified(old, fact)]
    if fact.kind == "episode":
        same = [old for old in same if old.created == fact.created]
    else:
        same = [old for old in same if old.kind != "episode"]
    return min(same, key=lambda old: (old.kind != "constraint", bool(old.expires)), default=None)


def _is_qualified(old: Fact, new: Fact) -> bool:
    """Return whether `old` stands under a lead-in, or a heading like "Never", that `new` lacks."""
    labels = [label for label in old.context if label.casefold() != new.topic.casefold()]
    return bool(old.lead_in) or any(map(qualifies, labels))


def _repeat(standing: AgentRequest, fact: Fact, twin: Fact, why_wait: str) -> Decision:
    """Answer a repeat. It changes its twin only to make that a constraint, or to last longer."""
    known = Receipt("known", f"Already known, in {twin.store}: {quoted(twin)}", twin.id)
    new, title = twin, "keeps a fact for longer"
    if twin.expires and (fact.expires is None or fact.expires > twin.expires):
        new = replace(new, expires=fact.expires)
        lasts = f"holds until {fact.expires}" if fact.expires else "has no expiry"
        known = known._replace(message=f"{known.message} It now {lasts}.")
    if fact.kind == "constraint" and twin.kind != "constraint":
        spec = standing.snapshot.stores[twin.store].spec
        store = twin.store if spec.always or spec.private else fact.store
        new, title = replace(new, kind="constraint", store=store), "makes a fact a constraint"
    if new == twin:
        return Decision(known)
    done = Decision(known, (FactEdit(twin, new),))
    return settle(standing, done, title, _why_wait(standing, twin, new) or why_wait)


def _identified(standing: AgentRequest, fact: Fact) -> Fact:
    """A repeated text gets another id than a new one, which would tell a harness that a fact
    hidden from it says the same. So such a harness's ids come from its name too."""
    if standing.snapshot.is_private(fact):
        return replace(fact, id=os.urandom(6).hex())  # one made from the text would give it away
    harness = standing.harness
    sees_all = harness.topics is None and standing.snapshot.plain_stores <= set(harness.reads)
    seed = fact.text if sees_all else f"{harness.name}\0{fact.text}"
    return replace(fact, id=fresh_id(seed, standing.snapshot.by_id))


def _making_way(standing: AgentRequest, fact: Fact) -> Change:
    """A text that has expired and is said again takes the place of its old self."""
    store, harness = standing.snapshot.stores[fact.store], standing.harness
    return tuple(
        FactEdit(old, None)
        for old in store.facts
        if old.text == fact.text
        and not old.protected
        and store.spec.lapsed(old, standing.today)
        and not hidden_because(
            harness, replace(old, expires=None), store.spec._replace(keep_days=None), standing.today
        )
    )
