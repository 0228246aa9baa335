"""The YAML header of a Markdown file, found and changed without rewriting the rest of it."""

import re

_FRONT_MATTER = re.compile(
    r"\s*+---[ \t]*+(?:\r\n?|\n)(?=\s*+(?:#[^\r\n]*+\s*+)*+(?:---|[\"']?\w[^\r\n:]*+:))"
    r".*?(?<=[\r\n])---[ \t]*+(?:\r\n?|\n|\Z)",
    re.DOTALL,
)


def split_front_matter(content: str) -> tuple[str, str]:
    """The header with its fences, or "", and all that follows it."""
    end = found.end() if (found := _FRONT_MATTER.match(content)) else 0
    return content[:end], content[end:]


def _field_line(key: str) -> str:
    """On a line of its own, or within `metadata: {...}`."""
    lead = rf"(metadata:[ \t]*+\{{(?:[^\r\n]*,)?)?[ \t]*+{key}:[ \t]*+"
    return rf"(?<=[\r\n])(?P<lead>{lead})(?P<value>(?(2)[^,}}\r\n]*+|[^\r\n]*+))"


def field(header: str, key: str) -> str:
    """A one-line value at any depth. Real headers are often not valid YAML, so none is needed."""
    found = re.search(_field_line(key), header)
    return found["value"].rstrip(" \t").strip("\"'") if found else ""


def with_field(header: str, key: str, value: str) -> str:
    return re.sub(_field_line(key), lambda found: found["lead"] + value, header)
