"""A brain reaches outside its folder only where this machine's user declared or allowed that.

Git is asked once about each place, and the answer is kept, so a prompt seldom has to load it.
"""

from collections.abc import Mapping
from pathlib import Path

from lucid.model import LucidError, StoreSpec
from lucid.storage.local import Local
from lucid.storage.permissions import Permissions, link_place, outside_place, outward_links


def confine(
    root: Path, declared: Mapping[str, StoreSpec], incoming: Mapping[str, StoreSpec]
) -> dict[str, str]:
    """Return, by name, why each store that leads outside the brain may not be read or written.

    `declared` are those of `lucid.toml`, and `incoming` those of a change that is on its way.
    Raise LucidError if a store or one of Lucid's own files is a link outward that git brought.
    """
    links = _not_allowed(root, outward_links(root, declared.values()))
    if links:
        from lucid.workspace.provenance import arrived_links

        refuse_links(root, arrived_links(root, declared.values(), links))
    closed = _closed_stores(root, declared, incoming)
    if links:
        Permissions(root).record({link_place(root, link): True for link in links})
    return closed


def _closed_stores(
    root: Path, declared: Mapping[str, StoreSpec], incoming: Mapping[str, StoreSpec]
) -> dict[str, str]:
    places = {name: outside_place(root, spec) for name, spec in {**declared, **incoming}.items()}
    if not any(places.values()) or not Local(root).is_brain:  # then Lucid chose the stores itself
        return {}
    permissions = Permissions(root)
    known = permissions.read() or {}
    wanted = {outside_place(root, spec) for spec in declared.values()}
    if new := {place for place in wanted if place and place not in known}:
        from lucid.workspace.provenance import came_with_git, declared_here

        own = declared_here(root, declared.values(), new)
        own |= came_with_git(root, declared.values(), new - own)
        known |= {place: place in own for place in new}
        permissions.record(known)
    return {
        name: f"the store {name} is closed, because it is outside the brain's own files, "
        f"at {place}, and may have been declared elsewhere: `lucid allow` opens it"
        for name, place in places.items()
        if place and not known.get(place)
    }


def refuse_links(root: Path, links: list[Path]) -> None:
    """Raise LucidError unless the user has allowed each of the links."""
    for link in _not_allowed(root, links):
        raise LucidError(
            f"the link {link_place(root, link)} leads outside the brain, and came with git: "
            "delete it, or run `lucid allow`"
        )


def _not_allowed(root: Path, links: list[Path]) -> list[Path]:
    known = (Permissions(root).read() or {}) if links else {}
    return [link for link in links if not known.get(link_place(root, link))]
