"""Edits that take blocks of one Markdown file into another, or put an import in their place.

Blocks are named by their positions in a file's outline. All other lines keep their bytes.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from lucid.storage.disk import newline_of, unix_newlines
from lucid.storage.formats.context import contexts_of, is_step
from lucid.storage.formats.outline import Block, end_of_section, marker_of, outline_of

_SIGNS = ("- ", "* ", "+ ")


def with_copies(
    target: str, source: str, positions: Iterable[int], twins: Mapping[int, int]
) -> str:
    """Return `target` with those blocks of `source`, each beside what it stands beside there.

    `twins` gives, for a block of the source, the position of the same rule in the target.
    """
    blocks, theirs = outline_of(source).blocks, outline_of(target).blocks
    contexts = contexts_of(blocks)
    wanted = set(positions)
    wanted |= {g for at in wanted for g in contexts[at].governors if g not in twins}
    arriving: dict[int, list[Block]] = defaultdict(list)  # by the position that they go before
    new_headings: set[int] = set()
    for at in sorted(wanted):
        section = [n for n in twins if blocks[n].headings == blocks[at].headings]
        mates = [n for n in section if contexts[n].governors == contexts[at].governors]
        mates += (n for n in contexts[at].governors[-1:] if n in twins)
        earlier, later = [n for n in mates if n < at], [n for n in mates if n > at]
        if earlier:
            place = _after(theirs, twins[max(earlier)], contexts[at].governors, twins)
        elif later:
            place = twins[min(later)]
        elif section:
            place = end_of_section(theirs, twins[section[0]], deep=False)
        else:
            place, missing = _place_of_section(theirs, blocks, at)
            arriving[place] += (blocks[n] for n in missing if n not in new_headings)
            new_headings.update(missing)
        arriving[place].append(blocks[at])
    pieces: list[tuple[Block, bool]] = []
    for at in range(len(theirs) + 1):
        pieces += ((block, True) for block in arriving[at])
        pieces += ((block, False) for block in theirs[at : at + 1])
    return _joined(pieces, target)


def _after(
    blocks: Sequence[Block], at: int, governors: Sequence[int], twins: Mapping[int, int]
) -> int:
    """Return the place after a block, and after all that it introduces unless that is the aim."""
    if any(twins.get(governor) == at for governor in governors):
        return at + 1
    governed = (n for n, context in enumerate(contexts_of(blocks)) if at in context.governors)
    return max(governed, default=at) + 1


def _headings_above(blocks: Sequence[Block], at: int) -> list[int]:
    """Return the positions of the headings that a block stands under, the outermost first."""
    found, level = [], 7
    for position in range(at - 1, -1, -1):
        if 0 < blocks[position].level < level:
            found.append(position)
            level = blocks[position].level
    return found[::-1]


def _place_of_section(
    target: Sequence[Block], source: Sequence[Block], at: int
) -> tuple[int, list[int]]:
    """Return where in the target a block goes by its headings, and those that the target lacks."""
    ours, theirs = contexts_of(source), contexts_of(target)
    above = [n for n in _headings_above(source, at) if ours[n].labels]  # less the file's title
    for depth in range(len(above), 0, -1):
        for position, block in enumerate(target):
            if block.level and theirs[position].labels == ours[above[depth - 1]].labels:
                return end_of_section(target, position, deep=depth < len(above)), above[depth:]
    sections = (n for n, block in enumerate(target) if block.level and theirs[n].labels)
    return len(target) if above else next(sections, len(target)), above


def with_import(content: str, line: str, shared: Collection[int] = ()) -> str:
    """Return a file that starts with an import, less the `shared` blocks that can go.

    A heading or a lead-in stays with what stays under it, and numbered steps stay together.
    """
    blocks = outline_of(content).blocks
    contexts = contexts_of(blocks)
    is_title = [b.level == 1 and not c.labels for b, c in zip(blocks, contexts, strict=True)]
    emptied = {n for at in shared for n in _headings_above(blocks, at) if not is_title[n]}
    kept = set(range(len(blocks))) - set(shared) - emptied
    stepped = {blocks[at].headings for at in kept if is_step(blocks[at])}
    kept |= {at for at in shared if is_step(blocks[at]) and blocks[at].headings in stepped}
    kept |= {at for at in shared if not kept.isdisjoint(contexts[at].governors)}
    kept |= {n for at in kept for n in contexts[at].governors}
    kept |= {n for at in kept for n in _headings_above(blocks, at + 1)}
    pieces = [(blocks[at], at > 0 and at - 1 not in kept) for at in sorted(kept)]
    pieces.insert(int(any(is_title[:1])), (Block("prose", line), True))
    return _joined(pieces, content)


def with_wording(content: str, at: int, new: Block) -> str:
    """Return a file in which a block says what `new` does. A bullet keeps its marker."""
    blocks = list(outline_of(content).blocks)
    source = unix_newlines(new.source).rstrip("\n")
    if new.text:
        marker = marker_of(blocks[at].source) if blocks[at].kind == "bullet" else ""
        first, *rest = new.text.split("\n")
        source = "\n".join([marker + first, *(line and " " * len(marker) + line for line in rest)])
    blocks[at] = blocks[at]._replace(source=source.replace("\n", newline_of(content)))
    return _joined([(block, False) for block in blocks], content)


def _joined(pieces: Sequence[tuple[Block, bool]], like: str) -> str:
    """Join blocks, each marked if it is new in its place, with the line ends of `like`."""
    newline, parts = newline_of(like), []
    previous, follows_new = None, False
    for block, is_new in pieces:
        gap, source = block.gap, block.source
        is_in_list = previous is not None and previous.kind == block.kind == "bullet"
        if is_new:
            source = unix_newlines(source).replace("\n", newline)
        if is_new and previous and is_in_list and {source[:2], previous.source[:2]} <= {*_SIGNS}:
            source = previous.source[0] + source[1:]
        if is_new or follows_new:
            is_under_lead_in = bool(previous and previous.text) and not gap and source[:2] in _SIGNS
            gap = "" if previous is None or is_in_list or is_under_lead_in else newline
        parts.append(gap + source + ("" if source.endswith(("\n", "\r")) else newline))
        previous, follows_new = block._replace(source=source), is_new
    return "".join(parts) + outline_of(like).tail
