"""A query for facts: its filters, then its words, then the days that it speaks of."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from lucid.model import Fact, LucidError
from lucid.search import thresholds
from lucid.search.periods import Mention, find_period
from lucid.search.query import FIELDS, split_dates, split_filters
from lucid.search.temporal import looks_back, means_last_session, newest_first, subject_of
from lucid.search.terms import is_telling, plain

if TYPE_CHECKING:
    from lucid.search.ranking import Ranker


def apply_filters(query: str, facts: Sequence[Fact], today: str) -> tuple[str, list[int] | None]:
    """The query's own words, and the facts that pass its filters; None where it has none."""
    text, period = split_dates(query, today)
    text, filters = split_filters(text, FIELDS)
    if not filters and period is None:
        return text, None
    among = [index for index, fact in enumerate(facts) if period is None or period.holds(fact)]
    for key, values in filters.items():
        among = [index for index in among if plain(getattr(facts[index], key)) in values]
    return text, among


def apply_meant_filters(
    task: str, facts: Sequence[Fact], today: str
) -> tuple[str, list[int] | None]:
    """A task may hold `kind:Deployment` by chance. Filters that no fact passes are just words."""
    try:
        text, among = apply_filters(task, facts, today)
    except LucidError:
        return task, None
    return (text, among) if among else (task, None)


class FactSearch(NamedTuple):
    facts: Sequence[Fact]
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
                found = self._episodes(newest_first(self._pool(), self.facts))[:1] + found
        return list(dict.fromkeys(found))[: self.limit]

    def _in_period(self, text: str, mention: Mention, today: str) -> list[int]:
        """Facts of the days named come first. The others stay, as the words may be a subject."""
        facts, holds = self.facts, mention.period.holds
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
        return range(len(self.facts)) if self.among is None else self.among

    def _episodes(self, indexes: list[int]) -> list[int]:
        """Those that say what they were about come first."""
        episodes = (index for index in indexes if self.facts[index].kind == "episode")
        return sorted(episodes, key=lambda index: not subject_of(self.facts[index]))
