"""Parses `lucid.toml`: stores, harnesses and dreaming. The file is the user's to write."""

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from lucid.harnesses import registry
from lucid.harnesses.base import Adapter
from lucid.harnesses.registry import HOME_AGENT, adapter_named
from lucid.model import (
    OWN_LAYOUT,
    DreamSettings,
    Harness,
    IndexSettings,
    LucidError,
    Settings,
    StoreSpec,
)
from lucid.storage.folder import OWN_FOLDER, SETTINGS_FILE, SINGLE_FILES
from lucid.storage.formats.base import FORMATS
from lucid.storage.project_roots import in_project
from lucid.storage.toml import checked, read_toml, unknown
from lucid.workspace.projects import is_personal, sole_project

SCHEMA: dict[str, dict[str, Any]] = {
    "": {
        HOME_AGENT: bool,
        "stores": dict,
        "harnesses": dict,
        "dreaming": dict,
        "sync": dict,
        "index": dict,
    },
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
        "layout": (OWN_LAYOUT, *registry.entry_points()),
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
    "index": {"postgres": str, "name": str},
}

_BUILT_IN_STORES = (
    StoreSpec("MEMORY", "memories/MEMORY.md", scope="agent"),
    StoreSpec("USER", "memories/USER.md"),
    StoreSpec("ARCHIVE", "memories/ARCHIVE.md", always=False, scope="agent"),
    StoreSpec("EPISODES", "memories/EPISODES.md", always=False, scope="agent"),
    StoreSpec("PRIVATE", "memories/PRIVATE.age", "age"),
)


# Other agents take Markdown files in their folders for memories, so there the stores step aside.
_ASIDE = ".lucid/stores"
_OWN_FORMATS = ("delimited", "age")
_PASSWORD_IN_URL, _PASSWORD_KEYWORD = r"://[^/]*:.*@", r"(?i)(password|secret|_key)\s*="
_RESERVED = re.compile(r"(?i)(\.git|skills|\.lucid/(git|local|facts|waiting))(/|$)")


def parse_settings(root: Path, data: bytes) -> Settings:
    """Return the settings of the brain at `root`. Raise LucidError to name a mistake in them."""
    document = read_toml(data, SETTINGS_FILE)
    home = registry.home_adapter()
    try:
        top = checked(document, SCHEMA[""])
        tables = {
            name: checked(table, SCHEMA["harnesses"], f"harnesses.{name}.")
            for name, table in top.get("harnesses", {}).items()
        }
        layouts = {table.get("layout", OWN_LAYOUT) for table in tables.values()}
        in_use = [adapter_named(name) for name in sorted(layouts - {OWN_LAYOUT, HOME_AGENT})]
        if top.get(HOME_AGENT, home.is_home(root)):
            in_use.insert(0, home)
        limits = {name: size for a in in_use for name, size in a.store_limits(root).items()}
        specs = _stores(root, top.get("stores", {}), limits)
        stores = {name: _described(root, spec, in_use) for name, spec in specs.items()}
        harnesses = _harnesses(root, tables, stores, at_home=home in in_use)
        agents = [adapter.name for adapter in in_use]
        agents += [h.layout for h in harnesses.values() if h.native and h.in_use]
        return Settings(
            stores,
            harnesses,
            _dreaming(top.get("dreaming", {})),
            checked(top.get("sync", {}), SCHEMA["sync"], "sync.").get("minutes"),
            tuple(dict.fromkeys(agents)),
            shared_index=_index(top["index"]) if "index" in top else None,
        )
    except LucidError as error:
        raise LucidError(f"{SETTINGS_FILE}: {error}") from None


def find_store(name: str, stores: Mapping[str, StoreSpec]) -> str:
    """Return a store's name, given that, its title or its path. Raise LucidError if none."""
    for known, spec in stores.items():
        if name.casefold() in (known.casefold(), spec.label.casefold(), spec.path.casefold()):
            return known
    raise unknown("store", name, stores)


def place_of(spec: StoreSpec) -> str:
    """Return where the store is: its absolute path if that is outside the brain."""
    return spec.location or spec.path


def _described(root: Path, spec: StoreSpec, in_use: Sequence[Adapter]) -> StoreSpec:
    """Return the store with its scope, its role, and the agents and the project that it reaches."""
    # A brain with stores in Lucid's own formats alone imports no adapter that it does not use.
    adapters = in_use if spec.format in _OWN_FORMATS else registry.all_adapters()
    claims = {a.name: file for a in adapters if (file := a.file_of(spec, a in in_use))}
    if not claims:
        is_local = root.name == OWN_FOLDER and spec.scope == "user"
        return spec._replace(scope="local") if is_local else spec
    file = next(iter(claims.values()))
    place = Path(spec.location or root / spec.path)
    spec = spec._replace(
        scope="user" if file.in_project and is_personal(place.parent) else file.scope,
        role=file.role,
        readers=tuple(claims),
        own_audience=file.own_audience,
    )
    return spec._replace(project=sole_project(root, spec))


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
            aside = f"{_ASIDE}/{stores[name].file_name}".replace(".md", ".txt")
            stores[name] = stores[name]._replace(path=aside)
    owners: dict[str, str] = {}
    for spec in stores.values():
        if (other := owners.setdefault(place_of(spec), spec.name)) != spec.name:
            raise LucidError(f"stores {other} and {spec.name} have the same path")
    return stores


def is_guest(root: Path, stores: Iterable[StoreSpec]) -> bool:
    """Return whether the brain's folder is another agent's, or a project's."""
    if not any(spec.format in ("markdown", "claude") and "/" not in spec.path for spec in stores):
        return False
    return (root / _ASIDE).is_dir() or not (root / "memories").is_dir()


def _placed(root: Path, spec: StoreSpec, written: str, named: str | None) -> dict[str, Any]:
    """Return a store's format, its path in git and, if it is outside the brain, its location."""
    full = Path(posixpath.normpath(in_project(root) / posixpath.expanduser(written)))
    if full.is_relative_to(in_project(root)):
        full = root / full.relative_to(in_project(root))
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
    """Return the format that suits the file. Someone else's Markdown must get no delimiters."""
    if file.name == "memory":
        return "claude"
    is_note = file.suffix == ".md" and file.parent.name != "memories"
    is_projects = any(file.name == known.path for known in registry.project_files())
    is_foreign = is_projects or (is_note and not file.is_relative_to(root))
    return "markdown" if is_foreign else "delimited"


def _harnesses(
    root: Path, tables: dict[str, Any], stores: Mapping[str, StoreSpec], at_home: bool
) -> dict[str, Harness]:
    """Return the declared harnesses, and those that the brain has without being told."""
    declared = {name: _with_store_names(values, stores) for name, values in tables.items()}
    layouts = {"default": OWN_LAYOUT, HOME_AGENT: HOME_AGENT}
    as_guest = stores["MEMORY"].format != "delimited" or is_guest(root, stores.values())
    for spec in stores.values():
        # An agent claims a Markdown file of its own only where its harness is declared already.
        if not (spec.is_agents_own and spec.format == "markdown"):
            for reader in spec.readers:
                if adapter_named(reader).wants_harness(as_guest):
                    layouts[reader] = reader
    for_projects = [name for name, values in declared.items() if values.get("folders")]
    personal = registry.personal_files(root, stores)
    harnesses = {}
    for name in layouts | declared:
        values = {"layout": layouts.get(name, OWN_LAYOUT), **declared.get(name, {})}
        layout = values["layout"]
        in_use = at_home or layout != HOME_AGENT
        closed = _kept_for_others(name, declared)
        if name == layout and layout != OWN_LAYOUT and in_use:
            closed.update(adapter_named(name).switched_off(root))
        withheld = {
            store: agents
            for store, agents in personal.items()
            if {name, layout}.isdisjoint(agents) and store not in {*closed, values.get("store")}
        }
        closed.update(withheld)
        reads = tuple(n for n, spec in stores.items() if not spec.private and n not in closed)
        others = tuple(other for other in for_projects if other != name)
        harness = Harness(name, reads, in_use=in_use, other_projects=others)._replace(**values)
        if "reads" not in values:
            harness = harness._replace(withheld=withheld)
        is_narrowed = declared.get(name) or harness.store in withheld
        if is_narrowed and "store" not in values and harness.store not in harness.reads:
            harness = harness._replace(store=next(iter(harness.reads), harness.store))
        if harness.native:
            adapter = adapter_named(layout)
            harness = adapter.configure(harness._replace(capped=adapter.cuts_prompt), root, stores)
        harnesses[name] = harness
    return harnesses


def _with_store_names(table: dict[str, Any], stores: Mapping[str, StoreSpec]) -> dict[str, Any]:
    values = dict(table)
    if "reads" in values:
        values["reads"] = tuple(find_store(store, stores) for store in values["reads"])
    if "store" in values:
        values["store"] = find_store(values["store"], stores)
    return values


def _kept_for_others(name: str, declared: Mapping[str, dict[str, Any]]) -> set[str]:
    """Return the stores of other projects' harnesses, which this one reads only if told to."""
    kept = {
        store
        for other, values in declared.items()
        if other != name and values.get("folders")
        for store in (*values.get("reads", ()), values.get("store", ""))
    }
    return kept - {declared.get(name, {}).get("store"), *(spec.name for spec in _BUILT_IN_STORES)}


def _index(table: Any) -> IndexSettings:
    from urllib.parse import unquote

    # This comes first, as the other messages may quote a value.
    written = str(table.get("postgres"))
    is_named = re.search(_PASSWORD_KEYWORD, unquote(written)) or "password" in table
    if is_named or re.search(_PASSWORD_IN_URL, written):
        raise LucidError(
            "index.postgres must hold no password, as git keeps this file: "
            "put it in ~/.pgpass or PGPASSWORD"
        )
    values = checked(table, SCHEMA["index"], "index.")
    if not re.match(r"postgres(ql)?://|\s*\w+\s*=", values.get("postgres", "")):
        raise LucidError('index.postgres must name a database, such as "postgresql://me@nas/lucid"')
    if not re.fullmatch(r"[a-z0-9_]{1,50}", values.get("name", "")):
        raise LucidError(
            'index.name must name this brain in the database, such as "home": '
            "up to 50 small letters, digits and _"
        )
    return IndexSettings(**values)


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
