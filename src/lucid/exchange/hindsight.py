"""Reads Hindsight's memories and directives, as saved JSON or from its server."""

from contextlib import suppress
from urllib.parse import quote

from lucid.exchange.fields import Record, day_of, place_of, printable, total_of, user_of, value_of
from lucid.exchange.parcel import Incoming, Page, Parcel
from lucid.exchange.selection import choose_one, select_user
from lucid.exchange.server import PAGE_SIZE, NotFoundError, Server
from lucid.model import Fact, LucidError

DOUBT = (
    "These records of Hindsight's come with no total, so they may be only a part of the bank. "
    "To be sure of all, import from its server."
)
_USER_TAG = "user:"


def is_record(record: Record) -> bool:
    is_memory = "text" in record and ("fact_type" in record or "mentioned_at" in record)
    return is_memory or _is_directive(record)


def _is_directive(record: Record) -> bool:
    return "content" in record and "bank_id" in record and "is_active" in record


def incoming(record: Record, where: str) -> Incoming:
    """Return a memory as a fact, or a directive as a constraint."""
    where = place_of(where, record.get("id"))
    try:
        if _is_directive(record):
            text, kind = value_of(record, "content", str, ""), "constraint"
            created, updated = day_of(record, "created_at"), day_of(record, "updated_at")
            is_on = value_of(record, "is_active", bool, True)
            untrue = "" if is_on else "it is a directive that is switched off"
        else:
            text = value_of(record, "text", str, "")
            is_experience = (record.get("fact_type") or record.get("type")) == "experience"
            kind = "episode" if is_experience else "fact"
            # A memory's "updated_at" moves with the server's own housekeeping.
            created = day_of(record, "mentioned_at") or day_of(record, "date")
            updated = day_of(record, "edited_at")
            untrue = "Hindsight marks it as invalid" if _is_invalid(record) else ""
        user = _user(record)
    except LucidError as error:
        raise LucidError(f"{where}: {error}") from None
    fact = Fact("", "", text, kind, created=created, updated=updated or created, source="hindsight")
    return Incoming(fact, where, user=user, untrue=untrue)


def _is_invalid(record: Record) -> bool:
    return record.get("state") not in (None, "", "valid") or bool(record.get("invalidated_at"))


def _user(record: Record) -> str:
    """Return whose memory it is, in a bank that several people share."""
    tags = sorted(map(str, value_of(record, "tags", list, [])))
    tagged = (tag.removeprefix(_USER_TAG) for tag in tags if tag.startswith(_USER_TAG))
    return printable(next(tagged, "")) or user_of(record)


def page_of(listed: list[object], total: int, where: str) -> Page:
    """Return what a saved page says of its list. Directives and invalid memories have their own."""
    records = [record for record in listed if type(record) is dict]
    listing = "directives" if _is_directive(records[0]) else "memories"
    if all(map(_is_invalid, records)):
        listing = "invalid memories"
    ids = frozenset(str(record.get("id") or record) for record in records)
    return Page(where, ids, frozenset(), total, has_previous=False, has_next=False, listing=listing)


def read_server(url: str, user: str | None) -> Parcel:
    """Return all of one bank, or of `BANK/USER` in a shared one. Else raise LucidError."""
    server = Server(url, "HINDSIGHT_API_KEY", "Bearer")
    base, _, below = f"{server.path}/".partition("/v1/")
    if below.startswith("default/banks/") and below != "default/banks/":
        raise LucidError(f"give only the server's URL, {server.origin}{base}, and `--user BANK`")
    banks = f"{base.rstrip('/')}/v1/default/banks"
    names = [bank["bank_id"] for bank in _all(server, banks, "banks", "bank_id")]
    is_shared = user is not None and user not in names and user.partition("/")[0] in names
    bank = choose_one(names, user.partition("/")[0] if user and is_shared else user, "bank")
    path = f"{banks}/{quote(bank, safe='')}"
    records = [
        *_all(server, f"{path}/memories/list", "items", "id"),
        # Early servers ignore `state`, and list the same memories again.
        *filter(_is_invalid, _all(server, f"{path}/memories/list", "items", "id", "invalidated")),
    ]
    records.reverse()  # the server lists the newest first
    with suppress(NotFoundError):  # early servers have no directives
        records += _all(server, f"{path}/directives", "items", "id")
    items = (incoming(record, printable(bank)) for record in records)
    facts = [item._replace(user=item.user and f"{bank}/{item.user}") for item in items]
    return select_user(Parcel(facts), user if is_shared else None)


def _all(server: Server, path: str, key: str, id_key: str, state: str = "") -> list[Record]:
    """Return the records of every page. Raise LucidError if the list moves while it is read."""
    records: dict[str, Record] = {}
    totals = set()
    while True:
        offset = len(records)
        query = f"limit={PAGE_SIZE}&offset={offset}" + (f"&state={state}" if state else "")
        page, _ = server.ask(f"{path}?{query}")
        listed = server.records(page, key, id_key)
        records |= {record[id_key]: record for record in listed}
        total = total_of(page)
        totals.add(total)
        if total is None and len(records) == offset:
            break  # a list with no total ends when a page brings nothing new
        has_moved = len(totals) > 1 or len(records) != offset + len(listed)
        if total is not None and has_moved:
            raise server.failure("changed while it was read: try again when its agents are idle")
        if total is not None and len(records) >= total:
            break
        if not listed:
            raise server.failure(f"gave only {offset:,} of {total:,} records")
    return list(records.values())
