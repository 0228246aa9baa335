"""Decides what an import adds, and where. It gives a reason for whatever it does not add."""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from lucid.changes.apply import apply
from lucid.exchange.parcel import (
    Incoming,
    LeftOut,
    Parcel,
    introduction,
    is_personal,
    standalone_text,
)
from lucid.exchange.records import secrets_in_record
from lucid.exchange.skill_folders import by_skill, conforming, flat_names
from lucid.harnesses.prompts import build_prompt
from lucid.model import (
    Change,
    Fact,
    FactEdit,
    FileEdit,
    LucidError,
    MarkEdit,
    Operation,
    Settings,
    Skill,
    Snapshot,
    digest,
    not_secret_mark,
    today,
)
from lucid.prompt.parts import Request
from lucid.storage.audience import can_archive
from lucid.storage.folder import CATEGORY_FILE, SKILL_FILE, is_brain_file
from lucid.storage.formats.base import format_of, size_of
from lucid.storage.skill_catalog import skills_among
from lucid.text.credentials import secrets_in
from lucid.write.render import rendered
from lucid.write.validation import check_text, clean_text

ALREADY_THERE = "the brain has it already"
_OVERFLOW = "ARCHIVE"
_CODE_OR_QUOTE = re.compile(r"""[`"]|(?<!\w)'|\n[ \t]""")
_WORD = re.compile(r"[^\W_]+")


class Import(NamedTuple):
    """What an import would do."""

    change: Change
    left_out: Sequence[LeftOut] = ()
    archived: int = 0  # facts that go to ARCHIVE for want of room
    skills: Sequence[str] = ()

    @property
    def facts(self) -> list[Fact]:
        return [operation.fact for operation in self.change if isinstance(operation, FactEdit)]


def plan_import(parcel: Parcel, snapshot: Snapshot, settings: Settings, store: str = "") -> Import:
    """Return what importing would do. `store`, if given, takes all facts but private ones."""
    left_out = list(parcel.left_out)
    not_secret_marks: list[Operation] = []
    arriving = []
    items = list(_without_lead_ins(parcel.facts, left_out))
    for item in _new_facts(items, snapshot, store, left_out):
        private = snapshot.is_private(item.fact)
        secrets = [] if private else secrets_in_record(item.fact, snapshot.marks)
        if secrets and not item.not_secret:
            why = f"it holds what looks like {secrets[0].what}: `--store PRIVATE` takes it"
            left_out.append(LeftOut(item.where, why))
        else:
            not_secret_marks += (
                MarkEdit(not_secret_mark(secret.value), today()) for secret in secrets
            )
            arriving.append(item)
    placed = _place_facts(arriving, snapshot, settings, left_out)
    files, skills = _new_skills(parcel, snapshot, left_out)
    change = (*_additions([fact for fact, _ in placed], snapshot), *not_secret_marks, *files)
    return Import(change, left_out, sum(overflowed for _, overflowed in placed), skills)


def _without_lead_ins(items: Sequence[Incoming], left_out: list[LeftOut]) -> Iterator[Incoming]:
    """Yield all but the lead-ins whose every word will start the next fact."""
    for item, following in zip_longest(items, items[1:]):
        is_introduced = following and following.fact.lead_in
        opening = introduction(replace(following.fact, role="")) if is_introduced else ""
        words = _WORD.findall(item.fact.words) if opening else []
        if opening and _WORD.findall(opening)[-len(words) :] == words:
            why = "it is a lead-in, which now starts each fact under it"
            left_out.append(LeftOut(item.where, why))
        else:
            yield item


def _comparable(text: str) -> str:
    """Return the text less differences that no reader sees. In code and quotes, spaces count."""
    text = unicodedata.normalize("NFC", text)
    respaced = " ".join(text.split())
    return text if respaced == text or _CODE_OR_QUOTE.search(text) else respaced


def _take_match(topics: Counter[str], topic: str, others: set[str]) -> bool:
    """Count off a fact of the brain that has the same text, unless it is about another subject.

    `topics` are those of the brain's facts with that text, and `others` those of the source's.
    """
    for candidate in (topic, "") if topic else ("", *(t for t in topics if t not in others)):
        if topics[candidate]:
            topics[candidate] -= 1
            return True
    return False


def _new_facts(
    items: Sequence[Incoming], snapshot: Snapshot, chosen: str, left_out: list[LeftOut]
) -> Iterator[Incoming]:
    """Yield the facts that the brain lacks and can hold, each with the store that it is for."""
    held: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for fact in snapshot.facts:
        held[_comparable(standalone_text(fact))][fact.topic.casefold()] += 1
    under_headings = {(_comparable(fact.text), fact.topic) for fact in snapshot.facts if fact.topic}
    source_topics = {item.fact.topic.casefold() for item in items}
    true = {_comparable(item.fact.text) for item in items if not item.untrue}
    seen: set[tuple[str, ...]] = set()
    for item in items:
        store = _store_for(item, snapshot, chosen)
        has_headings = format_of(snapshot.stores[store].spec).has_headings
        in_full = clean_text(standalone_text(item.fact))
        text = clean_text(standalone_text(item.fact, has_headings)) if has_headings else in_full
        topic = item.fact.topic
        same = _comparable(in_full)
        if item.untrue:
            still_held = ", though the brain has it" if held[same] and same not in true else ""
            left_out.append(LeftOut(item.where, item.untrue + still_held))
            continue
        # The same words may be said of two subjects, or stand in two stores.
        key = (same, topic, item.fact.store, *item.fact.context)
        if key in seen:
            why = "it repeats an earlier fact"
        elif _take_match(held[same], topic.casefold(), source_topics) or (
            text != in_full and (_comparable(text), topic) in under_headings
        ):
            why = ALREADY_THERE
        else:
            fact = replace(item.fact, text=text, store=store, context=(), lead_in="", role="")
            why = _refusal(fact, snapshot)
            if not why:
                yield item._replace(fact=fact, in_full=in_full)
        seen.add(key)
        if why:
            left_out.append(LeftOut(item.where, why))


def _store_for(item: Incoming, snapshot: Snapshot, chosen: str) -> str:
    own = snapshot.stores.get(item.fact.store)
    if item.personal and own and not is_personal(own.spec):
        own = None  # a file of one person's notes is called MEMORY where it is the only one
    if item.private or (own and own.spec.private):
        return own.spec.name if own and own.spec.private else "PRIVATE"
    if chosen or own:
        return chosen or item.fact.store
    if item.personal:
        return "USER"  # MEMORY may be a file that a team shares
    return _OVERFLOW if item.recalled else "MEMORY"


def _refusal(fact: Fact, snapshot: Snapshot) -> str:
    store = snapshot.stores[fact.store]
    if store.unreadable:
        raise LucidError(store.problem)
    try:
        check_text(fact.text)
    except LucidError as error:
        return str(error)
    return store.problem or format_of(store.spec).refusal(fact.text) or ""


def _place_facts(
    items: list[Incoming], snapshot: Snapshot, settings: Settings, left_out: list[LeftOut]
) -> list[tuple[Fact, bool]]:
    """Return each fact in its store, and whether that is ARCHIVE for want of room."""
    facts = {at: item.fact for at, item in enumerate(items)}
    overflowed = set()
    wanting: defaultdict[str, list[int]] = defaultdict(list)
    for at in sorted(facts, key=lambda at: not facts[at].protected):  # rules get room first
        wanting[facts[at].store].append(at)
    for name in (*(name for name in snapshot.stores if name != _OVERFLOW), _OVERFLOW):
        fitting = _within_limit({at: facts[at] for at in wanting[name]}, name, snapshot)
        fitting = fitting[: _within_caps([facts[at] for at in fitting], name, snapshot, settings)]
        for at in sorted(set(wanting[name]) - set(fitting)):
            stuck = not can_archive(facts[at], settings)
            fact = replace(facts.pop(at), store=_OVERFLOW, text=items[at].in_full)
            label = snapshot.stores[name].spec.label
            why = f"{label} has no room for it" if stuck else _refusal(fact, snapshot)
            if why:
                left_out.append(LeftOut(items[at].where, why))
            else:
                facts[at] = fact
                wanting[_OVERFLOW].append(at)
                overflowed.add(at)
    return [(facts[at], at in overflowed) for at in sorted(facts)]


def _within_limit(facts: dict[int, Fact], name: str, snapshot: Snapshot) -> list[int]:
    """Return the keys of the facts that fit within the store's limit."""
    store = snapshot.stores[name]
    if store.spec.limit is None or not facts:
        return list(facts)
    size = format_of(store.spec).size
    fitting: list[int] = []
    room = store.spec.limit - size_of(store)
    for at, fact in facts.items():
        others = ["x"] if store.facts or fitting else []
        if (cost := size([*others, fact.text]) - size(others)) <= room:
            room -= cost
            fitting.append(at)
    return fitting


def _within_caps(facts: list[Fact], name: str, snapshot: Snapshot, settings: Settings) -> int:
    """Return how many of the facts the store takes before an agent that loads it cuts some."""
    readers = [h for h in settings.harnesses.values() if h.capped]
    if not (readers and facts and format_of(snapshot.stores[name].spec).holds_prose):
        return len(facts)

    def overflows(count: int) -> bool:
        result = rendered(apply(snapshot, _additions(facts[:count], snapshot))[0], snapshot)
        prompts = (build_prompt(Request(result, harness, today())) for harness in readers)
        cut = (omission.subject for p in prompts for omission in p.left_out if omission.cut)
        return any(isinstance(fact, Fact) and fact.store == name for fact in cut)

    enough = min(256, len(facts))  # Caps are small, so a large import need not be tried whole.
    while not overflows(enough):
        if enough == len(facts):
            return enough
        enough = min(4 * enough, len(facts))
    return bisect_left(range(1, enough), True, key=overflows)


def _additions(facts: Sequence[Fact], snapshot: Snapshot) -> Change:
    """Return the edits that add the facts. Each keeps a free id that gives no private text away."""
    taken, edits = set(snapshot.by_id), []
    for fact in facts:
        spec = snapshot.stores[fact.store].spec
        keeps_id = fact.id not in taken and not (spec.private and fact.id == digest(fact.text))
        # A topic file brings its name and header along, if they hold no credential.
        keeps_form = spec.format == "claude" and not secrets_in(fact.form, snapshot.marks)
        if fact.id and not keeps_id:
            fact = replace(fact, id="")
        if fact.form and not keeps_form:
            fact = replace(fact, form="")
        taken.add(fact.id)
        edits.append(FactEdit(None, fact))
    return tuple(edits)


def _new_skills(
    parcel: Parcel, snapshot: Snapshot, left_out: list[LeftOut]
) -> tuple[list[FileEdit], list[str]]:
    """Return the edits that add the skills that the brain lacks, and those skills' names."""
    if not parcel.files:
        return [], []
    present = skills_among(snapshot.files)
    copies = _copies(present, snapshot)
    names = {skill.name for skill in present if not skill.archived}
    folders = by_skill(parcel.files)
    described = {path for path in parcel.files if path.endswith("/" + CATEGORY_FILE)}
    edits, added = [], []
    for skill in skills_among(parcel.files):
        header = parcel.files[skill.path]
        if copy := copies.get(header.text().strip()):
            inside = (path.removeprefix(skill.folder) for path in folders[skill.folder])
            differing = [
                skill.folder + name
                for name in inside
                if name != "/" + SKILL_FILE
                and snapshot.files.get(copy.folder + name) != parcel.files[skill.folder + name]
            ]
            why = f"the brain's {copy.name} lacks it, or has another version of it"
            left_out += (LeftOut(path, why) for path in differing)
            why = ALREADY_THERE
        elif skill.path in snapshot.files or (skill.name in names and not skill.archived):
            why = f"the brain has another skill named {skill.name}"
        else:
            why = _file_refusal(skill.path, parcel, snapshot)
        if why:
            left_out.append(LeftOut(skill.folder, why))
            continue
        added.append(skill.name)
        above = described & {f"{folder}/{CATEGORY_FILE}" for folder in Path(skill.path).parents}
        described -= above
        for path in sorted(p for p in {*folders[skill.folder], *above} if p not in snapshot.files):
            if why := _file_refusal(path, parcel, snapshot):
                left_out.append(LeftOut(path, why))
            else:
                edits.append(FileEdit(path, None, parcel.files[path]))
    return sorted(edits, key=lambda edit: edit.path.removesuffix(SKILL_FILE)), added


def _copies(skills: Sequence[Skill], snapshot: Snapshot) -> dict[str, Skill]:
    """Return each skill by the text of its SKILL.md, both as it is and as it is exported."""
    copies = {snapshot.files[skill.path].text().strip(): skill for skill in skills}
    for name, skill in flat_names(skill for skill in skills if not skill.archived).items():
        copies[conforming(skill, name, snapshot.files[skill.path]).text().strip()] = skill
    return copies


def _file_refusal(path: str, parcel: Parcel, snapshot: Snapshot) -> str:
    if not is_brain_file(path):
        return "a brain holds no file of that name"
    if found := secrets_in(parcel.files[path], snapshot.marks):
        return f"it holds what looks like {found[0].what}"
    specs = (store.spec for store in snapshot.stores.values())
    return next(filter(None, (format_of(spec).file_refusal(spec, path) for spec in specs)), "")
