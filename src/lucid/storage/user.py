"""The user's own folders, and what Lucid remembers there between runs."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from lucid.model import LucidError
from lucid.storage.disk import write_atomically
from lucid.storage.folder import SETTINGS_FILE

_RECENT_BRAINS = 12


def config_folder() -> Path:
    from platformdirs import user_config_path

    return user_config_path("lucid")


def state_folder() -> Path:
    from platformdirs import user_state_path

    return user_state_path("lucid")


def data_folder() -> Path:
    """Return the folder of projects' histories. A hook needs it, so it imports nothing."""
    named = os.environ.get("XDG_DATA_HOME", "")
    return (Path(named) if os.path.isabs(named) else Path.home() / ".local/share") / "lucid"


def bundled(name: str) -> Path:
    """Return a folder that ships with Lucid: inside the wheel, or at the top of a checkout."""
    package = Path(__file__).parents[1]
    return package / name if (package / name).is_dir() else package.parents[1] / name


def remembered() -> dict[str, Any]:
    """Return all that `remember` has kept."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((state_folder() / "state.json").read_bytes()))
    return {}


def remember(key: str, value: object) -> None:
    """Keep a JSON value between runs, if the user's state folder can be written."""
    state = remembered()
    if state.get(key) != value:
        with suppress(OSError, LucidError):
            data = json.dumps(state | {key: value}).encode()
            write_atomically(state_folder() / "state.json", data, durable=False)


def recent_brains() -> list[Path]:
    """Return the brains that were opened, the last one first."""
    return [Path(path) for path in remembered().get("brains", [])]


def forget_brain(root: Path) -> None:
    """Take the brain off the list of those that were opened."""
    if root in recent_brains():
        remember("brains", [str(path) for path in recent_brains() if path != root])


def remember_brain(root: Path) -> None:
    """Make the brain the last opened. A folder that was only looked at is no brain yet."""
    if not (root / SETTINGS_FILE).exists():
        return
    others = [str(path) for path in recent_brains() if path != root]
    remember("brains", [str(root), *others][:_RECENT_BRAINS])
