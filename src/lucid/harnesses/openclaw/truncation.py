"""How OpenClaw shortens a file that is over its cap. All sizes are in UTF-16 units."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lucid.prompt.parts import utf16_size

_LEAST_TEXT = 16  # with less room than this beside the marker, a shorter marker is used
_LONGEST_DIGEST_LINE = 240
_URGENT = r"AGENTS\.md|scoped|required|must|never|do not|before subtree|security|secret|credential"
_NOTABLE = "owner|test|validation|command|commit|push|github|pr"
_IS_URGENT = re.compile(rf"\b(?:{_URGENT})\b|🔴|禁止|嚴禁|不得|絕不|絕對不|切勿", re.I | re.A)
_HEADING_OR_ITEM = r"^(?:#{1,6}|[-*+]|\d+[.)]) "
_IS_NOTABLE = re.compile(rf"{_HEADING_OR_ITEM}|\b(?:{_NOTABLE})\b|必須|務必|一律|紅線", re.I | re.A)


class Shortened(NamedTuple):
    text: str
    lost: list[tuple[int, int]]  # the spans of the original that are not in it, in characters


class _Rule(NamedTuple):
    """A line of AGENTS.md that may go into the digest, with the prose line that leads to it."""

    text: str
    is_urgent: bool
    start: int
    end: int  # equal to `start` if the digest has only a part of the line


def shortened(text: str, name: str, cap: int) -> Shortened:
    """Return the file's start and end around a marker. AGENTS.md also gets a digest of rules."""
    if utf16_size(text) <= cap:
        return Shortened(text, [])
    built = _with_digest(text, cap) if name == "AGENTS.md" else _ends(text, name, cap)
    return built._replace(text=start_of(built.text, cap))


def start_of(text: str, units: int) -> str:
    """Return the whole characters in the first `units` UTF-16 units."""
    return text.encode("utf-16-le")[: 2 * units].decode("utf-16-le", "ignore")


def _end_of(text: str, units: int) -> str:
    return text.encode("utf-16-le")[-2 * units :].decode("utf-16-le", "ignore") if units else ""


def _ends(text: str, name: str, cap: int) -> Shortened:
    size = utf16_size(text)

    def long_marker(head: int, tail: int) -> str:
        lines = f"\n[...truncated, read {name} for full content...]\n"
        lines += f"…(truncated {name}: kept {head}+{tail} chars of {size})…\n"
        return "\n" * bool(head) + lines + "\n" * bool(tail)

    def short_marker(head: int, tail: int) -> str:
        return f"[…truncated {head}+{tail}/{size}]"

    marker = long_marker if cap - len(long_marker(1, 1)) >= _LEAST_TEXT else short_marker
    head = tail = 0
    for _ in range(3):  # the marker quotes the sizes, which depend on the marker's own
        room = max(0, cap - len(marker(head, tail)))
        head, tail = room * 3 // 4, room // 4
    while (over := head + tail + len(marker(head, tail)) - cap) > 0 and head + tail:
        head, tail = (head, max(0, tail - over)) if tail else (max(0, head - over), 0)
    start, end = start_of(text, head), _end_of(text, tail)
    return Shortened(start + marker(head, tail) + end, [(len(start), len(text) - len(end))])


def _with_digest(text: str, cap: int) -> Shortened:
    rules, size = list(_rules(text)), utf16_size(text)
    head, room, tail = int(cap * 0.45), int(cap * 0.35), int(cap * 0.15)
    while True:
        chosen = _chosen(rules, room)
        digest, omitted = "\n".join(rule.text for rule in chosen), len(rules) - len(chosen)
        start, end = start_of(text, head), _end_of(text, tail)
        kept = f"{head}+policy {utf16_size(digest)}+{tail}"
        parts = (
            start,
            "[...truncated, read AGENTS.md for full content...]",
            digest and f"[Policy digest from AGENTS.md]\n{digest}",
            f"[...{omitted} more policy lines omitted...]" if omitted and room else "",
            f"…(truncated AGENTS.md: kept {kept} chars of {size})…",
            end,
        )
        built = "\n".join(filter(None, parts))
        over = utf16_size(built) - cap
        if over <= 0 or not (tail or head > 1 or room):
            return Shortened(built, _gaps(text, len(start), len(text) - len(end), chosen))
        if tail:
            tail = max(0, tail - over)
        elif head > 1:
            head = max(1, head - over)
        else:
            room = max(0, room - over)


def _rules(text: str) -> Iterator[_Rule]:
    lead_in: _Rule | None = None
    for found in re.finditer(r"(?m)^.*$", text):
        line, end = " ".join(found[0].split()), found.end()
        if utf16_size(line) > _LONGEST_DIGEST_LINE:
            line, end = start_of(line, _LONGEST_DIGEST_LINE - 1) + "…", found.start()
        rule = _Rule(line, bool(_IS_URGENT.search(line)), found.start(), end)
        if not line or line.startswith(("```", "~~~")):
            lead_in = None
        elif rule.is_urgent or _IS_NOTABLE.search(line):
            if lead_in:
                start = lead_in.start if lead_in.end > lead_in.start else rule.start
                rule = rule._replace(text=f"{lead_in.text}\n{line}", start=start)
            yield rule
            lead_in = None
        else:
            lead_in = rule


def _chosen(rules: list[_Rule], room: int) -> list[_Rule]:
    """Return the rules that fit, in their order. The urgent ones get their room first."""
    chosen, used = set(), -1  # the first needs no line break
    for rule in sorted(rules, key=lambda rule: not rule.is_urgent):
        if (needed := used + 1 + utf16_size(rule.text)) <= room:
            chosen.add(rule)
            used = needed
    return [rule for rule in rules if rule in chosen]


def _gaps(text: str, start: int, end: int, kept: list[_Rule]) -> list[tuple[int, int]]:
    """Return the spans between `start` and `end` that hold text which no kept rule has."""
    gaps = []
    for rule in kept:
        if rule.end > start and rule.start < end:
            gaps.append((start, rule.start))
            start = rule.end
    return [(first, last) for first, last in (*gaps, (start, end)) if text[first:last].strip()]
