"""What the layouts share of harnesses that load Markdown files themselves."""

from collections.abc import Collection, Iterator

from lucid.model import LucidError, Store
from lucid.prompt.parts import Omission, Prompt, Request

IN_PART = "in part: "  # before the reason, for a fact that a cut leaves some of


def content_of(store: Store) -> str:
    return store.files.get(store.spec.path, b"").decode()


def cut_from(store: Store, start: int, end: int, why: str) -> list[Omission]:
    """Return the facts of a store that lose any character of its file from `start` to `end`."""
    return [
        Omission(fact, why if start <= first and last <= end else IN_PART + why, cut=True)
        for fact, (first, last) in zip(store.facts, _spans(store), strict=False)
        if first < end and last > start
    ]


def _spans(store: Store) -> Iterator[tuple[int, int]]:
    """Yield where each fact starts and ends in the store's file."""
    content = content_of(store)
    if store.spec.format == "markdown":
        from lucid.storage.formats.outline import outline_of

        bom = int(content.startswith("\ufeff"))
        for block, first, last in outline_of(content[bom:]).spans():
            if block.text:
                yield first + bom, last + bom
        return
    last = 0
    for fact in store.facts:
        first = max(last, content.find(fact.text.partition("\n")[0], last))
        last = first + len(fact.text)
        yield first, last


def shown_ids(store: Store, left_out: Collection[Omission]) -> tuple[str, ...]:
    """Return the ids of the store's facts that are not left out."""
    cut = {id(omission.subject) for omission in left_out}
    return tuple(fact.id for fact in store.facts if id(fact) not in cut)


def completed(prompt: Prompt, request: Request, loaded: Collection[Store], agent: str) -> Prompt:
    """Return the prompt with the facts of the stores not `loaded`, and notes on expired ones."""
    names = {store.spec.name for store in loaded}
    left_out, notes = list(prompt.left_out), list(prompt.notes)
    for name, store in request.snapshot.stores.items():
        if name not in names and store.spec.always and not store.problem:
            why = f"{agent} does not load {name} by itself"
            left_out += (Omission(fact, why) for fact in store.facts)
    for store in loaded:
        if lapsed := sum(store.spec.lapsed(fact, request.today) for fact in store.facts):
            expired = f"{lapsed} expired in {store.spec.name}"
            notes.append(f"{agent} still gets {expired}: Review offers to remove them.")
    return prompt._replace(left_out=left_out, notes=notes)


def with_stores_only(prompt: Prompt) -> Prompt:
    """Return the prompt with a note that no project is open, so that much of it is not shown."""
    note = "Not shown: the other instruction files, and skills. Run `lucid` in a project for all."
    return prompt._replace(notes=[*prompt.notes, note])


def readable_stores(request: Request) -> list[Store]:
    """Return the harness's stores, less those that cannot be read."""
    stores = (request.snapshot.stores[name] for name in request.harness.reads)
    return [store for store in stores if not store.problem]


def check_readable(request: Request) -> None:
    """Raise LucidError if a loaded store cannot be read, as its constraints would be missing."""
    for name in request.harness.reads:
        store = request.snapshot.stores[name]
        if store.unreadable and store.spec.always:
            raise LucidError(store.problem)
