"""Tells what one change of the brain dropped, by putting each fact that went to the judge."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from lucid.git.commits import Commit
from lucid.model import Fact, LucidError, Snapshot
from lucid.review.dream_cache import code_version
from lucid.services.deletions import gone_facts
from lucid.text.clauses import Span
from lucid.text.passages import Passage, related
from lucid.text.tokens import stems
from lucid.workspace.loader import Workspace

if TYPE_CHECKING:
    from lucid.search.embedder import Embedder

_MOST_WRITTEN = 40  # new facts, past which only the nearest are compared
_MOST_GONE = 300  # facts of one change that are judged


class ChangeJudge:
    """Tells what a change dropped. Its verdict on a commit is kept, since that never changes."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._verdicts: dict[str, dict[str, list[Any]]] = {}
        match workspace.local.cached("lost-commits"):
            case [version, dict(verdicts)] if version == code_version():
                self._verdicts = verdicts
        self._saved = len(self._verdicts)

    def save(self) -> None:
        if len(self._verdicts) > self._saved:
            self._workspace.local.cache("lost-commits", [code_version(), self._verdicts])

    def of_commit(self, commit: Commit) -> dict[str, list[Passage]]:
        """Return the passages that a commit dropped, by the id that their fact had before it."""
        if commit.rev not in self._verdicts:
            self._verdicts[commit.rev] = {}
            with suppress(LucidError):  # An old commit that cannot be read tells nothing.
                self._keep(commit.rev, *self._workspace.around(commit), commit.date)
        return self._kept(commit.rev)

    def of_versions(
        self, key: str, before: Snapshot, after: Snapshot, date: str
    ) -> dict[str, list[Passage]]:
        """Return what a change that is no commit dropped. It is judged once for each `key`."""
        if key not in self._verdicts:
            self._keep(key, before, after, date)
        return self._kept(key)

    def _keep(self, key: str, before: Snapshot, after: Snapshot, date: str) -> None:
        dropped = self.of_change(before, after, date[:10])
        self._verdicts[key] = {name: with_remnants_in(None, dropped[name]) for name in dropped}

    def _kept(self, key: str) -> dict[str, list[Passage]]:
        return {name: list(map(passage_from, rows)) for name, rows in self._verdicts[key].items()}

    def of_change(
        self, before: Snapshot, after: Snapshot, day: str, only: Collection[Fact] | None = None
    ) -> dict[str, list[Passage]]:
        """Return what `after` dropped of each fact of `before`, or of `only` some, by id."""
        gone = [fact for fact in gone_facts(before, after) if only is None or fact in only]
        gone.sort(key=lambda fact: not fact.protected)
        found = {
            fact.id: self.passages(fact, before, after, day)
            for fact in gone[:_MOST_GONE]
            if fact.role not in ("generated", "pointer", "lead-in")
            and fact.kind != "episode"
            and not before.stores[fact.store].spec.lapsed(fact, day)
        }
        return {key: passages for key, passages in found.items() if passages}

    def passages(
        self, old: Fact, before: Snapshot, after: Snapshot, day: str, also: Sequence[str] = ()
    ) -> list[Passage]:
        """Return what `after`, and the texts `also`, do not say of a fact of `before`."""
        from lucid.judge.losses import Texts, lost_passages

        known = {fact.text for fact in before.facts}
        written = [fact.text for fact in after.facts if fact.text not in known]
        # A heading, a table or a code block may say it too.
        store = after.stores[old.store]
        texts = {fact.text for fact in store.facts}
        lines = (line for data in store.files.values() for line in _lines(data))
        others = [fact.statement for fact in after.facts if fact.text in known]
        others += (line for line in lines if line.startswith(("#", "|")) and line not in texts)
        others += (f.statement for f in after.facts if f.context and f.text not in known)
        near = related(old.text, [*others, *also])
        placed = _in_place_of(old, before.stores[old.store].facts, store.facts)
        if len(written) > _MOST_WRITTEN:
            placed = placed[:_MOST_WRITTEN]
            written = list(dict.fromkeys((*related(old.text, written), *placed)))
        return lost_passages(old, Texts(written, placed, near), self._likeness, day)

    @cached_property
    def _embedder(self) -> "Embedder | None":
        from lucid.search.embedder import load_embedder

        return load_embedder(None)

    @cached_property
    def _vector(self) -> Any:
        assert self._embedder is not None
        embed = self._embedder.embed
        return lru_cache(maxsize=None)(lambda text: embed([text], cache=False)[0])

    def _likeness(self, text: str, others: Sequence[str]) -> float:
        # The model knows only English, and takes any two texts in another script for alike.
        readable = [other for other in others if _is_latin(other)] if _is_latin(text) else []
        if not readable or self._embedder is None:
            return 0
        if len(readable) > 20:
            words = set(stems(text))
            readable = sorted(readable, key=lambda other: -len(words.intersection(stems(other))))
        return max(float(self._vector(text) @ self._vector(other)) for other in readable[:20])


def with_remnants_in(fact: Fact | None, passages: Sequence[Passage]) -> list[Passage]:
    """Drop the remnants that stand in other facts, which may be private or hold a credential."""
    text = fact.text if fact else ""
    return [each if each.remnant in text else each._replace(remnant="") for each in passages]


def _in_place_of(old: Fact, before: Sequence[Fact], after: Sequence[Fact]) -> list[str]:
    """Return the new texts that stand between the same two unchanged facts as `old` did."""
    kept = {fact.text for fact in before} & {fact.text for fact in after}
    earlier = [fact.text for fact in before[: before.index(old)] if fact.text in kept]
    texts = [fact.text for fact in after]
    start = texts.index(earlier[-1]) + 1 if earlier else 0
    return list(takewhile(lambda text: text not in kept, texts[start:]))


def _lines(data: bytes) -> list[str]:
    return data.decode(errors="replace").splitlines()


def _is_latin(text: str) -> bool:
    return 10 * len(re.findall(r"[^\x00-\u024f\u2000-\u27ff]", text)) < len(text)


def passage_from(row: Sequence[Any]) -> Passage:
    """Return the passage that was kept as JSON."""
    span, terms, *rest = row
    return Passage(Span(*span), tuple(terms), *rest)
