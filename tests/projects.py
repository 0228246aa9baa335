"""Projects with their own git repositories."""

from tests.support import git

RULE = "Never push to main"
INSTRUCTIONS = f"# Rules\n\n- {RULE}\n- Tests run with make check\n"


def commit_all(folder, message="Change it"):
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", message)


def make_project(folder, files=None):
    """Make a repository whose one commit holds the files, by default an AGENTS.md."""
    folder.mkdir(parents=True)
    git(folder, "init", "-qb", "main")
    for name, text in ({"AGENTS.md": INSTRUCTIONS} if files is None else files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "main.py").write_text("")
    commit_all(folder)
    return folder
