"""What Lucid reads of an OpenClaw workspace besides its memory."""

import os
from pathlib import Path

from lucid.storage.disk import read_if_there

# In UTF-16 units, and in the order in which OpenClaw hands out room.
FILE_CAPS = {"USER.md": 4_000, "MEMORY.md": 20_000}
_OTHER_FILES = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "BOOTSTRAP.md")
_OTHER_CAP = 20_000
_TOTAL_CAP = 60_000
_SIGNS = ("IDENTITY.md", "HEARTBEAT.md", "SOUL.md", "USER.md", ".openclaw", "memory")


def utf16_size(text: str) -> int:
    """A text's length as a JavaScript program counts it."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def workspaces() -> list[Path]:
    """Those of each profile and agent, and the one that the environment names."""
    states = sorted(Path.home().glob(".openclaw*"))
    if state := os.environ.get("OPENCLAW_STATE_DIR"):
        states.insert(0, Path(state).expanduser())
    found = [folder for state in states for folder in sorted(state.glob("workspace*"))]
    if named := os.environ.get("OPENCLAW_WORKSPACE_DIR"):
        found.insert(0, Path(named).expanduser())
    return [folder for folder in dict.fromkeys(found) if is_workspace(folder)]


def is_workspace(root: Path) -> bool:
    names = set(os.listdir(root)) if root.is_dir() else set()
    if not names.isdisjoint(FILE_CAPS):
        # A project may keep a MEMORY.md of its own beside its instructions.
        return names.isdisjoint(("AGENTS.md", "CLAUDE.md")) or not names.isdisjoint(_SIGNS)
    in_place = root.parent.name.startswith(".openclaw") and root.name.startswith("workspace")
    return {"SOUL.md", "IDENTITY.md"} <= names or (in_place and root.is_dir())


def room_for_memory(root: Path) -> int:
    """What the workspace's other files leave of OpenClaw's total."""
    texts = ((read_if_there(root / name) or b"").decode(errors="replace") for name in _OTHER_FILES)
    return max(0, _TOTAL_CAP - sum(min(utf16_size(text.rstrip()), _OTHER_CAP) for text in texts))
