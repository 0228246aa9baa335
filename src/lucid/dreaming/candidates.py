"""Which pairs of facts are worth judging: each one's nearest few, by words and by meaning."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from lucid.dreaming.evidence import Embed, Progress
from lucid.text import lexicon
from lucid.text.pair import Closeness, Pair, rarity
from lucid.text.reading import Reading
from lucid.text.terms import groups_of

Vectors = NDArray[np.float32]

_COMMONEST = 40  # a key that more facts hold than this leads to none of them
_BY_WORDS = 4
_BY_MEANING = 2
_LEAST_WEIGHT = 0.4
_LEAST_COSINE = 0.3
_CROWD = 300  # from this many facts on, nearest neighbours are mostly chance
_NEIGHBOURS = 4  # that show how close is close for a fact
_BLOCK = 1000
_MOST_CLAUSES = 12


def candidates(
    readings: Sequence[Reading],
    embed: Embed | None,
    progress: Progress,
    gone: Sequence[Reading] = (),
) -> list[tuple[int, int, Pair]]:
    """Pairs of indexes, the lower first, each with what is known of the two.

    The words of facts that are `gone` still count as common, so tidying brings up no new pairs.
    """
    counts = Counter(root for reading in (*readings, *gone) for root in reading.whole.roots)
    near = set(_by_words(readings))
    closeness: dict[tuple[int, int], Closeness] = {}
    # The model knows only English: to it, any two texts in another language look alike.
    english = [at for at, reading in enumerate(readings) if reading.english] if embed else []
    if embed and len(english) > 1:
        closeness = _closeness({at: readings[at] for at in english}, near, embed, progress)
    return [
        (i, j, Pair(readings[i], readings[j], counts, closeness.get((i, j))))
        for i, j in sorted({*near, *closeness})
    ]


def _closeness(
    readings: dict[int, Reading], by_words: set[tuple[int, int]], embed: Embed, progress: Progress
) -> dict[tuple[int, int], Closeness]:
    """The cosines of these facts' pairs: those near by words, and those near by meaning."""
    indexes, row = list(readings), {at: n for n, at in enumerate(readings)}
    texts = [reading.text for reading in readings.values()]
    vectors = _embedded(texts, embed, progress, "reading for meaning")
    nearest, usual = _by_meaning(vectors, progress)
    pairs = {(indexes[i], indexes[j]) for i, j in nearest}
    pairs |= {(i, j) for i, j in by_words if i in row and j in row}
    cosines = {(i, j): float(vectors[row[i]] @ vectors[row[j]]) for i, j in pairs}
    close = {at for pair, cosine in cosines.items() if cosine > 0.2 for at in pair}
    clauses = _clause_vectors({at: readings[at] for at in sorted(close)}, embed, progress)
    found = {}
    for (i, j), whole in cosines.items():
        clause = within = whole
        if i in clauses or j in clauses:
            mine, theirs = (clauses.get(at, vectors[row[at]][None]) for at in (i, j))
            clause = (mine @ theirs.T).max()
            within = max((mine @ vectors[row[j]]).max(), (theirs @ vectors[row[i]]).max())
        around = (usual[row[i]] + usual[row[j]]) / 2
        found[i, j] = Closeness(*(round(float(x), 3) for x in (whole, clause, within, around)))
    return found


def _keys(reading: Reading) -> dict[Hashable, float]:
    """What to find a fact by. In a large brain its words may all be common, but not their mix."""
    keys: dict[Hashable, float] = dict.fromkeys(reading.whole.pairs, 0.3)
    keys.update(reading.whole.roots.items())
    keys[reading.whole.keys] = 3
    for table in (lexicon.OPPOSITES, lexicon.RIVALS):  # "vegan" and "vegetarian" share no word
        groups = groups_of(table)
        keys.update(
            (groups[key] | {key}, 0.5) for key in sorted(reading.whole.keys) if key in groups
        )
    for clause in reading.clauses:
        if clause.values:
            frame = frozenset(term.root for term in clause.content if not term.is_value)
            keys[frame.union(reading.label.roots)] = 1.5
    return keys


def _by_words(readings: Sequence[Reading]) -> Iterator[tuple[int, int]]:
    holders: dict[Hashable, list[int]] = defaultdict(list)
    weights: dict[Hashable, float] = {}
    for at, reading in enumerate(readings):
        keys = _keys(reading)
        weights.update(keys)
        for key in keys:
            holders[key].append(at)
    by_size: dict[int, list[Hashable]] = defaultdict(list)
    for key, facts in holders.items():
        if 1 < len(facts) <= _COMMONEST:
            by_size[len(facts)].append(key)
    if not by_size:
        return
    codes, shares = [], []
    for size, same_size in by_size.items():
        table = np.array([holders[key] for key in same_size])
        one, other = np.triu_indices(size, 1)
        codes.append((table[:, one] * len(readings) + table[:, other]).ravel())
        shares.append(np.repeat([weights[key] * rarity(size) for key in same_size], len(one)))
    pairs, which = np.unique(np.concatenate(codes), return_inverse=True)
    shared = np.bincount(which, np.concatenate(shares)).round(6)
    enough = shared >= _LEAST_WEIGHT * (3 if len(readings) > _CROWD else 1)
    (low, high), shared = np.divmod(pairs[enough], len(readings)), shared[enough]
    # Both ways round, sorted by fact and then by weight, so that each keeps its best few.
    fact, neighbour = np.concatenate([low, high]), np.concatenate([high, low])
    order = np.lexsort((neighbour, -np.tile(shared, 2), fact))
    fact, neighbour = fact[order], neighbour[order]
    best = np.arange(len(fact)) - np.searchsorted(fact, fact) < _BY_WORDS
    for i, j in zip(fact[best].tolist(), neighbour[best].tolist(), strict=True):
        yield min(i, j), max(i, j)


def _by_meaning(vectors: Vectors, progress: Progress) -> tuple[set[tuple[int, int]], Vectors]:
    """The nearest pairs, and for each fact the mean cosine of its next few neighbours."""
    pairs: set[tuple[int, int]] = set()
    usual = np.zeros(len(vectors), np.float32)
    least = _LEAST_COSINE + 0.5 * (len(vectors) > _CROWD)
    for start in range(0, len(vectors), _BLOCK):
        progress("finding neighbours", start / len(vectors))
        cosines = vectors[start : start + _BLOCK] @ vectors.T
        rows = np.arange(len(cosines))
        cosines[rows, rows + start] = -1
        for rank in range(_NEIGHBOURS + 1):
            nearest = cosines.argmax(axis=1)
            cosine = cosines[rows, nearest]
            cosines[rows, nearest] = -1
            if rank:  # a brain too small to have such neighbours counts as having far ones
                usual[start : start + _BLOCK] += np.maximum(cosine, 0.2) / _NEIGHBOURS
            if rank < _BY_MEANING:
                near = cosine >= least
                found = zip((rows[near] + start).tolist(), nearest[near].tolist(), strict=True)
                pairs |= {(min(pair), max(pair)) for pair in found}
    return pairs, usual


def _clause_vectors(
    readings: dict[int, Reading], embed: Embed, progress: Progress
) -> dict[int, Vectors]:
    """A row for each clause of the facts that have several, under its label."""
    texts = {
        at: [
            reading.label.span.of(reading.text) + clause.span.of(reading.text)
            for clause in reading.clauses[:_MOST_CLAUSES]
        ]
        for at, reading in readings.items()
        if len(reading.clauses) > 1
    }
    if not texts:
        return {}
    flat = [text for clauses in texts.values() for text in clauses]
    vectors = _embedded(flat, embed, progress, "reading clauses")
    ends = np.cumsum([len(clauses) for clauses in texts.values()])
    return dict(zip(texts, np.split(vectors, ends[:-1]), strict=True))


def _embedded(texts: Sequence[str], embed: Embed, progress: Progress, stage: str) -> Vectors:
    blocks = []
    for start in range(0, len(texts), _BLOCK // 2):
        progress(stage, start / len(texts))
        blocks.append(embed(texts[start : start + _BLOCK // 2]))
    return np.concatenate(blocks)
