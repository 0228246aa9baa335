"""Reading JSON5, which is JSON with comments, bare keys, single quotes and trailing commas."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

_Value = TypeVar("_Value")
_GAP = r"(?:\s++|//[^\r\n]*+|/\*.*?(?:\*/|\Z))"
# This is compiled when it is first used, as every hook imports this module.
_TOKEN = (
    rf"(?s)(?P<gap>{_GAP}|,(?={_GAP}*+[\]}}]))"
    r"""|(?P<quote>["'])(?P<string>(?:\\.|(?!(?P=quote))[^\\])*+)(?P<closed>(?P=quote))?"""
    rf"|(?P<word>[\w$.+-]++)(?P<key>(?={_GAP}*+:))?"
)
_ESCAPE = re.compile(r'\\(x[0-9a-fA-F]{2}|\r\n|.)|"', re.DOTALL)
_RESPELLED = {"v": r"\u000b", "0": r"\u0000", "\n": "", "\r": "", "\r\n": ""}


def load_json5(text: str) -> Any:
    """Return the document. Raise ValueError if it is not valid, or RecursionError if too deep."""
    return json.loads(re.sub(_TOKEN, _token_as_json, text), strict=False)


def read_settings(file: Path) -> dict[str, Any]:
    """Return another program's settings, or none if they cannot be read."""
    with suppress(OSError, ValueError, RecursionError):
        return table(load_json5(file.read_text(encoding="utf-8-sig")))
    return {}


def read_json_settings(file: Path) -> dict[str, Any]:
    """Do as `read_settings`, for a program that passes over a file unless it is strict JSON."""
    with suppress(OSError, ValueError, RecursionError):
        return table(json.loads(file.read_bytes())) if file.is_file() else {}
    return {}


def last_setting(layers: Sequence[object], default: _Value, *keys: str) -> _Value:
    """Return the value below the keys in the last layer that has one of the default's type."""
    for layer in reversed(layers):
        value = table(layer, *keys[:-1]).get(keys[-1])
        if isinstance(value, type(default)):
            return value
    return default


def table(value: object, *keys: str) -> dict[str, Any]:
    """Return the object that the keys lead to, or an empty one if there is none."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _token_as_json(token: re.Match[str]) -> str:
    if token["gap"]:
        return " "
    if token["quote"]:
        closing = '"' if token["closed"] else ""
        return '"' + _ESCAPE.sub(_escape_as_json, token["string"]) + closing
    word = token["word"]
    if token["key"] is not None:
        return json.dumps(word)
    if word in ("true", "false", "null"):
        return word
    is_whole = re.fullmatch(r"[+-]?(?:\d+|0[xX]\w+)", word)
    return json.dumps(int(word, 0) if is_whole else float(word))


def _escape_as_json(escape: re.Match[str]) -> str:
    escaped = escape[1] or '"'
    if escaped in tuple('"\\/bfnrtu'):
        return "\\" + escaped
    if len(escaped) == len("xFF"):
        return r"\u00" + escaped[1:]
    return _RESPELLED.get(escaped, escaped)
