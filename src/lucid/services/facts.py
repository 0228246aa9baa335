"""What a person does to facts. Each call is one commit.

A fact is named by its id or a prefix of it, or is the `Fact` that the person saw: then the call is
refused if someone has changed it since. A call that would put private text in the clear raises
ConsentError, unless it is `confirmed`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from lucid.changes.diff import fact_edits
from lucid.changes.merge import merge_edits
from lucid.harnesses.registry import project_files
from lucid.model import (
    Change,
    Fact,
    FactEdit,
    LucidError,
    MarkEdit,
    Place,
    Skill,
    Snapshot,
    as_day,
    not_secret_mark,
    replacing,
    today,
)
from lucid.services.fact_history import FactHistory
from lucid.storage.audience import audience_of
from lucid.storage.checkouts import real_path
from lucid.storage.formats.base import format_of
from lucid.storage.local import UNSERVED
from lucid.storage.lookup import find_fact, under_another_heading
from lucid.text.credentials import secrets_in_fact
from lucid.workspace.loader import Workspace
from lucid.workspace.settings import find_store
from lucid.write.policy import REPAIR, Intent
from lucid.write.validation import ConsentError, check_text, clean_text
from lucid.write.writer import Outcome, Writer

if TYPE_CHECKING:
    from lucid.services.skills import SkillMove

Named = Fact | str
Several = Named | Iterable[Named]  # one fact, or any number
_MAIN_STORE = "MEMORY"


class Labels(TypedDict, total=False):
    """The metadata that a person can set on a fact. None leaves a label as it is."""

    kind: str | None
    topic: str | None
    pinned: bool | None
    expires: str | date | None


class FactService:
    """Adds, changes and removes facts. Each method returns the `Outcome` of its commit.

    A refusal raises LucidError and writes nothing: ConflictError if the fact has changed,
    SecretError for a credential, StoreFullError past a limit, and ConsentError for a change
    that needs `confirmed`.
    """

    def __init__(self, writer: Writer) -> None:
        self._writer = writer

    def add(
        self,
        text: str,
        store: str = "MEMORY",
        not_a_secret: bool = False,
        confirmed: bool = False,
        **labels: Unpack[Labels],
    ) -> tuple[Fact, Outcome]:
        """Append a fact, and return it with the outcome. A repeat only gets the labels."""
        check_text(text := clean_text(text))
        fact = Fact("", self._store(store), text, **_labels(labels))
        known = None

        def plan(snapshot: Snapshot) -> Change:
            nonlocal known
            known = _same_fact(snapshot, fact)
            if known:
                return (FactEdit(known, replace(known.renewed(), **_labels(labels))),)
            return (FactEdit(None, fact), *(_vouched_for(fact) if not_a_secret else ()))

        outcome = self._writer.write(plan, Intent("add", confirmed=confirmed))
        written = fact_edits(outcome.change)
        return written[0].fact if written else known or fact, outcome

    def edit(
        self,
        fact: Named,
        text: str | None = None,
        not_a_secret: bool = False,
        confirmed: bool = False,
        **labels: Unpack[Labels],
    ) -> Outcome:
        """Change a fact's text, or any of the labels that `label` sets."""
        changes = _labels(labels)
        if text is not None:
            changes["text"] = clean_text(text)
            check_text(changes["text"])

        def edited(old: Fact) -> Fact:
            return replace(
                old if changes.get("text") in (None, old.text) else old.renewed(), **changes
            )

        marks = _vouched_for(edited(found_facts(self._load(), fact)[0])) if not_a_secret else ()
        return self._each([fact], "edit", edited, marks, confirmed)

    def label(self, facts: Several, **labels: Any) -> Outcome:
        """Set any of `kind`, `topic`, `pinned` and `expires`; an empty text clears the last two."""
        changes = _labels(labels)
        return self._each(facts, "update", lambda old: replace(old, **changes))

    def move(self, facts: Several, store: str, confirmed: bool = False) -> Outcome:
        """Move the facts to another store: back where they once were in it, or else to its end."""
        name, named = self._store(store), _listed(facts)
        workspace = self._writer.workspace

        def plan(snapshot: Snapshot) -> Change:
            moved = found_facts(snapshot, named)
            return tuple(move_edit(workspace, snapshot, fact, name) for fact in moved)

        return self._writer.write(plan, Intent("move", confirmed=confirmed))

    def remove(self, facts: Several, confirmed: bool = False) -> Outcome:
        """Delete the facts. Removing one that holds a credential needs `confirmed`."""
        return self._each(facts, "remove", lambda old: None, confirmed=confirmed)

    def place(
        self,
        facts: Several,
        before: Named | None,
        confirmed: bool = False,
        beside: Fact | None = None,
    ) -> Outcome:
        """Put the facts just ahead of another, in its store; with None, at the end of theirs.

        Where a heading stands at that place they go below it, unless they are to stay `beside`
        the fact above it. Raise LucidError if a heading would forbid or restrict them.
        """
        named = _listed(facts)

        def plan(snapshot: Snapshot) -> Change:
            moved = found_facts(snapshot, named)
            anchor = None
            if before is not None:
                anchor = find_fact(snapshot, before if isinstance(before, str) else before.id)
            if anchor and anchor.id in {fact.id for fact in moved}:
                raise LucidError("a fact cannot be moved before itself")
            place = Place(following=anchor.id if anchor else None)
            neighbour = beside or anchor
            return tuple(FactEdit(f, _beside(f, neighbour, snapshot), place) for f in moved)

        return self._writer.write(plan, Intent("move", confirmed=confirmed))

    def merge(self, facts: Several, text: str, confirmed: bool = False) -> Outcome:
        """Replace several facts with one that has this text, in the place of the first.

        Facts that have different audiences need `confirmed`.
        """
        named, settings = _listed(facts), self._writer.workspace.settings

        def plan(snapshot: Snapshot) -> Change:
            members = found_facts(snapshot, named)
            if len({audience_of(fact, settings) for fact in members}) > 1 and not confirmed:
                labels = (settings.stores[fact.store].label for fact in members)
                stores = " and ".join(dict.fromkeys(labels))
                raise ConsentError(
                    f"these facts of {stores} have different readers, and only those of the first "
                    "would get the merged text"
                )
            return self.merge_change(members, text)

        return self._writer.write(plan, Intent("merge", confirmed=confirmed))

    def merge_change(self, facts: Several, text: str) -> Change:
        """Return what `merge` would do, and write nothing."""
        members = found_facts(self._load(), facts)
        if len(members) < 2:
            raise LucidError("a merge needs two facts or more")
        check_text(text := clean_text(text))
        return merge_edits(replace(members[0], text=text), members)

    def move_to_skill(self, facts: Several, skill: Skill | str, confirmed: bool = False) -> Outcome:
        """Take the facts out of their stores, and list them at the end of a skill.

        If the skill has readers that the facts lack, that needs `confirmed`.
        """
        named = _listed(facts)

        def plan(snapshot: Snapshot) -> Change:
            move = self.skill_move(found_facts(snapshot, named), skill)
            if move.warning and not confirmed:
                raise ConsentError(move.warning)
            return move.change

        return self._writer.write(plan, Intent("move", confirmed=confirmed))

    def skill_move(self, facts: Several, skill: Skill | str) -> "SkillMove":
        """Return what `move_to_skill` would do, and write nothing."""
        from lucid.services.skills import SkillService, plan_skill_move

        skills = SkillService(self._writer)
        target = skills.find(skill) if isinstance(skill, str) else skill
        moved = found_facts(self._load(), facts)
        return plan_skill_move(moved, target, skills.read(target), self._writer.workspace.settings)

    def split(self, fact: Named, parts: Sequence[str] | None = None) -> Outcome:
        """Replace a compound fact with `parts`, or with its own clauses."""
        from lucid.text.clauses import split_fact

        def plan(snapshot: Snapshot) -> Change:
            (old,) = found_facts(snapshot, [fact])
            texts = list(
                filter(None, map(clean_text, split_fact(old.text) if parts is None else parts))
            )
            if len(texts) < 2:
                raise LucidError(
                    "the fact has only one part that can stand alone, so there is nothing to split"
                )
            return replacing(old, texts)

        return self._writer.write(plan, Intent("split", policy=REPAIR))

    def _each(
        self,
        facts: Several,
        action: str,
        changed: Callable[[Fact], Fact | None],
        also: Change = (),
        confirmed: bool = False,
    ) -> Outcome:
        named = _listed(facts)

        def plan(snapshot: Snapshot) -> Change:
            return (*(FactEdit(old, changed(old)) for old in found_facts(snapshot, named)), *also)

        return self._writer.write(plan, Intent(action, confirmed=confirmed))

    def _store(self, name: str) -> str:
        workspace = self._writer.workspace
        if name == _MAIN_STORE:
            return _main_store(workspace)
        return find_store(name, workspace.settings.stores)

    def _load(self) -> Snapshot:
        return self._writer.workspace.load()


def _main_store(workspace: Workspace) -> str:
    """Return MEMORY, unless a project's agents now read another file in its place.

    The team may have renamed its file since the history began. To make the old one again could
    shadow the new one.
    """
    stores = workspace.settings.stores
    main = stores[_MAIN_STORE]
    is_served = not workspace.local.path(UNSERVED).exists()
    is_read = real_path(main.location).exists() if main.location else is_served
    if workspace.files is None or is_read:
        return _MAIN_STORE
    by_place = {real_path(spec.location): name for name, spec in stores.items() if spec.location}
    places = (real_path(workspace.home / f.path) for f in project_files() if f.scope == "project")
    return next((by_place[p] for p in places if p in by_place and p.exists()), _MAIN_STORE)


def _listed(facts: Several) -> list[Named]:
    return [facts] if isinstance(facts, Fact | str) else list(facts)


def found_facts(snapshot: Snapshot, facts: Several) -> list[Fact]:
    """Return the facts that are given, each once, whether as facts or by their ids."""
    found = (find_fact(snapshot, f) if isinstance(f, str) else f for f in _listed(facts))
    return list({fact.id: fact for fact in found}.values())


def _beside(fact: Fact, anchor: Fact | None, snapshot: Snapshot) -> Fact:
    """Return the fact as it is next to `anchor`: in its store, and under its heading."""
    store = snapshot.stores[(anchor or fact).store]
    neighbour = anchor or (store.facts or (fact,))[-1]
    if not format_of(store.spec).has_headings:
        return replace(fact, store=store.spec.name)
    from lucid.storage.formats.moves import check_headings

    check_headings(fact, neighbour)
    return replace(fact, store=store.spec.name, topic=neighbour.topic)


def _same_fact(snapshot: Snapshot, fact: Fact) -> Fact | None:
    store = snapshot.stores[fact.store]
    same = [known for known in store.facts if known.text == fact.text]
    return next((known for known in same if not under_another_heading(known, fact, store)), None)


def _vouched_for(fact: Fact) -> Change:
    """Return the marks which say that what looks like a credential in the fact is none."""
    secrets = secrets_in_fact(fact, {})
    return tuple(MarkEdit(not_secret_mark(secret.value), today()) for secret in secrets)


def _labels(labels: Mapping[str, Any]) -> dict[str, Any]:
    if strange := labels.keys() - Labels.__optional_keys__:
        raise TypeError(f"a fact has no label {strange.pop()!r}")
    given = {name: value for name, value in labels.items() if value is not None}
    if "topic" in given:
        given["topic"] = " ".join(given["topic"].split())
    if "pinned" in given:
        given["pinned"] = bool(given["pinned"])
    if "expires" in given:
        given["expires"] = as_day(str(given["expires"]), "an expiry") if given["expires"] else None
    return given


def move_edit(workspace: Workspace, snapshot: Snapshot, fact: Fact, store: str) -> FactEdit:
    """Return the edit that moves a fact to a store.

    An archive keeps only a fact's words. History still has its step number, or its file name and
    header, and they come back with a fact that has not been reworded since it left.
    """
    plain = FactEdit(fact, replace(fact, store=store))
    store_format = format_of(snapshot.stores[store].spec)
    if workspace.repository is None or fact.store == store or not store_format.holds_prose:
        return plain
    earlier = FactHistory(workspace, workspace.repository).before_leaving(fact, store)
    if earlier is None:
        return plain
    was = earlier.by_id[fact.id]
    siblings = earlier.stores[store].facts
    at = siblings.index(was)
    here = {known.id: known for known in snapshot.stores[store].facts}
    previous = next((here[f.id] for f in reversed(siblings[:at]) if f.id in here), None)
    following = next((here[f.id] for f in siblings[at + 1 :] if f.id in here), None)
    if store_format.has_headings:
        # Only a neighbour that still has the same headings and lead-ins shows a safe place.
        previous, following = (
            neighbour if neighbour and neighbour.context == was.context else None
            for neighbour in (previous, following)
        )
        if fact.topic != was.topic or not (previous or following):
            return plain
    restored = replace(
        fact,
        store=store,
        text=was.text,
        form=was.form,
        context=was.context,
        lead_in=was.lead_in,
        role=was.role,
        comments=was.comments,
    )
    place = Place(previous.id if previous else None, following.id if following else None)
    return FactEdit(fact, restored, place)
