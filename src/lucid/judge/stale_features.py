"""The numbers by which a fact is judged stale: its cues, dates, shape, headings and neighbours."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from lucid.judge.stale_cues import Cue, find_cues
from lucid.judge.trees import Floats
from lucid.model import Fact
from lucid.text.clauses import Span, label_of
from lucid.text.dates import find_dates
from lucid.text.templates import is_placeholder

_LONGEST_READ = 1200  # characters; a document shows what it is by then
_SERIES = 3  # dated facts of one pattern that show a job at work

# Families of cues. The last three of PASSING, and "aside", come from dates.
PASSING = (
    *("moment", "waiting", "progress", "process", "finished", "outcome", "todo", "state"),
    *("reading", "talk", "debris", "passed", "timestamp", "dated"),
)
LASTING = ("rule", "habit", "condition", "person", "aside")
STRONG = frozenset(("moment", "waiting", "progress", "process", "passed", "timestamp"))

# What is left after a label where nothing is said: bullets, a heading, line numbers or a slot.
_NOTHING = r"[-\s_.…*§]*+|#{1,6} \w++(?: \w++)?|(?:\d++\|\W*+)++|\{\{ ?\w++ ?\}\}"

# Each feature, with the only way in which it may move the probability: up, down or either.
FEATURES = {
    **dict.fromkeys(PASSING, 1),
    **dict.fromkeys(LASTING, -1),
    **dict.fromkeys(("strong_cues", "passing_families", "passing_density", "early_cue"), 1),
    **dict.fromkeys(("lasting_density", "code_share"), -1),
    **dict.fromkeys(("digit_share", "series", "says_nothing"), 1),
    **dict.fromkeys(("title_work", "title_passing", "title_date", "label_work"), 1),
    "title_lasting": -1,
    "section_passing": 1,
    "section_lasting": -1,
    **dict.fromkeys(("length", "has_label", "has_title", "instructions"), 0),
}


class Reading(NamedTuple):
    """What one text shows, apart from where it stands."""

    cues: list[Cue]
    features: dict[str, float]


def read(text: str, today: date) -> Reading:
    """Return the text's cues and its own features."""
    length = math.log1p(len(text.encode("utf-8", "replace")))
    text = text[:_LONGEST_READ]
    cues = _asserted(text, find_cues(text))
    cues += _date_cues(text, cues, today)
    counts = Counter(cue.family for cue in cues)
    passing = [cue for cue in cues if cue.family in PASSING]
    label = label_of(text)
    # One cue is most of a short note, and little of a document.
    size = math.sqrt(1 + len(text.encode("utf-8", "replace")) / 80)
    features: dict[str, float] = {family: count / size for family, count in counts.items()}
    features.update(
        strong_cues=sum(cue.family in STRONG for cue in passing) / size,
        passing_families=len({cue.family for cue in passing}) / size,
        passing_density=len(passing) / size**2,
        early_cue=any(cue.span.start < len(label) + 30 for cue in passing),
        lasting_density=sum(counts.get(family, 0) for family in LASTING) / size**2,
        code_share=(text.count("`") + text.count("/")) / size**2,
        digit_share=len(re.findall(r"\d+", text)) / size**2,
        says_nothing=bool(re.fullmatch(_NOTHING, text[len(label) :])) or is_placeholder(text),
        label_work=any(c.family == "work_title" and c.span.end <= len(label) for c in cues),
        length=length,
        has_label=bool(label),
    )
    return Reading(cues, features)


def _asserted(text: str, cues: Sequence[Cue]) -> list[Cue]:
    """Return the cues less those that only describe a case, as in "if it is still running"."""
    kept = []
    case_ends = 0
    for cue in cues:
        if cue.family in ("condition", "habit"):
            stop = re.compile(r"[,.;:，。；：、\n]|$").search(text, cue.span.end)
            case_ends = stop.start() if stop else 0
        line = text[text.rfind("\n", 0, cue.span.start) + 1 : cue.span.start]
        if cue.family == "moment" and (line.lstrip().startswith("|") or line.endswith("/")):
            continue  # A table of terms or a command only mentions "today".
        if cue.family not in PASSING or cue.span.start >= case_ends:
            kept.append(cue)
    return kept


def _date_cues(text: str, cues: Sequence[Cue], today: date) -> list[Cue]:
    """Return a cue for each date, in a family that tells what the date is doing there.

    An "aside" says since when something has held, or when it was noted.
    """

    def is_near(family: str, span: Span, before: int, after: int) -> bool:
        nearby = range(span.start - before, span.end + after)
        return any(cue.family == family and cue.span.start in nearby for cue in cues)

    found = []
    for written in find_dates(text):
        span = written.span
        if re.search(r"[a-z][/_-]$|\w/$|v$", text[max(0, span.start - 2) : span.start]):
            continue  # part of a file's name, or a version
        is_in_brackets = re.search(r"[(（][^)）]*$", text[max(0, span.start - 40) : span.start])
        if written.year and written.bounds(today)[1] >= today:
            family = "future"
        elif written.has_time and span.start < 50:
            family = "timestamp"
        elif is_near("origin", span, 30, 0):
            family = "aside"
        elif written.year and is_near("event", span, 60, 30):
            family = "passed"
        elif is_in_brackets:
            family = "aside"
        elif written.day:
            family = "dated"
        else:
            continue
        found.append(Cue(family, span))
    return found


def headings_of(fact: Fact) -> str:
    """Return the nearest headings above a fact. The first of several only names the file."""
    return "\n".join(fact.context[1:][-2:] or fact.context)


def feature_rows(
    facts: Sequence[Fact], readings: Sequence[Reading], today: date, instructions: bool
) -> Floats:
    """Return a row of FEATURES for each fact, given its own reading."""
    titles = {title: _title_features(title, today) for title in set(map(headings_of, facts))}
    openings = [_dated_opening(*pair) for pair in zip(facts, readings, strict=True)]
    series = Counter(openings)
    # In a store with no headings, facts with one label are a section.
    places = [(fact.store, fact.context or label_of(fact.text)) for fact in facts]
    sections: dict[object, Counter[str]] = defaultdict(Counter)
    votes = [_vote(reading) for reading in readings]
    for place, vote in zip(places, votes, strict=True):
        if place[1]:
            sections[place].update(("all", vote))

    columns = {name: column for column, name in enumerate(FEATURES)}
    rows = np.zeros((len(facts), len(FEATURES)))
    for at, fact in enumerate(facts):
        features = readings[at].features | titles[headings_of(fact)]
        features["instructions"] = instructions
        if openings[at] and series[openings[at]] >= _SERIES:
            # Few homes hold a log, too few to learn from, so it also counts as a strong cue.
            features["series"] = 1
            features["strong_cues"] += 1
        if places[at] in sections:
            section = sections[places[at]]
            for vote in ("passing", "lasting"):
                others = section[vote] - (votes[at] == vote)
                features[f"section_{vote}"] = others / (section["all"] + 1)
        for name, value in features.items():
            if value and name in columns:
                rows[at, columns[name]] = value
    return rows


def _title_features(title: str, today: date) -> dict[str, float]:
    families = {cue.family for cue in read(title, today).cues}
    has_date = not families.isdisjoint(("dated", "timestamp", "passed", "aside"))
    return {
        "has_title": bool(title),
        "title_work": "work_title" in families,
        "title_passing": not families.isdisjoint(("moment", "progress", "outcome", "todo")),
        "title_date": has_date,
        "title_lasting": not families.isdisjoint(("lasting_title", "rule", "condition", "person")),
    }


def _vote(reading: Reading) -> str:
    """Return which way a fact's cues lean, for its neighbours to go by."""
    lead = reading.features["passing_density"] - reading.features["lasting_density"]
    return "passing" if lead > 0 else "lasting" if lead < 0 else "neither"


def _dated_opening(fact: Fact, reading: Reading) -> str:
    """Return the first words of a dated fact. The lines of a recurring job all share them."""
    dates = [cue for cue in reading.cues if cue.family in ("dated", "timestamp", "aside")]
    if not dates:
        return ""
    # Where the date is in a label, the label names the job, and the rest differs each time.
    label = label_of(fact.words)
    is_stamp = dates[0].span.start < len(label) and dates[0].family != "aside"
    return " ".join(re.findall(r"[^\W\d_]+", label if is_stamp else fact.words[:200])[:4])[:30]
