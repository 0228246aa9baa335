"""`topic`: topics and kinds for the facts that have none, as one proposal.

The brain's own names come first: its topics, its skills' categories and its repeated labels.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lucid.dreaming.evidence import Evidence
from lucid.dreaming.pairs import readings_of
from lucid.dreaming.proposals import finding, is_open, is_private, propose
from lucid.model import Choice, Fact, FactEdit, Proposal
from lucid.storage.formats.registry import format_of
from lucid.text.reading import Reading, read
from lucid.text.visible import counted
from lucid.text.words import words

_GENERAL = {
    "style": "reply tone concise detailed emoji markdown bullet spelling voice wording 回复 语气",
    "coding": "git commit branch repo PR lint pytest python typescript npm refactor CI 代码",
    "servers": "server docker ssh nginx kubernetes VM DNS systemd VPS NAS proxy deploy 服务器",
    "backups": "backup restic snapshot borg rsync 备份",
    "data": "database postgres mysql sqlite SQL dataset schema query pandas 数据库",
    "trading": "trading broker portfolio backtest slippage crypto BTC ETF ticker 交易 股票",
    "money": "invoice tax budget bank salary expense accounting payroll mortgage VAT 发票",
    "shop": "shop shopify etsy shipping refund discount inventory supplier SKU 订单 库存",
    "publishing": "blog newsletter article headline podcast SEO manuscript 文章",
    "home": "thermostat heating zigbee vacuum garden kitchen bedroom dishwasher",
    "health": "allergy medication doctor diet workout gym injury dose blood therapy 过敏",
    "food": "recipe cook dinner breakfast vegetarian vegan coffee tea restaurant meal bake",
    "travel": "flight hotel travel passport airline visa luggage airport 旅行",
    "family": "wife husband daughter son mother father sister brother kids family 家人",
    "schedule": "calendar timezone appointment standup 会议",
}
_KINDS = (
    (
        "identity",
        r"^(?:user(?:'s)? )?(?:name(?: is|:)|lives in|based in|works (?:as|at|for)|born|pronouns"
        r"|speaks|is an? \w+|timezone)\b|^用户(?:是|名|叫)",
    ),
    (
        "lesson",
        r"lesson|gotcha|pitfall|workaround|root cause|otherwise|fails? (?:if|when)|踩坑|教训",
    ),
    (
        "preference",
        r"\b(?:prefer(?:s|red)?|likes|dislikes|loves|hates|wants|enjoys|favou?rite)\b|喜欢|偏好",
    ),
    ("project", r"^\W{0,3}(?:project\b|working on|is building|builds |.{0,6}项目)"),
)
_ENOUGH = 1.0  # the weight of words that settles a topic
_ROUNDS = 12


def topics(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    # A topic is made of a fact's words, and could spread from a private one into the open.
    facts = [fact for fact in facts if not is_private(evidence, fact)]
    # Where a topic is a heading, setting one would move the fact.
    headed = {
        name for name, spec in evidence.settings.stores.items() if format_of(spec).has_headings
    }
    untagged = [
        at
        for at, fact in enumerate(facts)
        if not fact.topic and fact.store not in headed and is_open(evidence, "topic", fact)
    ]
    if not untagged:
        return
    chosen = _choose(evidence, facts, readings_of(evidence, facts), untagged)
    tagged = [
        (facts[at], replace(facts[at], topic=chosen.get(at, ""), kind=_kind_of(facts[at])))
        for at in untagged
    ]
    edits = tuple(FactEdit(before, after) for before, after in tagged if before != after)
    if not edits:
        return
    named = Counter(sorted(chosen.values())).most_common(6)
    listed = f": {', '.join(f'{topic} ({count})' for topic, count in named)}" if named else ""
    narrowed = sorted(
        harness.name
        for harness in evidence.settings.harnesses.values()
        if harness.topics is not None and set(chosen.values()) - set(harness.topics)
    )
    note = f" Topics decide which facts {', '.join(narrowed)} can read." if narrowed else ""
    entries = [edit.before for edit in edits if edit.before]
    yield propose(
        evidence,
        "topic",
        f"Topics for {counted(len(edits), 'fact')}",
        f"Topics and kinds, guessed from the facts' words{listed}. No text changes.{note}",
        entries,
        [Choice("Set topics and kinds", edits)],
        [finding(evidence, "topic", fact) for fact in entries],
        separable=True,
    )


def _kind_of(fact: Fact) -> str:
    if fact.kind != "fact":
        return fact.kind
    opening = fact.text[:160].lower()
    return next((kind for kind, pattern in _KINDS if re.search(pattern, opening)), fact.kind)


def _choose(
    evidence: Evidence, facts: Sequence[Fact], readings: Sequence[Reading], untagged: list[int]
) -> dict[int, str]:
    signs = _signs(evidence, facts, readings)
    chosen: dict[int, str] = {}
    for at in untagged:
        votes: dict[str, float] = defaultdict(float)
        for key in filter(signs.__contains__, readings[at].whole.keys):
            for topic, weight in signs[key].items():
                votes[topic] += weight * (2 if key in readings[at].label.keys else 1)
        if topic := _winner(votes, _ENOUGH):
            chosen[at] = topic
    # Topics then spread by shared words until they settle, so a second dream has none to add.
    held: dict[str, set[str]] = defaultdict(set)
    counts = Counter(root for reading in readings for root in reading.whole.roots)
    rare = {at: [r for r in readings[at].whole.roots if 1 < counts[r] < 30] for at in untagged}
    rare = {at: roots for at, roots in rare.items() if len(roots) > 1}
    fresh = {at: fact.topic for at, fact in enumerate(facts) if fact.topic} | chosen
    for _ in range(_ROUNDS):
        for at, topic in fresh.items():
            for root in readings[at].whole.roots:
                held[root].add(topic)
        fresh = {}
        for at in rare.keys() - chosen.keys():
            telling = [root for root in rare[at] if root in held and len(held[root]) == 1]
            if len(telling) > 1:
                votes = defaultdict(float)
                for root in telling:
                    votes[min(held[root])] += readings[at].whole.roots[root]
                if topic := _winner(votes, 2 * _ENOUGH):
                    fresh[at] = topic
        if not fresh:
            break
        chosen |= fresh
    return chosen


def _winner(votes: dict[str, float], enough: float) -> str:
    best = min(votes, key=lambda topic: (-round(votes[topic], 3), topic), default="")
    return best if best and votes[best] >= enough else ""


def _signs(
    evidence: Evidence, facts: Sequence[Fact], readings: Sequence[Reading]
) -> dict[str, dict[str, float]]:
    """For each key, the topics that it speaks for."""
    signs: dict[str, dict[str, float]] = defaultdict(dict)

    def add(topic: str, text: str, weight: float) -> None:
        for key in read(text).whole.keys:
            signs[key][topic] = max(weight, signs[key].get(topic, 0))

    for topic, vocabulary in _GENERAL.items():
        add(topic, vocabulary, 1)
    for skill in evidence.skills:
        if skill.category and not skill.archived:
            add(skill.category.split("/")[0], skill.name.replace("-", " "), 0.5)
    labels = Counter(" ".join(words(r.label.span.of(r.text))) for r in readings if r.label.content)
    own = {label for label, count in labels.items() if count > 2 and label and " " not in label}
    own |= {skill.category.split("/")[0] for skill in evidence.skills if skill.category}
    for topic in sorted(own | {fact.topic for fact in facts if fact.topic} - _GENERAL.keys()):
        if len(read(topic).whole.roots) == 1:
            add(topic, topic, 1.5)
    return signs
