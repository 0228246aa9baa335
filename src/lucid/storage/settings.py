"""`lucid.toml`: stores, harnesses and dreaming. It is the user's file, and Lucid only reads it."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from lucid.harnesses.hermes import home_folder
from lucid.harnesses.openclaw import workspace_files
from lucid.model import DreamSettings, Harness, LucidError, Settings, StoreSpec
from lucid.storage.folder import SETTINGS_FILE, SINGLE_FILES
from lucid.storage.formats.registry import FORMATS
from lucid.storage.projects import INSTRUCTION_FILES
from lucid.storage.toml import checked, read_toml, unknown

LAYOUTS = ("lucid", "hermes", "claude-code", "openclaw", "codex")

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


# Other agents take Markdown files in their folders for memories, so there the stores step aside.
_ASIDE = ".lucid/stores"
_RESERVED = re.compile(r"(?i)(\.git|skills|\.lucid/(git|local|facts|waiting))(/|$)")
_READERS = {"AGENTS.md": "codex", "CLAUDE.md": "claude-code", "CLAUDE.local.md": "claude-code"}


def parse_settings(root: Path, data: bytes) -> Settings:
    document = read_toml(data, SETTINGS_FILE)
    is_hermes = bool(document.get("hermes", home_folder.is_configured_home(root)))
    config = home_folder.read_config(root) if is_hermes else None
    try:
        top = checked(document, SCHEMA[""])
        stores = _stores(root, top.get("stores", {}), config.limits if config else {})
        return Settings(
            stores,
            _harnesses(root, top.get("harnesses", {}), stores, config),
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


def file_name(spec: StoreSpec) -> str:
    return posixpath.basename(spec.path)


def place_of(spec: StoreSpec) -> str:
    """Return where the store is: its absolute path if that is outside the brain."""
    return spec.location or spec.path


def reader_of(spec: StoreSpec) -> str | None:
    """The harness that loads a store of this format and name by itself."""
    if spec.format == "claude":
        return "claude-code"
    return _READERS.get(file_name(spec)) if spec.format == "markdown" else None


def _stores(root: Path, tables: dict[str, Any], limits: Mapping[str, int]) -> dict[str, StoreSpec]:
    stores = {spec.name: spec._replace(limit=limits.get(spec.name)) for spec in _BUILT_IN_STORES}
    placed = set()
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
            placed.add(name)
            values |= _placed(root, spec, values["path"], values.get("format"))
        elif values.get("format") == "claude":
            values["path"] = f"memories/{name}"
        if name in limits and "limit" in values:
            values["limit"] = min(values["limit"], limits[name])
        stores[name] = spec._replace(**values)
    if is_guest(root, stores.values()):
        for name in stores.keys() - placed:
            aside = f"{_ASIDE}/{file_name(stores[name])}".replace(".md", ".txt")
            stores[name] = stores[name]._replace(path=aside)
    owners: dict[str, str] = {}
    for spec in stores.values():
        if (other := owners.setdefault(place_of(spec), spec.name)) != spec.name:
            raise LucidError(f"stores {other} and {spec.name} have the same path")
    return stores


def is_guest(root: Path, stores: Iterable[StoreSpec]) -> bool:
    """Whether the brain's folder is another agent's, or a project's."""
    if not any(spec.format in ("markdown", "claude") and "/" not in spec.path for spec in stores):
        return False
    return (root / _ASIDE).is_dir() or not (root / "memories").is_dir()


def _placed(root: Path, spec: StoreSpec, written: str, named: str | None) -> dict[str, Any]:
    """A store's format, its path in the repository and, if it lives outside the brain, where."""
    full = Path(posixpath.normpath(root / posixpath.expanduser(written)))
    store_format = named or (spec.format if spec.private else _usual_format(root, full))
    if store_format == "claude" and full.name == "MEMORY.md":
        full = full.parent
    if not full.is_relative_to(root):
        path = f".lucid/linked/{spec.name}/{full.name}"
        return {"format": store_format, "path": path, "location": str(full)}
    path = full.relative_to(root).as_posix()
    if path in SINGLE_FILES or _RESERVED.match(path):
        raise LucidError(f"stores.{spec.name}.path cannot be {written!r}, which has another use")
    return {"format": store_format, "path": path}


def _usual_format(root: Path, file: Path) -> str:
    """Someone else's Markdown file must not be given delimiters."""
    if file.name == "memory":
        return "claude"
    is_note = file.suffix == ".md" and file.parent.name != "memories"
    is_foreign = file.name in INSTRUCTION_FILES or (is_note and not file.is_relative_to(root))
    return "markdown" if is_foreign else "delimited"


def _harnesses(
    root: Path,
    tables: dict[str, Any],
    stores: Mapping[str, StoreSpec],
    config: home_folder.HermesConfig | None,
) -> dict[str, Harness]:
    declared = {name: _harness_values(name, table, stores) for name, table in tables.items()}
    limits = {
        name: stores[name].limit or usual for name, usual in home_folder.DEFAULT_LIMITS.items()
    }
    switched_off = set(limits) - set(config.enabled) if config else set()
    # Where the brain's main store is an agent's own file, that agent's preview needs no settings.
    readers = filter(None, map(reader_of, stores.values()))
    at_home = stores["MEMORY"].format != "delimited" or is_guest(root, stores.values())
    layouts = {"default": "lucid", "hermes": "hermes"}
    layouts |= {reader: reader for reader in readers if at_home or reader == "codex"}
    harnesses = {}
    for name in (*layouts, *declared):
        closed = _kept_for_others(name, declared) | (switched_off if name == "hermes" else set())
        reads = tuple(n for n, spec in stores.items() if not spec.private and n not in closed)
        values = declared.get(name, {})
        harness = Harness(name, reads, layout=layouts.get(name, "lucid"))._replace(**values)
        if values and "store" not in values and harness.store not in harness.reads:
            harness = harness._replace(store=next(iter(harness.reads), harness.store))
        if harness.layout == "hermes":
            harness = harness._replace(limits=config.limits if config else limits)
        elif harness.layout == "openclaw":
            memory = stores["MEMORY"]
            workspace = Path(memory.location or root / memory.path).parent
            harness = harness._replace(limits=workspace_files.limits(workspace))
        harnesses[name] = harness
    return harnesses


def _harness_values(name: str, table: Any, stores: Mapping[str, StoreSpec]) -> dict[str, Any]:
    values = checked(table, SCHEMA["harnesses"], f"harnesses.{name}.")
    if "reads" in values:
        values["reads"] = tuple(find_store(store, stores) for store in values["reads"])
    if "store" in values:
        values["store"] = find_store(values["store"], stores)
    return values


def _kept_for_others(name: str, declared: Mapping[str, dict[str, Any]]) -> set[str]:
    """The stores of other projects' harnesses, which this one reads only if it names them."""
    kept = {
        store
        for other, values in declared.items()
        if other != name and values.get("folders")
        for store in (*values.get("reads", ()), values.get("store", ""))
    }
    return kept - {declared.get(name, {}).get("store"), *(spec.name for spec in _BUILT_IN_STORES)}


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
