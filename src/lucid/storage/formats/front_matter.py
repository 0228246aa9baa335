"""The YAML header of a Markdown file, found and changed without rewriting the rest of it."""

import json
import re
from collections.abc import Callable

_FRONT_MATTER = re.compile(
    r"\s*+---[ \t]*+(?:\r\n?|\n)(?=\s*+(?:#[^\r\n]*+\s*+)*+(?:---|[\"']?\w[^\r\n:]*+:))"
    r".*?(?<=[\r\n])---[ \t]*+(?:\r\n?|\n|\Z)",
    re.DOTALL,
)
# A field whose value does not run on to a deeper line.
_WHOLE_FIELD = re.compile(
    r"(?<=[\r\n])(?P<key>(?P<indent>[ ]*+)[\w-]++:[ \t]++)(?P<value>\S[^\r\n]*+)"
    r"(?![\r\n]++(?P=indent)[ \t])"
)


def split_front_matter(content: str) -> tuple[str, str]:
    """Return the header with its fences, or "", and all that follows it."""
    end = found.end() if (found := _FRONT_MATTER.match(content)) else 0
    return content[:end], content[end:]


def _field_line(key: str) -> str:
    """Return a pattern for a field on its own line, or within `metadata: {...}`."""
    lead = rf"(metadata:[ \t]*+\{{(?:[^\r\n]*,)?)?[ \t]*+{key}:[ \t]*+"
    return rf"(?<=[\r\n])(?P<lead>{lead})(?P<value>(?(2)[^,}}\r\n]*+|[^\r\n]*+))"


def field(header: str, key: str) -> str:
    """Return a one-line value at any depth, even if the header is not valid YAML."""
    found = re.search(_field_line(key), header)
    return found["value"].rstrip(" \t").strip("\"'") if found else ""


def _lines_of_field(header: str, key: str) -> re.Match[str] | None:
    """Find a field with the deeper lines that its value runs onto."""
    more = r"(?:(?:\r\n?|\n)++(?P=indent)[ \t]++\S[^\r\n]*+)*+"
    return re.search(rf"(?<=[\r\n])(?P<indent>[ \t]*+){key}:(?P<value>[^\r\n]*+{more})", header)


def text_field(header: str, key: str) -> str:
    """Return a value that may be wrapped or be a block, on one line."""
    found = _lines_of_field(header, key)
    if found is None or len(found["value"].splitlines()) < 2:
        return field(header, key)
    return " ".join(re.sub(r"\A\s*[|>][+-]?", "", found["value"]).split()).strip("\"'")


def with_field(header: str, key: str, value: str) -> str:
    """Return the header with another value for a field that it has."""
    found = _lines_of_field(header, key)
    if found and len(found["value"].splitlines()) > 1:
        return f"{header[: found.start('value')]} {value}{header[found.end() :]}"
    return re.sub(_field_line(key), lambda found: found["lead"] + value, header)


def is_yaml(header: str) -> bool:
    """Return whether a header parses. A colon inside a plain value is so usual that it passes."""
    return _parses(_with_values_quoted(header, lambda value: value[0] not in "[{\"'|>&*!@`%"))


def mended(header: str) -> str | None:
    """Return the header with each value that YAML refuses in quotes, or None if that is no cure."""
    quoted = _with_values_quoted(header, lambda value: not _parses(f"---\nkey: {value}\n---"))
    return quoted if _parses(quoted) else None


def _with_values_quoted(header: str, is_wanted: Callable[[str], bool]) -> str:
    def quote(line: re.Match[str]) -> str:
        value = line["value"].rstrip()
        if not is_wanted(value):
            return line[0]
        return line["key"] + json.dumps(value, ensure_ascii=False)

    return _WHOLE_FIELD.sub(quote, header)


def _parses(header: str) -> bool:
    import yaml

    from lucid.storage.yaml_text import load_yaml

    try:
        return isinstance(load_yaml(header.strip()[3:-3], typed=False) or {}, dict)
    except yaml.YAMLError:
        return False
