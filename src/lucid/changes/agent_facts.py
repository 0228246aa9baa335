"""What an agent may do to facts. It is judged only against the facts that it may read."""

from collections.abc import Iterator
from dataclasses import replace

from lucid.changes.petitions import Decision, Receipt, Refusal, Standing, check, settle
from lucid.changes.waiting import storing
from lucid.model import (
    Change,
    Fact,
    FactEdit,
    Place,
    Proposal,
    fresh_id,
    tombstone_mark,
)
from lucid.prompt.access import hidden_because, readable_facts
from lucid.storage.lookup import by_prefix, under_another_heading
from lucid.text.clauses import clause_spans, without
from lucid.text.credentials import holds_secret
from lucid.text.judge import Verdict
from lucid.text.related import related

EPISODES = "EPISODES"
_MOST_RELATED = 8
_LONGEST_QUOTE = 300

Related = list[tuple[Fact, Verdict]]


def remembering(standing: Standing, fact: Fact, review: bool = False) -> Decision:
    """Add `fact`, unless it repeats one. It may supersede another, or stand against it."""
    check(standing, (FactEdit(None, fact),))
    found = _related(standing, fact)
    if twin := _twin(standing, fact, found):
        return _repeat(standing, fact, twin)
    fact = _identified(standing, _kept_private(standing, fact, found))
    why_wait = _why_wait(standing, None, fact) or ("it asks for review" if review else "")
    rivals = [(old, verdict) for old, verdict in found if verdict.relation == "contradiction"]
    if len(rivals) == 1 and _supersedes(fact, *rivals[0]):
        return settle(standing, _superseding(fact, rivals[0][0]), "replaces a fact", why_wait)
    added = (*_making_way(standing, fact), FactEdit(None, fact))
    saved = Decision(Receipt("saved", f"Saved in {fact.store}.", fact.id), added)
    decision = settle(standing, saved, f"adds {_called(fact)}", why_wait)
    return _disputed(standing, decision, fact, rivals) if rivals else decision


def correcting(standing: Standing, fact_id: str, text: str, private: str = "") -> Decision:
    """Reword a fact. `private` is the store that the new words must go to, if any."""
    old = _named(standing, fact_id)
    if text == old.text:
        return Decision(Receipt("known", "The fact says that already.", old.id))
    hides = private and not standing.snapshot.is_private(old)
    new = replace(old, text=text, store=private if hides else old.store)
    check(standing, (FactEdit(old, new),))
    new = _kept_private(standing, new, _related(standing, new))
    if new.store != old.store:  # other harnesses read the old fact, and could not read the new
        told = f"Saved in {new.store}. {old.id} is shared, so it stays for the person to decide."
        apart = Fact("", new.store, text, old.kind, old.topic)
        done = Decision(Receipt("conflict", told, other=old.id), (FactEdit(None, apart),))
        return settle(standing, done, f"corrects {_called(old)}", _why_wait(standing, old, apart))
    receipt = Receipt("replaced", f"Corrected, in {new.store}.", old.id, old.id)
    done = Decision(receipt, (FactEdit(old, new),))
    return settle(standing, done, f"corrects {_called(old)}", _why_wait(standing, old, new))


def removing(standing: Standing, fact_id: str) -> Decision:
    old = _named(standing, fact_id)
    done = Decision(Receipt("removed", "Removed.", old.id), (FactEdit(old, None),))
    return settle(standing, done, f"removes {_called(old)}", _why_wait(standing, old, None))


def _readable(standing: Standing) -> tuple[Fact, ...]:
    return readable_facts(standing.snapshot, standing.harness, standing.today)


def _comparable(standing: Standing, fact: Fact) -> Iterator[Fact]:
    """The same words under another heading are about something else."""
    stores = standing.snapshot.stores
    return (f for f in _readable(standing) if not under_another_heading(f, fact, stores[f.store]))


def _called(fact: Fact) -> str:
    return {"constraint": "a constraint", "episode": "an episode"}.get(fact.kind, "a fact")


def _named(standing: Standing, fact_id: str) -> Fact:
    """A fact that is hidden from the harness gives the same error as one that does not exist."""
    fact = by_prefix(fact_id.strip(), {fact.id: fact for fact in _readable(standing)}, "fact")
    if not standing.snapshot.is_private(fact) and holds_secret(fact, standing.snapshot.marks):
        raise Refusal(f"fact {fact.id} holds a credential, so only the person can change it")
    return fact


def _why_wait(standing: Standing, old: Fact | None, new: Fact | None) -> str:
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


def _related(standing: Standing, fact: Fact) -> Related:
    """An episode tells of one day, so it neither repeats nor contradicts a fact."""
    if fact.kind == "episode":
        return []
    others = [f for f in _comparable(standing, fact) if f.kind != "episode" and f.id != fact.id]
    equivalents = standing.settings.dreaming.equivalents
    hits = related(fact.text, [other.text for other in others], equivalents, _MOST_RELATED)
    return [
        (others[at], verdict)
        for at, verdict in hits
        if standing.snapshot.is_private(others[at])
        or not holds_secret(others[at], standing.snapshot.marks)
    ]


def _twin(standing: Standing, fact: Fact, found: Related) -> Fact | None:
    """The fact that already says all that this one does."""
    same = [old for old in _comparable(standing, fact) if old.text == fact.text]
    if fact.kind == "episode":
        same = [old for old in same if old.created == fact.created]
    same += [old for old, v in found if v.relation == "duplicate" and v.sure and 0 in v.spare]
    return min(same, key=lambda old: old.kind != "constraint", default=None)


def _repeat(standing: Standing, fact: Fact, twin: Fact) -> Decision:
    known = Decision(Receipt("known", f"Already known, in {twin.store}: {_quote(twin)}", twin.id))
    if fact.kind != "constraint" or twin.kind == "constraint":
        return known
    loaded = standing.snapshot.stores[twin.store].spec.always or standing.snapshot.is_private(twin)
    rule = replace(twin, kind="constraint", store=twin.store if loaded else fact.store)
    done = known._replace(change=(FactEdit(twin, rule),))
    return settle(standing, done, "makes a fact a constraint", _why_wait(standing, twin, rule))


def _kept_private(standing: Standing, fact: Fact, found: Related) -> Fact:
    """Words that restate or dispute a private fact would give it away."""
    if standing.snapshot.is_private(fact):
        return fact
    private = [old for old in _readable(standing) if standing.snapshot.is_private(old)]
    told = [old for old, _ in found if standing.snapshot.is_private(old)]
    told += [old for old in private if old.text in fact.text]
    return replace(fact, store=told[0].store) if told else fact


def _identified(standing: Standing, fact: Fact) -> Fact:
    """A repeated text gets another id than a new one, which would tell a harness that a fact
    hidden from it says the same. So such a harness's ids come from its name too."""
    if standing.snapshot.is_private(fact):
        return fact
    harness = standing.harness
    sees_all = harness.topics is None and standing.snapshot.plain_stores <= set(harness.reads)
    seed = fact.text if sees_all else f"{harness.name}\0{fact.text}"
    return replace(fact, id=fresh_id(seed, standing.snapshot.by_id))


def _making_way(standing: Standing, fact: Fact) -> Change:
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


def _supersedes(fact: Fact, old: Fact, verdict: Verdict) -> bool:
    single = all(len(clause_spans(side.text)) == 1 for side in (fact, old))
    single = single and not without(old.text, verdict.spans[1])  # no phrase of it still holds
    # A fact that will expire cannot take the place of one that would have stayed.
    lasting = fact.expires is None or (old.expires is not None and old.expires <= fact.expires)
    older = (old.updated or old.created or "") <= (fact.created or "9")
    mine = old.store == fact.store and not old.protected
    # A topic may be all that tells two subjects apart, and a heading always counts.
    topics = {side.topic.casefold() for side in (fact, old) if side.topic or old.form}
    return verdict.sure and single and lasting and older and mine and len(topics) < 2


def _superseding(fact: Fact, old: Fact) -> Decision:
    kind = old.kind if fact.kind == "fact" else fact.kind
    new = replace(fact, kind=kind, topic=fact.topic or old.topic, supersedes=(old.id,))
    message = f"Saved in {fact.store}. It supersedes {old.id}: {_quote(old)}"
    change = (FactEdit(None, new, Place(old.id)), FactEdit(old, None))
    return Decision(Receipt("replaced", message, new.id, old.id), change)


def _disputed(standing: Standing, decision: Decision, fact: Fact, rivals: Related) -> Decision:
    """Both stay. The caller is told, and so is the person."""
    receipt, change = decision
    named = "; ".join(f"{old.id}: {_quote(old)}" for old, _ in rivals)
    message = f"{receipt.message} It may conflict with {named}"
    receipt = receipt._replace(message=message, other=rivals[0][0].id)
    if receipt.status == "waiting":
        return Decision(receipt, change)
    change += tuple(storing(p, standing.snapshot) for p in _contradictions(standing, fact, rivals))
    message += " Both are kept for the person to decide. If the old one is wrong, correct it."
    return Decision(receipt._replace(status="conflict", message=message), change)


def _contradictions(standing: Standing, fact: Fact, rivals: Related) -> Iterator[Proposal]:
    """As a dream would put them. One about a private fact cannot be stored: a dream finds it."""
    from lucid.dreaming.contradiction import contradictions
    from lucid.dreaming.pairs import Judged

    for old, verdict in rivals:
        if standing.snapshot.is_private(fact) or standing.snapshot.is_private(old):
            continue
        for proposal in contradictions(standing.evidence(), [Judged(fact, old, verdict)]):
            # Dates cannot order two facts of one day, but here the order is known.
            if proposal.suggested is None and not old.protected:
                reason = f"{verdict.reason} The first is newer."
                proposal = proposal._replace(reason=reason, suggested=0)
            yield proposal


def _quote(fact: Fact) -> str:
    cut = len(fact.text) > _LONGEST_QUOTE
    return f"“{fact.text[:_LONGEST_QUOTE]}{'…' if cut else ''}”"
