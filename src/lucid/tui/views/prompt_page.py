"""Draws a prompt for the Prompt view: what fills it, its text, and what is not in it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, cycle, islice, pairwise

from rich.text import Text

from lucid.brain import Brain
from lucid.changes.display import shown
from lucid.context.builder import skill_verdicts
from lucid.model import Fact
from lucid.prompt.parts import Omission, Prompt, Section, Unsent, estimate_tokens
from lucid.search.notes import search_notes
from lucid.tui.paint import BLANK, Block, Hanging, field, meter, notice, safe, safe_line, sentence
from lucid.tui.themes import FILLS


@dataclass(frozen=True)
class BuiltPrompt:
    """All that the view shows, made in a worker."""

    prompt: Prompt
    task: str
    size: int
    tokens: int
    lines: list[list[str]]  # of each section, safe to show
    skills: list[tuple[str, bool, str]]  # for the task: name, whether it is loaded, and why
    unseen: list[str]  # what the search for the task has not seen


def build(brain: Brain, harness: str, task: str) -> BuiltPrompt:
    # An agent's asides are part of its preview. Asking for none leaves the search's notes to us.
    is_native = brain.context.harness(harness).native
    with search_notes() as unseen:
        prompt = brain.context.prompt(harness, task, asides=is_native)
        skills = list(skill_verdicts(brain.context, prompt, task)) if task else []
    text = prompt.text
    tokens = estimate_tokens(text) + sum(estimate_tokens(aside.text) for aside in prompt.asides)
    lines = [shown(section.text).split("\n") for section in prompt.sections]
    return BuiltPrompt(prompt, task, len(text), tokens, lines, skills, unseen)


def size_of(section: Section) -> Text:
    """Return a section's size, with its limit unless that would crowd out a file's name."""
    used = section.used or len(section.text)
    is_far = bool(section.file) and 2 * used < (section.limit or 0)
    return meter(len(section.text), None) if is_far else meter(used, section.limit, 0)


def cost_of(section: Section) -> str:
    tokens = f"about {estimate_tokens(section.text):,} tokens"
    return f"{section.scope} · {tokens}" if section.scope else tokens


def swatches(sections: Sequence[Section], colourless: bool) -> list[Text]:
    looks = map(Text, cycle("█▒▓" if colourless else "▆"), cycle(FILLS))
    return list(islice(looks, len(sections)))


def room_of(prompt: Prompt) -> int | None:
    """Return the budget. An agent that reads the files itself has none of Lucid's."""
    return None if prompt.harness.native else prompt.harness.budget


def fill_bar(built: BuiltPrompt, width: int, colourless: bool) -> Text:
    """Draw each section's share of the budget, or of the whole where there is no budget."""
    sections = [*built.prompt.sections, *built.prompt.asides]
    sizes = [len(section.text) for section in sections]
    whole = max(sum(sizes), room_of(built.prompt) or 0, 1)
    edges = (round(end / whole * width) for end in accumulate(sizes, initial=0))
    bar = Text()
    for swatch, (start, end) in zip(swatches(sections, colourless), pairwise(edges), strict=True):
        bar.append(swatch.plain * (end - start), swatch.style)
    return bar.append(("░" if colourless else "▆") * (width - len(bar)), "frame")


def _line(text: str, gutter: Text = BLANK) -> Block:
    """Wrap a bullet clear of its dash, and highlight a harness's note that it blocked a fact."""
    _, lead, body = re.split("^( {0,8}(?:> )?(?:- )?)", text, maxsplit=1)
    return Hanging(Text(lead), Text(body, "bad" if body.startswith("[BLOCKED:") else ""), gutter)


def whole_blocks(built: BuiltPrompt) -> Iterator[Block]:
    for at, (lines, colour) in enumerate(zip(built.lines, cycle(FILLS))):
        if at:
            yield BLANK
        yield from (_line(line, Text("▎", colour)) for line in lines)
    if not built.size:
        yield Text("This harness is told nothing. Press 1, then n, to add a fact.", "muted")


def notes_blocks(built: BuiltPrompt) -> Iterator[Block]:
    for note in built.prompt.notes:
        yield from (notice(note), BLANK)


def section_blocks(section: Section, aside: bool) -> Iterator[Block]:
    if aside:
        yield from (Text("The harness adds this elsewhere in its prompt.", "muted"), BLANK)
    yield from map(_line, shown(section.text).split("\n"))


def unsent_blocks(files: Sequence[Unsent]) -> Iterator[Block]:
    by_cause: dict[str, list[Unsent]] = {}
    for file in files:
        by_cause.setdefault(file.why, []).append(file)
    for why, group in by_cause.items():
        yield from (field(file.scope, safe(file.file, "bold")) for file in group)
        yield from (field("", safe(why, "muted")), BLANK)


def left_out_blocks(omissions: Sequence[Omission]) -> Iterator[Block]:
    by_cause: dict[str, list[Omission]] = {}
    for omission in sorted(omissions, key=lambda omission: not omission.cut):
        by_cause.setdefault(omission.why, []).append(omission)
    for why, group in by_cause.items():
        yield safe(sentence(why), "warning" if group[0].cut else "title")
        for subject in (omission.subject for omission in group):
            yield (
                field(subject.store, subject.text)
                if isinstance(subject, Fact)
                else field("skill", subject.name)
            )
        yield BLANK


def skills_blocks(built: BuiltPrompt) -> Iterator[Block]:
    if not built.skills:
        yield Text("No skill's name or description is anything like this task.", "muted")
    elif built.prompt.harness.native:
        name = built.prompt.harness.name
        yield from (safe(f"{name} picks skills by itself, from their descriptions."), BLANK)
    for name, loaded, why in built.skills:
        sign = Text("✓ ", "good") if loaded else Text("· ", "muted")
        yield from (Hanging(sign, safe_line(name, "bold")), field("", safe(why, "muted"), 2))
