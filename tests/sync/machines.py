"""What the tests of branches, sync and erasure share."""

from pathlib import Path

from lucid.model import digest
from tests.support import all_git_objects, git

FACTS = [
    "The staging server is in Frankfurt",
    "Backups run at 02:00 with restic",
    "The shop closes on Mondays",
    "Invoices go out on the first working day",
]


def id_of(brain, text):
    return next(fact.id for fact in brain.facts if fact.text == text)


def sync_all(*brains):
    for brain in (*brains, *brains[:-1]):
        brain.remote.sync()


def commit_by_hand(root, message="by hand"):
    git(root, "add", "-A")
    git(root, "commit", "-m", message)


def is_clean(brain):
    return not brain.status().uncommitted and not git(brain.root, "status", "--porcelain")


def traces(root, *texts):
    """Where a text, or its digest, is still to be found: in any file, or any git object."""
    needles = [needle for text in texts for needle in (text, digest(text))]
    files = [path for path in Path(root).rglob("*") if path.is_file()]
    found = [str(f) for f in files if any(needle.encode() in f.read_bytes() for needle in needles)]
    for git_dir in (
        file.parent
        for file in files
        if (file.parent / "objects/info").is_dir() and file.name == "HEAD"
    ):
        objects = all_git_objects(root, f"--git-dir={git_dir}")
        found += [f"an object with {needle}" for needle in needles if needle in objects]
    return found
