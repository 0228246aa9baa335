"""The `lucid.toml` that a folder is opened with until it has one, and that it then gets."""

from pathlib import Path

from lucid.harnesses.base import store_tables
from lucid.harnesses.detection import instruction_files, recognise
from lucid.harnesses.registry import HOME_AGENT, home_adapter
from lucid.storage.checkouts import checkout_of
from lucid.storage.folder import OWN_FOLDER
from lucid.storage.permissions import leads_out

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


def first_settings(root: Path, home: Path) -> bytes:
    """Return the settings that suit what is in `home`, for its brain at `root`."""
    if root.name == OWN_FOLDER:
        return _for_project(root, home).encode()
    if (found := recognise(root)) and not found.in_project:
        return f"# This brain is {found.what}, curated where it is.\n\n{found.settings}".encode()
    agent = home_adapter().recognise(root)
    return (f"{agent.settings}\n{_EXAMPLES}" if agent else _EXAMPLES).encode()


def _for_project(root: Path, top: Path) -> str:
    files = instruction_files(top)
    links = [top / file.path for file in files if leads_out(root, top / file.path, top)]
    if links:
        from lucid.workspace.provenance import arrived_links

        # With no git, as in an unpacked archive, nothing shows that the user made a link.
        arrived = links
        if checkout_of(top):
            places = [*links, *(link.parent for link in links)]
            arrived = arrived_links(top / OWN_FOLDER, (), places)
        files = [f for f in files if {top / f.path, (top / f.path).parent}.isdisjoint(arrived)]
    return (
        "# This brain is a project's. Its paths start at PROJECT/.lucid, and Lucid finds the\n"
        f"# project's other files by itself.\n\n{store_tables(files, '../')}"
    )
