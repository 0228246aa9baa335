"""The request that any LLM can answer with a plan: the task, the facts and the plan's schema."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.resources import files

from lucid.model import Fact, Harness, Settings, Snapshot, digest, today
from lucid.prompt.access import readable_facts
from lucid.review.plan_schema import SCHEMA
from lucid.storage.audience import audience_of
from lucid.storage.formats.base import size_of
from lucid.storage.local import Local
from lucid.text.credentials import holds_secret
from lucid.text.secrets import mask
from lucid.workspace.loader import Workspace

_BRIEFED = "briefed"


def open_facts(snapshot: Snapshot, harness: Harness | None) -> list[Fact]:
    """Return the facts that a model may see: loaded ones, never private and with no credential.

    With a harness, return only those that it reads already.
    """
    facts = readable_facts(snapshot, harness, today()) if harness else snapshot.facts
    return [
        fact
        for fact in facts
        if snapshot.stores[fact.store].spec.always
        and not (snapshot.is_private(fact) or fact.oversized or holds_secret(fact, snapshot.marks))
    ]


def brief(
    snapshot: Snapshot, settings: Settings, facts: Sequence[Fact], target: int | None = None
) -> str:
    """Return the request about these facts. `target` is the percentage to bring stores down to."""
    template = files("lucid.review").joinpath("brief.md").read_text(encoding="utf-8")
    return template.format(
        room=_room(snapshot, facts, target) if target else "",
        schema=json.dumps(SCHEMA, separators=(",", ":")),
        today=today(),
        facts="\n".join(_lines(snapshot, settings, facts)),
    )


def whole_brief(
    workspace: Workspace, harness: Harness | None, target: int | None, personal: bool = False
) -> str:
    """Return the request about every fact that is open to a model, and note what it was shown.

    With no harness it may go to any model, so a project's leaves out the person's own files.
    """
    snapshot = workspace.load()
    left_out = {} if harness or personal else workspace.personal_stores()
    facts = [fact for fact in open_facts(snapshot, harness) if fact.store not in left_out]
    note_briefed(workspace.local, facts)
    return brief(snapshot, workspace.settings, facts, target)


def note_briefed(local: Local, facts: Sequence[Fact]) -> None:
    """Keep a digest of each fact as a model saw it, since a plan names only its id."""
    local.cache(_BRIEFED, briefed(local) | {fact.id: digest(fact.text) for fact in facts})


def briefed(local: Local) -> dict[str, str]:
    """Return, by id, the digest of each fact's text when it was last in a brief."""
    kept = local.cached(_BRIEFED)
    return kept if isinstance(kept, dict) else {}


def _room(snapshot: Snapshot, facts: Sequence[Fact], target: int) -> str:
    wanted = []
    for name in dict.fromkeys(fact.store for fact in facts):
        store = snapshot.stores[name]
        size = size_of(store)
        excess = size - (store.spec.limit or size) * target // 100
        if excess > 0:
            # A brief may hold only a part of the store, which owes only its part of the room.
            shown = sum(len(fact.text) for fact in facts if fact.store == name)
            share = shown / sum(len(fact.text) for fact in store.facts)
            wanted.append(f"{excess * share:,.0f} of the {size * share:,.0f} characters of {name}")
    if not wanted:
        return ""
    return (
        f"The person needs room: try to free {', and '.join(wanted)}. Get there by merging, then "
        "by rewriting each wordy fact, and last by moving the least useful facts to ARCHIVE (as "
        "`stale`), never a rule or who the person is. Stop short rather than lose something of "
        "value.\n\n"
    )


def _lines(snapshot: Snapshot, settings: Settings, facts: Sequence[Fact]) -> Iterator[str]:
    audiences: dict[object, int] = {}
    groups: dict[tuple[str, int], list[Fact]] = defaultdict(list)
    for fact in facts:
        number = audiences.setdefault(audience_of(fact, settings), len(audiences) + 1)
        groups[fact.store, number].append(fact)
    for (name, number), members in groups.items():
        store = snapshot.stores[name]
        about = {
            "store": name,
            "audience": number,
            "chars": size_of(store),
            "limit": store.spec.limit,
        }
        yield _line(about)
        for fact in members:
            yield _line(
                {
                    "id": fact.id,
                    "under": " > ".join(map(mask, fact.context)),
                    "role": fact.role,
                    "kind": "constraint" if fact.protected else "",
                    "date": fact.updated or fact.created,
                    "text": fact.text,
                }
            )


def _line(record: dict[str, object]) -> str:
    line = json.dumps({key: value for key, value in record.items() if value}, ensure_ascii=False)
    # Some agents read "@path" in a prompt as an order to attach that file.
    return line.replace("@", "\\u0040")
