"""What Lucid reads of a Hermes Agent home besides its memory."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from lucid.model import LucidError, digest
from lucid.storage.disk import decode, read_if_there
from lucid.storage.local import Local

CONFIG_FILE = "config.yaml"
_STORES = {
    "MEMORY": ("memory_char_limit", 2200, "memory_enabled"),
    "USER": ("user_char_limit", 1375, "user_profile_enabled"),
}
DEFAULT_LIMITS = {name: limit for name, (_, limit, _) in _STORES.items()}
_SIGNS = ("state.db", "auth.json", "SOUL.md", "memories/MEMORY.md.lock", "memories/USER.md.lock")


class HermesConfig(NamedTuple):
    limits: dict[str, int]
    enabled: list[str]


def default_home() -> Path:
    return Path(os.environ.get("HERMES_HOME") or "~/.hermes").expanduser()


def is_configured_home(root: Path) -> bool:
    return (root / CONFIG_FILE).exists() and (root / "memories").is_dir()


def is_hermes_home(root: Path) -> bool:
    """For a folder that Lucid has not written to yet: Lucid leaves the same lock files."""
    if ".hermes" in (root.name, root.parent.parent.name) or root == default_home().resolve():
        return True
    has_memory = (root / "memories").is_dir()
    return has_memory and any((root / sign).exists() for sign in (CONFIG_FILE, *_SIGNS))


def read_config(root: Path) -> HermesConfig:
    path = root / CONFIG_FILE
    text = decode(read_if_there(path) or b"", str(path))
    if not text:
        return HermesConfig(DEFAULT_LIMITS, list(_STORES))
    return HermesConfig(*Local(root).memo("hermes", digest(text), lambda: _parse(text, path)))


def _parse(text: str, path: Path) -> HermesConfig:
    import yaml

    try:
        memory: dict[str, Any] = dict(dict(yaml.safe_load(text) or {}).get("memory") or {})
        limits = {name: int(memory.get(key, usual)) for name, (key, usual, _) in _STORES.items()}
    except (yaml.YAMLError, TypeError, ValueError) as error:
        cause = " ".join(str(error).split())
        raise LucidError(f"cannot read Hermes's memory limits from {path}: {cause}") from None
    return HermesConfig(
        limits, [name for name, (*_, on) in _STORES.items() if memory.get(on, True)]
    )


def scheduled_jobs(root: Path) -> str:
    """The text of Hermes's cron jobs, which name the skills that they use."""
    return (read_if_there(root / "cron" / "jobs.json") or b"").decode(errors="replace")
