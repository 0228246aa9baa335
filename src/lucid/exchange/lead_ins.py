"""Making a fact stand on its own: away from "Do not:", a bullet would say the opposite."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from lucid.exchange.parcel import Incoming, LeftOut
from lucid.model import Fact
from lucid.storage.formats.context import label_of, qualifies
from lucid.storage.formats.outline import as_topic


def introduction(fact: Fact) -> str:
    """Return the words above a fact in its file that it needs in any other place, or ""."""
    labels = fact.context
    topics = [as_topic(label) for label in labels]
    if not fact.lead_in:
        headings = len(labels)
    elif label_of(fact.topic) in topics[:-1]:
        headings = topics.index(label_of(fact.topic)) + 1
    else:
        headings = 0
    # Most headings only name a subject, and a topic keeps that.
    governing = (name for name in labels[:headings] if qualifies(name) or name[-1] in ":：")
    needed = [*governing, *labels[headings:]]
    return " ".join(label if label[-1] in ":：.!?。" else f"{label}:" for label in needed)


def standalone_text(fact: Fact) -> str:
    """Return the fact's text, led by its introduction."""
    opening = introduction(fact)
    return fact.text if fact.text.startswith(opening) else f"{opening} {fact.text}"


def without_lead_ins(items: Sequence[Incoming], left_out: list[LeftOut]) -> Iterator[Incoming]:
    """Yield all but the lead-ins whose every word the next fact's introduction holds."""
    for item, following in zip_longest(items, items[1:]):
        opening = introduction(following.fact) if following and following.fact.lead_in else ""
        if opening and _is_all_of(opening, item):
            why = "it is a lead-in, which now starts each fact under it"
            left_out.append(LeftOut(item.where, why))
        else:
            yield item


def _is_all_of(opening: str, item: Incoming) -> bool:
    words = re.findall(r"[^\W_]+", item.fact.words)
    return re.findall(r"[^\W_]+", opening)[-len(words) :] == words
