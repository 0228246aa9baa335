"""`@path` in a CLAUDE.md, which makes Claude Code load that file too."""

import os
import re

_CODE_OR_IMPORT = re.compile(
    r"```.*?(?:```|\Z)|`[^`\n]*+`|<!--.*?(?:-->|\Z)|(?<!\S)@(?P<path>\S++)", re.DOTALL
)


def imported_by(file: str, content: str) -> set[str]:
    """The paths, relative to the same folder as `file` is, or absolute."""
    written = filter(None, (found["path"] for found in _CODE_OR_IMPORT.finditer(content)))
    folder = os.path.dirname(file)
    return {os.path.normpath(os.path.join(folder, os.path.expanduser(path))) for path in written}
