"""Small projects with a history."""

from tests.support import git


def write(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, newline="")


def sources(*paths):
    """Files whose contents differ, so that git takes none for a copy of another."""
    return {path: "".join(f"{path} {n}\n" for n in range(12)) for path in paths}


def commit(root, files=(), remove=(), move=()):
    """Make one commit, and return its short id."""
    if not (root / ".git").exists():
        root.mkdir(parents=True, exist_ok=True)
        git(root, "init", "-qb", "main")
    if remove:
        git(root, "rm", "-qr", *remove)
    for old, new in dict(move).items():
        (root / new).parent.mkdir(parents=True, exist_ok=True)
        git(root, "mv", old, new)
    write(root, dict(files))
    git(root, "add", "-Af")
    git(root, "commit", "-qm", "Change")
    return git(root, "rev-parse", "HEAD")[:7]
