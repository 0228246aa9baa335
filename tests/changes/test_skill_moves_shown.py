"""A skill that moves is shown by its SKILL.md alone."""

from lucid.changes.display import as_text
from lucid.model import Blob, FileEdit


def test_the_other_files_of_a_moved_skill_are_not_listed():
    header, script = Blob.of(b"# Brew"), Blob.of(b"boil")
    change = [FileEdit("skills/.archive/tea/notes.md", None, Blob.of(b"new"))]
    for name, blob in (("SKILL.md", header), ("scripts/boil.sh", script)):
        change += [
            FileEdit(f"skills/tea/{name}", blob, None),
            FileEdit(f"skills/.archive/tea/{name}", None, blob),
        ]
    assert as_text(tuple(change)).splitlines() == [
        "@ skills/.archive/tea/notes.md",
        "+ new",
        "@ moved from skills/tea/SKILL.md",
        "@ moved to skills/.archive/tea/SKILL.md",
    ]
