"""Reading a TOML file that a person wrote, and naming what is wrong with it."""

from collections.abc import Collection, Mapping
from typing import Any

from lucid.model import LucidError
from lucid.storage.disk import decode, unix_newlines

_TYPE_NAMES = {
    str: "text in quotes",
    int: "a whole number, 0 or more",
    bool: "true or false",
    dict: "a table",
    list: "a list",
}


def read_toml(data: bytes, name: str) -> dict[str, Any]:
    """Return the document. Raise LucidError, which names the file, if it is not valid."""
    import tomllib

    try:
        return tomllib.loads(unix_newlines(decode(data, name)))
    except tomllib.TOMLDecodeError as error:
        raise LucidError(f"{name} is not valid TOML: {error}") from None
    except (RecursionError, ValueError):
        raise LucidError(f"{name} has a value that is too deep or too long") from None


def unknown(what: str, name: str, known: Collection[str]) -> LucidError:
    """Return the error for a name that is not known, with the nearest one that is."""
    from difflib import get_close_matches

    by_case = {option.casefold(): option for option in known}
    if nearest := get_close_matches(name.casefold(), by_case, n=1):
        return LucidError(f"unknown {what} {name!r}: did you mean {by_case[nearest[0]]!r}?")
    choices = f": choose from {', '.join(known)}" if 0 < len(known) <= 15 else ""
    return LucidError(f"unknown {what} {name!r}{choices}")


def checked(table: Any, schema: Mapping[str, Any], where: str = "") -> dict[str, Any]:
    """Check `table` against `schema`: a type, a tuple of choices, or `[kind]` for a list."""
    for key in _value(table, dict, where.rstrip(".")):
        if key not in schema:
            raise unknown("setting", where + key, [where + known for known in schema])
    return {key: _value(value, schema[key], where + key) for key, value in table.items()}


def _value(value: Any, kind: Any, name: str) -> Any:
    if isinstance(kind, list):
        items = [value] if kind == [str] and isinstance(value, str) else _value(value, list, name)
        return tuple(_value(item, kind[0], name) for item in items)
    if isinstance(kind, tuple):
        if value not in kind:
            raise unknown(name, str(value), kind)
    elif type(value) is not kind or (kind is int and value < 0) or (kind is str and "\0" in value):
        raise LucidError(f"{name} must be {_TYPE_NAMES[kind]}, not {value!r}")
    return value
