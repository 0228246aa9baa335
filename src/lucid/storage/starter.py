"""The first files of a brain. After this, `lucid.toml` is the user's."""

from pathlib import Path

from lucid.storage.disk import make_folder, write_atomically
from lucid.storage.finding import is_brain
from lucid.storage.folder import SETTINGS_FILE, VERSION_FILE
from lucid.storage.hermes import is_hermes_home
from lucid.storage.metadata import FORMAT_VERSION

_HERMES = """\
# A Hermes Agent home: MEMORY and USER take their limits from its config.yaml.
hermes = true
"""
_EXAMPLES = """\
# The stores MEMORY and USER are always loaded; ARCHIVE and EPISODES are recalled by search;
# PRIVATE is encrypted. The harnesses default and hermes always exist. To add your own:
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


def write_first_files(root: Path) -> None:
    make_folder(root)
    if not is_brain(root):
        settings = "\n".join([_HERMES, _EXAMPLES] if is_hermes_home(root) else [_EXAMPLES])
        if not (root / "memories").exists():
            for name in ("MEMORY.md", "USER.md"):
                write_atomically(root / "memories" / name, b"")
        make_folder(root / "skills")
        write_atomically(root / SETTINGS_FILE, settings.encode())
    if not (root / VERSION_FILE).exists():
        write_atomically(root / VERSION_FILE, b"%d\n" % FORMAT_VERSION)
