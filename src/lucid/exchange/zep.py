"""Reads the facts of a Zep graph, which are its edges, as saved JSON or from its server.

Zep has two APIs: `/api/v4`, of zep-cloud 4, and `/api/v2`, of zep-cloud 3.
"""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import count
from urllib.parse import quote, urlencode

from lucid.exchange.fields import Record, day_of, place_of, printable, value_of
from lucid.exchange.parcel import Incoming, Parcel
from lucid.exchange.selection import choose_one
from lucid.exchange.server import PAGE_SIZE, Server
from lucid.model import Fact, LucidError, today

DOUBT = (
    "Saved records of Zep's come with no total, so Lucid cannot tell whether a page is missing. "
    "To be sure of all, import from its server."
)
_PREFERENCES = ("PREFERS", "LIKES", "DISLIKES")
_LOOPS = "gave the same page twice"


def is_record(record: Record) -> bool:
    return "fact" in record and "text" not in record and bool(_id(record))


def _id(edge: Record) -> object:
    return edge.get("uuid") or edge.get("uuid_")  # the second is the Python SDK's name for it


def incoming(edge: Record, where: str) -> Incoming:
    """Return an edge as a fact. One that will stop being true gets an expiry."""
    where = place_of(where, _id(edge))
    try:
        text = value_of(edge, "fact", str, "")
        labels = value_of(edge, "target_node_labels", list, [])
        created, starts = day_of(edge, "created_at"), day_of(edge, "valid_at")
        ends, expired = day_of(edge, "invalid_at"), day_of(edge, "expired_at")
    except LucidError as error:
        raise LucidError(f"{where}: {error}") from None
    untrue, expires = "", None
    if expired or (ends and ends <= today()):
        untrue = "Zep marks it as no longer true"
    elif starts and _day_before(starts) > today():  # Zep's day, in UTC, may be ahead of ours
        untrue = "Zep marks it as not true yet"
    elif ends:
        expires = _day_before(ends)
    kind = "preference" if "Preference" in labels or edge.get("name") in _PREFERENCES else "fact"
    fact = Fact("", "", text, kind, created=created, updated=created, source="zep", expires=expires)
    user = printable(str(edge.get("user_uuid") or edge.get("graph_uuid") or ""))
    return Incoming(fact, where, user=user, untrue=untrue)


def _day_before(day: str) -> str:
    return (max(date.fromisoformat(day), date(1, 1, 2)) - timedelta(days=1)).isoformat()


def read_server(url: str, user: str | None) -> Parcel:
    """Return all the facts of one user. Raise LucidError if they cannot all be read."""
    server = Server(url, "ZEP_API_KEY", "Api-Key")
    if server.path.endswith("/v2"):
        name = choose_one(_v2_users(server), user, "user")
        edges = list(_v2_edges(server, name))
    else:
        base = server.path or "/api/v4"
        graphs: dict[str, str] = {}

        def names() -> Iterator[str]:
            for each in _v4_list(server, f"{base}/users/list"):
                is_by_uuid = user == each["uuid"] or not each.get("user_id")
                name = str(each["uuid" if is_by_uuid else "user_id"])
                graphs[name] = str(each.get("graph_uuid") or each["uuid"])
                yield name

        name = choose_one(names(), user, "user")
        edges = list(_v4_list(server, f"{base}/graphs/{quote(graphs[name], safe='')}/edges/list"))
    edges.sort(key=lambda edge: str(edge.get("created_at")))
    return Parcel([incoming(edge, printable(name)) for edge in edges])


def _v4_list(server: Server, path: str) -> Iterator[Record]:
    query, cursors = {"page_size": str(PAGE_SIZE)}, set()
    while True:
        page, _ = server.ask(f"{path}?{urlencode(query)}", {})
        is_page = type(page) is dict and page.keys() <= {"items", "next_cursor", "total_size"}
        if not is_page or page.get("items") is not None:  # an empty page may have no list
            yield from server.records(page, "items", "uuid")
        cursor = str(page.get("next_cursor") or "")
        if not cursor:
            return
        if cursor in cursors:
            raise server.failure(_LOOPS)
        cursors.add(cursor)
        query["cursor"] = cursor


def _v2_users(server: Server) -> Iterator[str]:
    seen: set[str] = set()
    for number in count(1):
        query = f"pageNumber={number}&pageSize={PAGE_SIZE}"
        page, _ = server.ask(f"{server.path}/users-ordered?{query}")
        if type(page) is dict and not page.get("users"):
            return
        users = server.records(page, "users", "user_id")
        new = [user["user_id"] for user in users if user["user_id"] not in seen]
        if not new:
            return
        seen.update(new)
        yield from new


def _v2_edges(server: Server, user: str) -> Iterator[Record]:
    """Yield every edge. A header names the next page; before there was one, the last edge did."""
    path = f"{server.path}/graph/edge/user/{quote(user, safe='')}"
    position: Record = {}
    positions = []
    while position not in positions:
        positions.append(position)
        listed, headers = server.ask(path, {"limit": PAGE_SIZE, **position})
        edges = server.records({"edges": [] if listed is None else listed}, "edges", "uuid")
        yield from edges
        if cursor := headers.get("zep-next-cursor"):
            position = {"cursor": cursor}
        elif edges and "cursor" not in position:
            position = {"uuid_cursor": edges[-1]["uuid"]}
        else:
            return
    raise server.failure(_LOOPS)
