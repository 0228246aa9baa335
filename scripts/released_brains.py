"""Write the brains that tests/released/ keeps of a release, with what that release read in them.

Run it with the released Lucid on the path: `python -m scripts.released_brains format-1`.
"""

import io
import json
import os
import sys
import tarfile
import tempfile
from pathlib import Path

from lucid import Brain

FOLDER = Path(__file__).parents[1] / "tests/released"
FIELDS = ("id", "store", "text", "kind", "topic", "created", "source", "expires", "pinned")
NOTES = ["Invoices are due in 30 days", "Invoices are due in 30 days.", "The kiln has two shelves"]
BULLETS = "## Shop\n\n" + "".join(f"- {note}\n" for note in NOTES)
TOPIC = "---\nname: note{0}\ndescription: Note {0}\nmetadata:\n  type: project\n---\n\n{1}\n"
LAYOUTS = {
    "plain": {"memories/MEMORY.md": "\n§\n".join(NOTES)},
    "hermes": {
        "config.yaml": "memory:\n  memory_char_limit: 2200\n",
        "memories/MEMORY.md": "\n§\n".join(NOTES),
        "memories/USER.md": "Prefers short replies",
        "skills/shop/glaze/SKILL.md": "---\nname: glaze\ndescription: Mix a glaze\n---\n\nStir.\n",
    },
    "openclaw": {"SOUL.md": "Be brief.\n", "MEMORY.md": BULLETS, "USER.md": "- Rides a bike\n"},
    "claude": {
        "MEMORY.md": "".join(f"- [Note {n}](note{n}.md) — about the shop\n" for n in range(3)),
        **{f"note{n}.md": TOPIC.format(n, note) for n, note in enumerate(NOTES)},
    },
    "project": {"AGENTS.md": BULLETS, "CLAUDE.md": "- Sign every tag\n"},
}


def contents(brain):
    """Return all that a brain holds, as plain data."""

    def facts(snapshot):
        return [[getattr(fact, name) for name in FIELDS] for fact in snapshot.facts]

    branches = [branch.name for branch in brain.branches.list()]
    return {
        "facts": facts(brain.snapshot()),
        "skills": [[skill.name, skill.archived] for skill in brain.skills],
        "marks": dict(brain.snapshot().marks),
        "waiting": sorted(proposal.id for proposal in brain.review.waiting()),
        "branches": {name: facts(brain.branches.snapshot(name)) for name in branches},
        "commits": {
            commit.rev: [fact.text for fact in brain.snapshot(commit.rev).facts]
            for commit in brain.history.log()
        },
    }


def live_in(root, files):
    """Adopt the files, and leave history, a private fact, a write, a rejection and a branch."""
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    brain = Brain.init(root)
    brain.review.reject(next(proposal for proposal in brain.dream() if proposal.kind == "merge"))
    brain.add("Never fire the kiln unattended", kind="constraint", pinned=True)
    brain.add("The spare key is under the blue pot", "PRIVATE")
    brain.agent().remember("Always wear gloves for glazing", kind="constraint")
    for skill in brain.skills:
        brain.shelf.archive(skill)
    brain.branches.create("trial")
    brain.add("Clay is ordered in March")
    brain.branches.switch("main")
    kiln = next(fact for fact in brain.facts if fact.text == NOTES[2])
    brain.edits.edit(kiln, "The kiln has three shelves", expires="2030-01-01")
    return contents(brain)


def _portable(member):
    """Leave out what belongs to one machine."""
    if "/.lucid/local" in member.name or "/hooks" in member.name or "/logs" in member.name:
        return None
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    return member


def main(name):
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch, "brains")
        os.environ.update(HOME=scratch, LUCID_KEY=str(top / "key.txt"), LUCID_MODEL="off")
        os.environ.update(LUCID_TODAY="2027-01-02", LUCID_HERMES_PYTHON="off", LOGNAME="user")
        read = {layout: live_in(top / layout, files) for layout, files in LAYOUTS.items()}
        (top / "contents.json").write_text(json.dumps(read, indent=1))
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:xz") as archive:
            archive.add(top, ".", filter=_portable)
    (FOLDER / f"{name}.tar.xz").write_bytes(packed.getvalue())


if __name__ == "__main__":
    main(sys.argv[1])
