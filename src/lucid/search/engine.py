"""Find the skills that fit a task, and the facts that fit a query's filters, words and days."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable, Container, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lucid.model import Fact, Harness, LucidError, Skill, Snapshot
from lucid.search import thresholds
from lucid.search.embedder import Embedder, load_embedder
from lucid.search.query import FIELDS, ends_of, searched_text, split_dates, split_filters
from lucid.search.temporal import (
    TimeMention,
    find_period,
    looks_back,
    means_last_session,
    newest_first,
    subject_of,
)
from lucid.search.terms import is_telling, plain, split_humps
from lucid.search.usage import Usage
from lucid.storage.local import Local

if TYPE_CHECKING:
    from lucid.search.ranker import Meaning, Ranker, Ranking
    from lucid.search.vector_cache import Vectors
    from lucid.search.vector_index import VectorIndex
    from lucid.search.word_index import IndexedTexts, Lexicon

VECTORS = "vectors"  # the cache's folder in .lucid/local/

_KEPT_INDEXES = 8  # each harness sees its own facts and skills
_SPARE_TEXTS = 20_000
_TIES_BEYOND_THE_LIMIT = 5
_USAGE_BONUS = 0.002  # at most: enough to break a tie, and no more
_MAX_QUERY_CHARS = 4000


class SkillHit(NamedTuple):
    name: str
    score: float
    skill: Skill
    words: tuple[str, ...]  # those of the query that matched
    fits: bool  # well enough for a prompt to load it unasked


class Indexed(NamedTuple):
    """What an update of the index did."""

    rev: str | None  # the commit that the shared index is at, or None without one
    facts: int
    added: int
    withheld: int = 0  # plain facts that the shared index was not given, as for a credential


class Corpus(NamedTuple):
    """The facts that one search may find."""

    facts: Sequence[Fact]
    labels: Sequence[Fact]  # for each, a fact with the same labels and dates that is quick to get
    ranker: Callable[[], Ranker]


class SearchEngine:
    """Keeps its indexes between calls. Threads may share it."""

    def __init__(self, root: Path, by_meaning: bool = True) -> None:
        """Without `by_meaning`, it matches on words alone and embeds nothing."""
        self.root, self._by_meaning = root, by_meaning
        self._guard = threading.Lock()
        self._rankers: list[tuple[object, Ranker]] = []
        self._lexicon: Lexicon | None = None
        self._embedder: Embedder | None = None
        self._private_vectors: dict[str, Vectors] = {}

    def skills(
        self,
        query: str,
        skills: Sequence[Skill],
        limit: int = 3,
        near_misses: bool = False,
        asked: bool = True,
    ) -> list[SkillHit]:
        """The skills that fit a task, best first. For someone who `asked`, a looser fit will do;
        with `near_misses`, any likeness at all."""
        query = ends_of(query, _MAX_QUERY_CHARS)
        name = query.strip().casefold()
        named = [index for index, skill in enumerate(skills) if skill.name.casefold() == name]
        if not skills or not (named or is_telling(query)):
            return []

        def build() -> Ranker:
            from lucid.search.ranker import Ranker
            from lucid.search.vector_index import SubjectIndex

            summaries = [_summary(skill) for skill in skills]
            texts = [f"{s.name} {summary}" for s, summary in zip(skills, summaries, strict=True)]
            embedder = self.embedder()
            meaning = SubjectIndex(summaries, (), embedder, {}) if embedder else None
            return Ranker([self._indexed(texts)], meaning)

        with self._guard:
            ranker = self._ranker(tuple(skills), build)
            ranking = ranker.rank(query, thresholds.for_skills(False, len(skills)))
            ranking.scores[named] += 1
            ranking.fits[named] = True
            listed = ranking.fits
            if near_misses:
                listed = listed | (ranking.scores > 0)
            elif asked:
                listed = listed | ranker.rank(query, thresholds.for_skills(True, len(skills))).fits
        self._break_ties(ranking, ranking.best(listed, limit + _TIES_BEYOND_THE_LIMIT), skills)
        return [
            SkillHit(
                skills[index].name,
                round(float(ranking.scores[index]), 4),
                skills[index],
                ranking.words(index),
                bool(ranking.fits[index]),
            )
            for index in ranking.best(listed, limit)
        ]

    def _break_ties(self, ranking: Ranking, leading: list[int], skills: Sequence[Skill]) -> None:
        scores = ranking.scores
        if any(scores[a] - scores[b] < _USAGE_BONUS for a, b in pairwise(leading)):
            usage = Usage(self.root).skills(skills[index].name for index in leading)
            for index in leading:
                scores[index] += _USAGE_BONUS * (1 - 1 / (1 + usage[skills[index].name].uses))

    def search(
        self,
        query: str,
        snapshot: Snapshot,
        facts: Sequence[Fact],
        harness: Harness | None,
        today: str,
        limit: int,
        asked: bool = True,
    ) -> list[Fact]:
        """Search `facts`, which are those of the snapshot that the harness, if any, may read."""
        return self.facts(query, facts, today, limit, private_stores(snapshot), asked)

    def facts(
        self,
        query: str,
        facts: Sequence[Fact],
        today: str,
        limit: int = 10,
        private: Container[str] = (),
        asked: bool = True,
    ) -> list[Fact]:
        """Return the facts that fit, best first. Filters alone give the newest first."""

        def build() -> Ranker:
            from lucid.search.ranker import Ranker

            texts = self._indexed([searched_text(fact) for fact in facts])
            return Ranker([texts], self._meaning(facts, private))

        def ranker() -> Ranker:
            # Facts are equal whatever their context, which is searched too.
            return self._ranker((tuple(facts), [fact.context for fact in facts]), build)

        return self._search(query, Corpus(facts, facts, ranker), today, limit, asked)

    def _search(
        self, query: str, corpus: Corpus, today: str, limit: int, asked: bool
    ) -> list[Fact]:
        read = apply_filters if asked else apply_meant_filters
        text, among = read(ends_of(query, _MAX_QUERY_CHARS), corpus.labels, today)
        if not corpus.facts or limit <= 0 or among == []:
            return []
        if not text.strip():
            found = newest_first(among or (), corpus.labels)[:limit]
        else:
            with self._guard:
                search = FactSearch(corpus, among, corpus.ranker(), limit, asked)
                found = search.find(text, today)
        return [corpus.facts[index] for index in found]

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

    def embedder(self) -> Embedder | None:
        """Return the embedder, or None where only words are matched."""
        if self._by_meaning:
            self._embedder = self._embedder or load_embedder(Local(self.root).path(VECTORS))
        return self._embedder

    def _indexed(self, texts: list[str]) -> IndexedTexts:
        from lucid.search.word_index import IndexedTexts, Lexicon

        in_use = len(texts) + sum(len(ranker) for _, ranker in self._rankers)
        if self._lexicon is None or len(self._lexicon.texts) > in_use + _SPARE_TEXTS:
            self._lexicon = Lexicon()
        return IndexedTexts(texts, self._lexicon)

    def _meaning(self, facts: Sequence[Fact], private: Container[str]) -> Meaning | None:
        embedder = self.embedder()
        return self._vectors(embedder, facts, private) if embedder else None

    def _vectors(
        self,
        embedder: Embedder,
        facts: Sequence[Fact],
        private: Container[str],
        at_once: int | None = None,
    ) -> VectorIndex:
        from lucid.search.vector_index import VectorIndex

        hidden = {subject_of(fact) for fact in facts if fact.store in private}
        subjects = list(map(subject_of, facts))
        return VectorIndex(subjects, hidden, embedder, self._private_vectors, at_once)


def private_stores(snapshot: Snapshot) -> set[str]:
    return {name for name, store in snapshot.stores.items() if store.spec.private}


def _summary(skill: Skill) -> str:
    name = re.sub("[-_]", " ", split_humps(skill.name))
    return f"{name}: {skill.description} {', '.join(skill.tags)}".strip()


def apply_filters(query: str, facts: Sequence[Fact], today: str) -> tuple[str, list[int] | None]:
    """Return the query's own words, and the facts that pass its filters; None where it has none."""
    text, period = split_dates(query, today)
    parsed = split_filters(text, FIELDS)
    text, filters = parsed.text, parsed.filters
    if not filters and period is None:
        return text, None
    among = [index for index, fact in enumerate(facts) if period is None or period.holds(fact)]
    for key, values in filters.items():
        among = [index for index in among if plain(getattr(facts[index], key)) in values]
    return text, among


def apply_meant_filters(
    task: str, facts: Sequence[Fact], today: str
) -> tuple[str, list[int] | None]:
    """Apply a task's filters. Those that no fact passes, like `kind:Deployment`, are words."""
    try:
        text, among = apply_filters(task, facts, today)
    except LucidError:
        return task, None
    return (text, among) if among else (task, None)


class FactSearch(NamedTuple):
    corpus: Corpus
    among: list[int] | None
    ranker: Ranker
    limit: int
    asked: bool

    def find(self, text: str, today: str) -> list[int]:
        if mention := find_period(text, today):
            found = self._in_period(text, mention, today)
        else:
            found = self._fitting(text, self.among)
            if means_last_session(text):
                found = self._episodes(newest_first(self._pool(), self.corpus.labels))[:1] + found
        return list(dict.fromkeys(found))[: self.limit]

    def _in_period(self, text: str, mention: TimeMention, today: str) -> list[int]:
        """Return the facts of the days named, then others, as the words may be a subject."""
        facts, holds = self.corpus.labels, mention.period.holds
        dated = newest_first([index for index in self._pool() if holds(facts[index])], facts)
        back = looks_back(mention.rest)
        # "Today" turns up in small talk; a search for any other day, with no subject, is for it.
        wants_day = back or (self.asked and mention.period.first < today)
        if wants_day and not is_telling(mention.rest):
            allowed = set(self._pool())
            quoting = [index for index in self.ranker.holding(mention.phrase) if index in allowed]
            return self._episodes(dated) + quoting + dated
        found = self._fitting(text if self.asked or is_telling(mention.rest) else "", self.among)
        if back:
            return self._fitting(mention.rest, dated) + self._episodes(dated) + found
        return sorted(found, key=lambda index: not holds(facts[index]))

    def _fitting(self, text: str, among: list[int] | None) -> list[int]:
        if not (self.asked or is_telling(text)):
            return []
        ranking = self.ranker.rank(text, thresholds.for_facts(self.asked), among)
        return ranking.best(ranking.fits, self.limit)

    def _pool(self) -> Sequence[int]:
        return range(len(self.corpus.facts)) if self.among is None else self.among

    def _episodes(self, indexes: list[int]) -> list[int]:
        """Return the episodes among them, first those that say what they were about."""
        episodes = (index for index in indexes if self.corpus.labels[index].kind == "episode")
        return sorted(episodes, key=lambda index: not subject_of(self.corpus.facts[index]))
