"""Edits of an entry in a top-level table of a YAML file, which leave its other bytes alone."""

import json
import re
from collections.abc import Collection, Mapping, Sequence

import yaml

from lucid.storage.disk import newline_of

# What Lucid added says so, and goes again once it is empty.
_ADDED = "  # added by lucid"

Pair = tuple[yaml.Node, yaml.Node]


def inline(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _compose(text: str) -> yaml.Node | None:
    node: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    return node


def _pair(table: yaml.Node | None, key: str) -> Pair | None:
    pairs = table.value if isinstance(table, yaml.MappingNode) else []
    return next((pair for pair in reversed(pairs) if pair[0].value == key), None)


def _is_flow(node: yaml.Node | None) -> bool:
    return isinstance(node, yaml.CollectionNode) and bool(node.flow_style)


def _end(node: yaml.Node) -> int:
    """Return where the node's last word ends. A block's own end lies past later comments."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return int(node.end_mark.index)


def _line_end(text: str, at: int) -> int:
    """Return the place just before the line's break."""
    found = re.compile(r"\r?\n").search(text, at - 1 if text[at - 1 : at] == "\n" else at)
    return found.start() if found else len(text)


def _into_flow(text: str, table: yaml.Node, key: str, value: object) -> str:
    at = text.index("{", table.start_mark.index) + 1
    return f"{text[:at]}{inline(key)}: {inline(value)}{', ' if table.value else ''}{text[at:]}"


def added(text: str, outer: str, name: str, value: Mapping[str, object] | Sequence[str]) -> str:
    """Return the text with the entry `name` in the table `outer`, which is made if need be."""
    newline, top = newline_of(text), _compose(text)
    if isinstance(value, Mapping):
        lines = [f"{name}:", *(f"  {key}: {inline(field)}" for key, field in value.items())]
    else:
        lines = [f"{name}:{_ADDED}", *(f"  - {inline(item)}" for item in value)]

    def block(indent: int) -> str:
        return "".join(newline + " " * indent + line for line in lines)

    if (pair := _pair(top, outer)) is None:
        if top and _is_flow(top):
            return _into_flow(text, top, outer, {name: value})
        indent = top.start_mark.column if isinstance(top, yaml.MappingNode) else 0
        new = f"{' ' * indent}{outer}:{_ADDED}{block(indent + 2)}"
        return text + (new + newline if text[-1:] in ("", "\n") else newline + new)
    key, table = pair
    if isinstance(table, yaml.MappingNode):
        if table.flow_style:
            return _into_flow(text, table, name, value)
        indent = table.value[0][0].start_mark.column
    else:  # it is empty, perhaps in words such as `null`
        text = text[: table.start_mark.index].rstrip(" ") + text[table.end_mark.index :]
        indent = key.start_mark.column + 2
    at = _line_end(text, key.end_mark.index)
    return text[:at] + block(indent) + text[at:]


def removed(text: str, outer: str, name: str) -> str:
    """Return the text without the entry `name` of the table `outer`."""
    table = _pair(_compose(text), outer)
    if table is None or (entry := _pair(table[1], name)) is None:
        return text
    start, end = entry[0].start_mark.index, _end(entry[1])
    if _is_flow(table[1]):
        return text[:start] + re.sub(r"\A\s*, ?", "", text[end:])
    if len(table[1].value) == 1 and _is_added(text, table[0]):
        start = table[0].start_mark.index
    return _without_lines(text, start, end)


def with_items(text: str, outer: str, name: str, items: Collection[str]) -> str:
    """Return the text with these items in the list `name`. Those that stay keep their bytes."""
    table = _pair(_compose(text), outer)
    entry = _pair(table[1], name) if table else None
    is_list = entry is not None and isinstance(entry[1], yaml.SequenceNode)
    if entry is None or not is_list or (not items and _is_added(text, entry[0])):
        text = removed(text, outer, name)
        return added(text, outer, name, list(items)) if items else text
    node = entry[1]
    listed = {str(item.value).strip() for item in node.value}
    kept = [item for item in node.value if str(item.value).strip() in items]
    new = [inline(item) for item in items if item not in listed]
    if _is_flow(node):
        words = [*(text[item.start_mark.index : item.end_mark.index] for item in kept), *new]
        start, end = text.index("[", node.start_mark.index), node.end_mark.index
        return f"{text[:start]}[{', '.join(words)}]{text[end:]}"
    first, at = node.value[0].start_mark, _line_end(text, _end(node))
    dash = newline_of(text) + text[first.index - first.column : first.index]
    text = text[:at] + "".join(dash + item for item in new) + text[at:]
    for item in reversed(node.value):
        if item not in kept:
            text = _without_lines(text, item.start_mark.index, item.end_mark.index)
    return text


def _is_added(text: str, key: yaml.Node) -> bool:
    return text.startswith(f":{_ADDED}", key.end_mark.index)


def _without_lines(text: str, start: int, end: int) -> str:
    head, tail = text[: text.rfind("\n", 0, start) + 1], text[_line_end(text, end) :]
    return head + tail.partition("\n")[2] if tail else head.removesuffix("\n").removesuffix("\r")
