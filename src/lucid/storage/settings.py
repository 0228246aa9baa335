"""`lucid.toml`: stores, harnesses and dreaming. It is the user's file, and Lucid only reads it."""

import posixpath
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lucid.model import DreamSettings, Harness, LucidError, Settings, StoreSpec
from lucid.storage import hermes
from lucid.storage.folder import SETTINGS_FILE, SINGLE_FILES
from lucid.storage.formats.registry import FORMATS
from lucid.storage.tables import checked, read_toml, unknown

LAYOUTS = ("lucid", "hermes")

SCHEMA: dict[str, dict[str, Any]] = {
    "": {"hermes": bool, "stores": dict, "harnesses": dict, "dreaming": dict, "sync": dict},
    "stores": {
        "path": str,
        "format": FORMATS,
        "load": ("always", "recall"),
        "limit": int,
        "keep_days": int,
    },
    "harnesses": {
        "reads": [str],
        "store": str,
        "topics": [str],
        "skills": [str],
        "budget": int,
        "layout": LAYOUTS,
        "writes": ("direct", "review", "none"),
        "folders": [str],
    },
    "dreaming": {
        "equivalents": [[str]],
        "stale_days": int,
        "unused_days": int,
        "hour": int,
        "auto": [("duplicates", "expired")],
        "auto_archive": [str],
    },
    "sync": {"minutes": int},
}

_BUILT_IN_STORES = (
    StoreSpec("MEMORY", "memories/MEMORY.md"),
    StoreSpec("USER", "memories/USER.md"),
    StoreSpec("ARCHIVE", "memories/ARCHIVE.md", always=False),
    StoreSpec("EPISODES", "memories/EPISODES.md", always=False),
    StoreSpec("PRIVATE", "memories/PRIVATE.age", "age"),
)


def parse_settings(root: Path, data: bytes) -> Settings:
    document = read_toml(data, SETTINGS_FILE)
    is_hermes = bool(document.get("hermes", hermes.is_configured_home(root)))
    config = hermes.read_config(root) if is_hermes else None
    try:
        top = checked(document, SCHEMA[""])
        stores = _stores(root, top.get("stores", {}), config.limits if config else {})
        return Settings(
            stores,
            _harnesses(top.get("harnesses", {}), stores, config),
            _dreaming(top.get("dreaming", {})),
            checked(top.get("sync", {}), SCHEMA["sync"], "sync.").get("minutes"),
            is_hermes,
        )
    except LucidError as error:
        raise LucidError(f"{SETTINGS_FILE}: {error}") from None


def find_store(name: str, stores: Mapping[str, StoreSpec]) -> str:
    """A store's name, from the same in any case."""
    for known in stores:
        if known.casefold() == name.casefold():
            return known
    raise unknown("store", name, stores)


def _stores(root: Path, tables: dict[str, Any], limits: Mapping[str, int]) -> dict[str, StoreSpec]:
    stores = {spec.name: spec._replace(limit=limits.get(spec.name)) for spec in _BUILT_IN_STORES}
    for written, table in tables.items():
        name = written.upper()
        if not re.fullmatch(r"\w[\w-]*", name):
            raise LucidError(f"a store's name is letters, digits, - and _, not {written!r}")
        values = checked(table, SCHEMA["stores"], f"stores.{written}.")
        suffix = "age" if values.get("format") == "age" else "md"
        spec = stores.get(name, StoreSpec(name, f"memories/{name}.{suffix}"))
        if "load" in values:
            values["always"] = values.pop("load") == "always"
        if "path" in values:
            values["path"], values["location"] = _placed(root, name, values["path"])
        if name in limits and "limit" in values:
            values["limit"] = min(values["limit"], limits[name])
        stores[name] = spec._replace(**values)
    owners: dict[str, str] = {}
    for spec in stores.values():
        if (other := owners.setdefault(spec.location or spec.path, spec.name)) != spec.name:
            raise LucidError(f"stores {other} and {spec.name} have the same path")
    return stores


def _placed(root: Path, store: str, written: str) -> tuple[str, str | None]:
    """A store's path in the repository and, if it lives outside the brain, where."""
    full = Path(posixpath.normpath(root / posixpath.expanduser(written)))
    if not full.is_relative_to(root):
        return f".lucid/linked/{store}/{full.name}", str(full)
    path = full.relative_to(root).as_posix()
    if path in SINGLE_FILES or path.split("/")[0] in (".git", "skills"):
        raise LucidError(f"stores.{store}.path cannot be {written!r}, which has another use")
    return path, None


def _harnesses(
    tables: dict[str, Any], stores: Mapping[str, StoreSpec], config: hermes.HermesConfig | None
) -> dict[str, Harness]:
    public = tuple(name for name, spec in stores.items() if not spec.private)
    limits = {name: stores[name].limit or usual for name, usual in hermes.DEFAULT_LIMITS.items()}
    switched_off = set(limits) - set(config.enabled) if config else set()
    harnesses = {
        "default": Harness("default", public),
        "hermes": Harness(
            "hermes",
            tuple(name for name in public if name not in switched_off),
            layout="hermes",
        ),
    }
    for name, table in tables.items():
        values = checked(table, SCHEMA["harnesses"], f"harnesses.{name}.")
        if "reads" in values:
            values["reads"] = tuple(find_store(store, stores) for store in values["reads"])
        harness = harnesses.get(name, Harness(name, public))._replace(**values)
        if "store" in values:
            harness = harness._replace(store=find_store(harness.store, stores))
        elif harness.reads and harness.store not in harness.reads:
            harness = harness._replace(store=harness.reads[0])
        harnesses[name] = harness
    own_limits = config.limits if config else limits
    return {
        name: harness._replace(limits=own_limits) if harness.layout == "hermes" else harness
        for name, harness in harnesses.items()
    }


def _dreaming(table: Any) -> DreamSettings:
    dreaming = DreamSettings(**checked(table, SCHEMA["dreaming"], "dreaming."))
    if dreaming.hour > 23:
        raise LucidError(f"dreaming.hour must be from 0 to 23, not {dreaming.hour}")
    for pattern in dreaming.auto_archive:
        try:
            re.compile(pattern)
        except re.error as error:
            raise LucidError(f"dreaming.auto_archive: {pattern!r}: {error}") from None
    return dreaming
