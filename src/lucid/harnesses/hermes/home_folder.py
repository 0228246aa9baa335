"""What Lucid reads of a Hermes Agent home besides its memory."""

import os
import re
from os.path import expandvars
from pathlib import Path
from typing import Any, NamedTuple

from lucid.harnesses.teammate import own_settings
from lucid.model import LucidError, digest
from lucid.storage.disk import decode, read_if_there
from lucid.storage.folder import OWN_FOLDER
from lucid.storage.local import Local

CONFIG_FILE = "config.yaml"
USAGE_FILE = "skills/.usage.json"
_STORES = {
    "MEMORY": ("memory_char_limit", 2200, "memory_enabled"),
    "USER": ("user_char_limit", 1375, "user_profile_enabled"),
}
DEFAULT_LIMITS = {name: limit for name, (_, limit, _) in _STORES.items()}
_SIGNS = ("state.db", "auth.json", "SOUL.md", "memories/MEMORY.md.lock", "memories/USER.md.lock")


class HermesConfig(NamedTuple):
    limits: dict[str, int]
    enabled: list[str]
    problem: str = ""


def default_home() -> Path:
    return Path(os.environ.get("HERMES_HOME") or "~/.hermes").expanduser()


def is_usual_place(root: Path) -> bool:
    """Return whether the folder is where Hermes keeps a home or a profile."""
    is_profile = root.parent.name == "profiles"
    home = root.parent.parent if is_profile else root
    return home.name == ".hermes" or home == default_home().resolve()


def is_hermes_home(root: Path) -> bool:
    """Return whether a new folder is a home. Ask before Lucid leaves the same lock files there."""
    if is_usual_place(root):
        return True
    has_memory = (root / "memories").is_dir()
    return has_memory and any((root / sign).exists() for sign in (CONFIG_FILE, *_SIGNS))


def home_for(folder: Path) -> Path | None:
    """Return the folder if it is a home, else the home of the Hermes on this machine, if any."""
    if is_hermes_home(folder):
        return folder
    configs = own_settings(default_home() / CONFIG_FILE)
    return default_home() if any(map(Path.exists, configs)) else None


def config_text(root: Path) -> str:
    path = root / CONFIG_FILE
    return decode(read_if_there(path) or b"", str(path))


def parse_config(text: str, root: Path) -> dict[str, Any]:
    """Return the settings in config.yaml. Raise LucidError if they are not valid."""
    import yaml

    from lucid.storage.yaml_text import load_yaml

    try:
        document = load_yaml(text) or {}
    except (yaml.YAMLError, ValueError) as error:
        cause = " ".join(str(error).split())
        raise LucidError(f"{root / CONFIG_FILE} is not valid YAML: {cause}") from None
    if not isinstance(document, dict):
        raise LucidError(f"{root / CONFIG_FILE} is not a table of settings")
    return document


def read_config(root: Path) -> HermesConfig:
    """Return the memory settings, or Hermes's defaults with the `problem` that caused them."""
    try:
        text = re.sub(r"_char_limit:.*", lambda line: expandvars(line[0]), config_text(root))
        if text and not (root / OWN_FOLDER).is_dir():  # a home that is only looked at gets no cache
            return _memory(text, root)
        if text:
            return HermesConfig(
                *Local(root).memo("hermes", digest(text), lambda: _memory(text, root))
            )
    except LucidError as error:
        return HermesConfig(DEFAULT_LIMITS, list(_STORES), str(error))
    return HermesConfig(DEFAULT_LIMITS, list(_STORES))


def _memory(text: str, root: Path) -> HermesConfig:
    try:
        memory = dict(parse_config(text, root).get("memory") or {})
        limits = {
            name: usual if memory.get(key) is None else int(memory[key])
            for name, (key, usual, _) in _STORES.items()
        }
    except (TypeError, ValueError, OverflowError) as error:
        path = root / CONFIG_FILE
        raise LucidError(f"cannot read Hermes's memory limits from {path}: {error}") from None
    return HermesConfig(
        limits, [name for name, (*_, on) in _STORES.items() if memory.get(on, True)]
    )
