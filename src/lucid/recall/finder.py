"""Finds the skills and the facts that fit a query. Importing it is cheap."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable, Collection, Container, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lucid.model import Fact, Skill
from lucid.recall.embedder import Embedder, load_embedder
from lucid.recall.periods import Mention, find_period
from lucid.recall.query import FIELDS, split_dates, split_filters
from lucid.recall.terms import is_telling, plain, split_humps
from lucid.recall.usage import Usage
from lucid.storage.local import Local

if TYPE_CHECKING:
    from lucid.recall.ranking import Ranker
    from lucid.recall.vectors import Vectors
    from lucid.recall.word_index import Lexicon

VECTORS = "vectors"  # the cache's folder in .lucid/local/

_KEPT_INDEXES = 8  # each harness sees its own facts and skills
_SPARE_TEXTS = 20_000
_TIES_BEYOND_THE_LIMIT = 5
_USAGE_BONUS = 0.002  # at most: enough to break a tie, and no more
_LOOKS_BACK = re.compile(
    r"^\W*$|\b(?:what|which|who|where|how)\b.{0,60}\b(?:did|was|were|happened|have (?:i|we))\b"
    r"|\b(?:recap|summar\w+|episodes?|sessions?|conversations?|worked|working|discussed)\b"
    r"|\b(?:notes?|facts?|memories) (?:from|of|since|saved|added)\b"
)


class SkillHit(NamedTuple):
    name: str
    score: float
    skill: Skill
    words: tuple[str, ...]  # those of the query that matched
    fits: bool


class Finder:
    """Keeps its indexes between calls. Threads may share it."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._guard = threading.Lock()
        self._rankers: list[tuple[object, Ranker]] = []
        self._lexicon: Lexicon | None = None
        self._embedder: Embedder | None = None
        self._private_vectors: dict[str, Vectors] = {}

    def skills(
        self, query: str, skills: Sequence[Skill], limit: int = 3, near_misses: bool = False
    ) -> list[SkillHit]:
        """The skills that fit a task, best first; with `near_misses`, then the best that do not."""
        named = [i for i, skill in enumerate(skills) if plain(skill.name) == plain(query.strip())]
        if not skills or not (named or is_telling(query)):
            return []

        def build() -> Ranker:
            summaries = [_summary(skill) for skill in skills]
            texts = [f"{s.name} {summary}" for s, summary in zip(skills, summaries, strict=True)]
            return self._build(texts, summaries)

        with self._guard:
            ranking = self._ranker(tuple(skills), build).rank(query, wary=True)
        ranking.scores[named] += 1
        ranking.fits[named] = True
        leading = ranking.best(ranking.fits, limit + _TIES_BEYOND_THE_LIMIT)
        if any(ranking.scores[a] - ranking.scores[b] < _USAGE_BONUS for a, b in pairwise(leading)):
            usage = Usage(self._root).skills(skills[index].name for index in leading)
            for index in leading:
                ranking.scores[index] += _USAGE_BONUS * (
                    1 - 1 / (1 + usage[skills[index].name].uses)
                )
        best = ranking.best(ranking.fits, limit)
        if near_misses:
            best += ranking.best(~ranking.fits & (ranking.scores > 0), limit - len(best))
        return [
            SkillHit(
                skills[index].name,
                round(float(ranking.scores[index]), 4),
                skills[index],
                ranking.words(index),
                bool(ranking.fits[index]),
            )
            for index in best
        ]

    def facts(
        self,
        query: str,
        facts: Sequence[Fact],
        today: str,
        limit: int = 10,
        private: Container[str] = (),
    ) -> list[Fact]:
        """The facts that fit, best first. Filters alone give the newest first."""
        text, among = _apply_filters(query, facts, today)
        if not facts or limit <= 0 or among == []:
            return []
        if not text.strip():
            return [facts[index] for index in _newest_first(among or (), facts)[:limit]]

        def build() -> Ranker:
            hidden = {fact.text for fact in facts if fact.store in private}
            texts = [f"{fact.text}\n{fact.topic}" for fact in facts]
            return self._build(texts, [fact.text for fact in facts], hidden)

        with self._guard:
            ranker = self._ranker(tuple(facts), build)
            if mention := find_period(text, today):
                found = _search_period(text, mention, today, facts, among, ranker, limit)
            else:
                found = _search(text, among, ranker, limit)
        return [facts[index] for index in found]

    def _ranker(self, items: object, build: Callable[[], Ranker]) -> Ranker:
        for known, ranker in self._rankers:
            if known is items or known == items:
                return ranker
        self._rankers.insert(0, (items, build()))
        held = 0
        for count, (_, ranker) in enumerate(self._rankers[1:], 1):
            if count >= _KEPT_INDEXES or (held := held + len(ranker)) > _SPARE_TEXTS:
                del self._rankers[count:]
                break
        return self._rankers[0][1]

    def _build(self, texts: list[str], meant: list[str], private: Collection[str] = ()) -> Ranker:
        from lucid.recall.meaning_index import MeaningIndex
        from lucid.recall.ranking import Ranker
        from lucid.recall.word_index import Lexicon

        in_use = len(texts) + sum(len(ranker) for _, ranker in self._rankers)
        if self._lexicon is None or len(self._lexicon.texts) > in_use + _SPARE_TEXTS:
            self._lexicon = Lexicon()
        self._embedder = self._embedder or load_embedder(Local(self._root).path(VECTORS))
        if self._embedder is None:
            return Ranker(texts, self._lexicon, None)
        meaning = MeaningIndex(meant, private, self._embedder, self._private_vectors)
        return Ranker(texts, self._lexicon, meaning)


def _summary(skill: Skill) -> str:
    name = re.sub("[-_]", " ", split_humps(skill.name))
    return f"{name}: {skill.description} {', '.join(skill.tags)}".strip()


def _apply_filters(query: str, facts: Sequence[Fact], today: str) -> tuple[str, list[int] | None]:
    """The query's own words, and the facts that pass its filters; None where it has none."""
    text, period = split_dates(query, today)
    text, filters = split_filters(text, FIELDS)
    if not filters and period is None:
        return text, None
    among = [index for index, fact in enumerate(facts) if period is None or period.holds(fact)]
    for key, values in filters.items():
        among = [index for index in among if plain(getattr(facts[index], key)) in values]
    return text, among


def _newest_first(indexes: Collection[int], facts: Sequence[Fact]) -> list[int]:
    return sorted(indexes, key=lambda i: (facts[i].updated or facts[i].created or "", i))[::-1]


def _search(text: str, among: list[int] | None, ranker: Ranker, limit: int) -> list[int]:
    ranking = ranker.rank(text, among)
    return ranking.best(ranking.fits, limit)


def _search_period(
    text: str,
    mention: Mention,
    today: str,
    facts: Sequence[Fact],
    among: list[int] | None,
    ranker: Ranker,
    limit: int,
) -> list[int]:
    """Facts of the days named come first. The others stay, as the words may just be a subject."""
    pool = range(len(facts)) if among is None else among
    dated = _newest_first([index for index in pool if mention.period.holds(facts[index])], facts)
    episodes = [index for index in dated if facts[index].kind == "episode"]
    looks_back = _LOOKS_BACK.search(mention.rest)
    # "Today" turns up in small talk; any other day, with no subject, asks for that day.
    if (looks_back or mention.period.first < today) and not is_telling(mention.rest):
        allowed = set(pool)
        quoting = [index for index in ranker.holding(mention.phrase) if index in allowed]
        found = episodes + quoting + dated
    else:
        found = _search(text, among, ranker, limit)
        if looks_back:
            found = (_search(mention.rest, dated, ranker, limit) or episodes) + found
        else:
            found.sort(key=lambda index: not mention.period.holds(facts[index]))
    return list(dict.fromkeys(found))[:limit]
