"""Two limits on what an agent sends: its size, and the private facts that it may repeat."""

from collections.abc import Iterable

from lucid.context.redaction import was_served
from lucid.model import MAX_REQUEST_BYTES, Harness, LucidError
from lucid.workspace.loader import Workspace

TOO_LARGE = f"the request is over the limit of {MAX_REQUEST_BYTES >> 20} MB"


def check_size(*texts: str) -> None:
    """Raise LucidError unless these are all text, and together within the limit of a request."""
    for text in texts:
        if not isinstance(text, str):
            raise LucidError(f"text is needed here, not a {type(text).__name__}")
    if sum(len(text.encode("utf-8", "replace")) for text in texts) > MAX_REQUEST_BYTES:
        raise LucidError(TOO_LARGE)


def private_source(workspace: Workspace, harness: Harness, shown: Iterable[str]) -> str:
    """Return a private store whose facts the harness may have seen: that with the fewest readers.

    `shown` are those that it is known to have seen. A hook, another server or `lucid prompt` may
    have shown others, so it is enough that it could have. That holds even if the facts have been
    removed since, or this process has no key.
    """
    settings, seen = workspace.settings, set(shown)
    for name in harness.reads:
        if settings.stores[name].private:
            store = workspace.load().stores[name]
            if (store.facts and not store.problem) or was_served(workspace.local, name):
                seen.add(name)
    harnesses = settings.harnesses.values()
    readers = {name: sum(name in other.reads for other in harnesses) for name in seen}
    return min(sorted(seen), key=readers.__getitem__, default="")
