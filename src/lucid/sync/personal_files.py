"""Keeps a person's own files out of a project's sync, in both directions, until they agree."""

import json
from contextlib import suppress

from lucid.git import refs
from lucid.storage.folder import FOUND_SKILLS, OWN_FOLDER, WAITING_FOLDER
from lucid.storage.metadata import metadata_path
from lucid.workspace.loader import Workspace
from lucid.workspace.revisions import repository_of
from lucid.workspace.shared_files import is_personal_store
from lucid.write.validation import ConsentError

_AGREED = "personal-files-synced.json"


def check_personal_files(
    workspace: Workspace, remote: str, theirs: list[str], confirmed: bool
) -> None:
    """Raise ConsentError if a sync with the commits `theirs` would send or change such a file.

    The person's answer holds for those files and that remote from then on.
    """
    if workspace.root.name != OWN_FOLDER:
        return
    address = refs.remotes(repository_of(workspace).git)[remote]
    agreed: dict[str, list[str]] = {}
    with suppress(ValueError):
        agreed = json.loads(workspace.local.read(_AGREED) or b"")
    names = sorted(_exchanged(workspace, theirs) - set(agreed.get(address, ())))
    if names and not confirmed:
        raise ConsentError(
            f"the history also holds {', '.join(names)}, which the project's team does not get. "
            f"A sync shows that to whoever reads {remote}, and lets them change it"
        )
    if names:
        agreed[address] = [*agreed.get(address, ()), *names]
        workspace.local.write(_AGREED, json.dumps(agreed).encode())


def _exchanged(workspace: Workspace, theirs: list[str]) -> set[str]:
    """Return the names of the personal files that either side's new commits touch."""
    git = repository_of(workspace).git
    common = [base for tip in theirs if (base := refs.merge_base(git, workspace.head(), tip))]
    new = ("HEAD", *theirs, *(f"^{base}" for base in common))
    listing = ("log", "--format=", "--name-only", "--no-renames", "-m")
    paths = set(git.text(*listing, *new).splitlines())
    names = set()
    for spec in workspace.settings.stores.values():
        if is_personal_store(spec, workspace.home):
            own = (f"{spec.path}/", f"{metadata_path(spec.name)}/")
            quoted = (f'-S"{spec.name}"', *new, "--", WAITING_FOLDER)
            if any(f"{path}/".startswith(own) for path in paths) or git.text(*listing, *quoted):
                names.add(spec.label)
    teams = {skill.path for skill in workspace.skills() if skill.scope == "project"}
    skills = (path for path in paths - teams if path.startswith(FOUND_SKILLS))
    return names | {f"the skill {path.split('/')[2]}" for path in skills}
