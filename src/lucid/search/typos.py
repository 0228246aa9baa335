"""Which known words a mistyped one may stand for."""

from collections.abc import Sequence

_SHORTEST = 4
_LONG = 8  # from here on a word may hold two slips
_LONGEST = 40


def near_words(word: str, vocabulary: Sequence[str], unfinished: bool = False) -> list[str]:
    """The closest words within a slip or two; an `unfinished` word may be just their start.

    A word with a digit is a value, and a value that differs is another value.
    """
    if not (word.isalpha() and _SHORTEST <= len(word) <= _LONGEST):
        return []
    from rapidfuzz import process
    from rapidfuzz.distance import OSA, LCSseq

    slips = 1 if len(word) < _LONG else 2
    candidates = process.extract(
        word, vocabulary, scorer=LCSseq.similarity, score_cutoff=len(word) - slips, limit=None
    )
    sizes = range(len(word) - slips, len(word) + slips + 1) if unfinished else [_LONGEST + slips]
    distances = {
        known: min(OSA.distance(word, known[:size]) for size in sizes)
        for known, _, _ in candidates
        if word[0] in known[:2] or word[1] in known[:2] or word[2] == known[2]
    }
    closest = min(slips, min(distances.values(), default=0))
    return [known for known, distance in distances.items() if distance == closest]
