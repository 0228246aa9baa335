"""Takes one person's memories from a source, and checks that no page of them is missing."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from lucid.exchange.fields import printable
from lucid.exchange.parcel import LeftOut, Page, Parcel
from lucid.model import LucidError

_DEFAULT_RESULTS = 20  # what mem0's `get_all()` returns unless it is asked for more
_USERS_NAMED = 10


def choose_one(names: Iterable[str], wanted: str | None, noun: str) -> str:
    """Return the `wanted` name of a server's, or its only one. Else raise LucidError with a list.

    `names` is read no further than it must be, since a server may have a great many.
    """
    seen: list[str] = []
    for name in names:
        if name == wanted:
            return name
        seen.append(name)
        if wanted is None and len(seen) > _USERS_NAMED:
            break
    if wanted is None and len(seen) == 1:
        return seen[0]
    listed = ", ".join(printable(name)[:100] for name in seen[:_USERS_NAMED])
    listed += " and more" if len(seen) > _USERS_NAMED else ""
    if not seen:
        raise LucidError(f"the server has no {noun}s")
    if wanted is None:
        raise LucidError(f"the server has several {noun}s: {listed}. Choose one with `--user`")
    raise LucidError(f"the server has no {noun} {wanted[:60]!r}; it has {listed}")


def select_user(parcel: Parcel, user: str | None) -> Parcel:
    """Return the parcel with only the memories of `user`, or of the one person that it is about.

    Raise LucidError if it is about several people and none is named, or if pages are missing.
    """
    users = Counter(item.user for item in parcel.facts if item.user)
    listed = ", ".join(f"{name[:60]} ({n:,})" for name, n in users.most_common(_USERS_NAMED))
    if user is None and len(users) > 1:
        raise LucidError(
            f"the source holds the memories of {len(users):,} people, such as {listed}: "
            "choose one with `--user`"
        )
    if user is not None and user not in users:
        raise LucidError(f"the source has no user {user[:60]!r}; it has {listed or 'none'}")
    # The pages of one query give one total, and other people's queries need not be whole.
    totals = {page.total for page in parcel.pages if user is None or user in page.users}
    pages = [page for page in parcel.pages if page.total in totals]
    if user is not None and totals == {None}:
        pages = [page for page in pages if user in page.users or not page.users]
    _check_complete([page for page in pages if not page.listing])
    for listing in sorted({page.listing for page in parcel.pages} - {""}):
        _check_one_list([page for page in parcel.pages if page.listing == listing])
    notes = parcel.notes or _doubts(pages)
    selected = replace(parcel, facts=[], left_out=[*parcel.left_out], notes=notes)
    for item in parcel.facts:
        if user is None or item.user == user:
            selected.facts.append(item)
        else:
            selected.left_out.append(LeftOut(item.where, f"its user is not {user}"))
    return selected


def _check_complete(pages: list[Page]) -> None:
    total = max((page.total or 0 for page in pages), default=0)
    held = len({record for page in pages for record in page.records})
    linked = [page for page in pages if page.has_next or page.has_previous]
    lacks_an_end = linked and (
        all(page.has_next for page in pages) or all(page.has_previous for page in pages)
    )
    if held < total or lacks_an_end:
        size = f"{held:,} of {total:,} memories" if held < total else "a page of a longer list"
        raise LucidError(
            f"{pages[0].where}: the source holds only {size}. "
            "Save every page, in one file or in one folder, and import that"
        )


def _check_one_list(pages: list[Page]) -> None:
    """Raise LucidError unless the pages are all of one list. They do not name their bank."""
    totals = {page.total for page in pages}
    held = {record for page in pages for record in page.records}
    if len(totals) > 1 or len(held) > (pages[0].total or 0):
        raise LucidError(
            f"{pages[0].where}: the pages are of several banks, or of one that changed between "
            "them. Save all the pages of one bank, and import those"
        )
    _check_complete(pages)


def _doubts(pages: list[Page]) -> list[str]:
    if len(pages) == 1 and pages[0].total is None and len(pages[0].records) == _DEFAULT_RESULTS:
        return [
            f"The source holds exactly {_DEFAULT_RESULTS} memories, which is where mem0's "
            "get_all() stops by default. To get any others, export again with a larger top_k."
        ]
    return []
