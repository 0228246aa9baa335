"""The first files of a brain. After this, `lucid.toml` is the user's."""

from pathlib import Path

from lucid.git.discovery import hide_own_folder
from lucid.harnesses.detection import recognise
from lucid.harnesses.registry import HOME_AGENT, home_adapter
from lucid.storage.disk import make_folder, write_atomically
from lucid.storage.folder import OWN_FOLDER, SETTINGS_FILE, VERSION_FILE
from lucid.storage.local import LOCK, Local
from lucid.storage.metadata import FORMAT_VERSION
from lucid.storage.permissions import Permissions
from lucid.storage.projects import mark_if_in_project
from lucid.workspace.discovery import root_in

_EXAMPLES = f"""\
# The stores MEMORY and USER are always loaded; ARCHIVE and EPISODES are recalled by search;
# PRIVATE is encrypted. The harnesses default and {HOME_AGENT} always exist. To add your own:
#
# [stores.WORK]
# load = "always"
# limit = 4000
#
# [harnesses.telegram]
# reads = ["USER", "MEMORY", "ARCHIVE"]
# store = "MEMORY"
# topics = ["home", "travel"]
# skills = ["home"]
# budget = 6000
# writes = "review"
#
# [dreaming]
# equivalents = [["k8s", "Kubernetes"]]
"""


def write_first_files(folder: Path) -> Path:
    """Write what the folder lacks. Return the brain's root: the folder, or its `.lucid`."""
    make_folder(folder)
    root = root_in(folder) or _start(folder)
    if not Local(root).path(LOCK).exists():  # from now on, what is typed here is the user's own
        Permissions(root).record({})
    if not (root / VERSION_FILE).exists():
        write_atomically(root / VERSION_FILE, b"%d\n" % FORMAT_VERSION)
    return root


def _start(root: Path) -> Path:
    if found := recognise(root):
        settings = f"# This brain is {found.what}, curated where it is.\n\n{found.settings}"
        if found.in_project:
            hide_own_folder(root)
            root /= OWN_FOLDER
    else:
        home = home_adapter().recognise(root)
        settings = f"{home.settings}\n{_EXAMPLES}" if home else _EXAMPLES
        if not (root / "memories").exists():
            if not home:
                mark_if_in_project(root)
            for name in ("MEMORY.md", "USER.md"):
                write_atomically(root / "memories" / name, b"")
        make_folder(root / "skills")
    write_atomically(root / SETTINGS_FILE, settings.encode())
    return root
