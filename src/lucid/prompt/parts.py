"""What a prompt is built from, and what comes out."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lucid.model import Fact, Harness, Scope, Skill, Snapshot

SECTION_GAP = "\n\n"
_SKILLS_SECTION = "Skills"  # how every layout begins the name of its list of skills
_CHARACTERS_A_TOKEN = 4


class Request(NamedTuple):
    """All that a prompt is built from."""

    snapshot: Snapshot
    harness: Harness
    today: str
    skills: Sequence[Skill] = ()
    matched: Sequence[tuple[Skill, str]] = ()  # the skills that fit the task, with their bodies
    recalled: Sequence[Fact] = ()
    folder: Path | None = None  # where the session starts; if None, only the stores are known
    places: Mapping[str, Path] = {}  # by store: where its file or its folder really is
    paths: tuple[str, ...] = ()  # of the project's files, from its top, if they have been listed


class Section(NamedTuple):
    """One part of a prompt, such as a file or the list of skills."""

    name: str
    text: str
    limit: int | None = None  # where the harness holds the section to a size of its own
    used: int | None = None  # what it counts against that limit
    facts: tuple[str, ...] = ()
    skills: tuple[str, ...] = ()  # those whose whole text is here
    for_task: bool = False
    file: str = ""  # the name of the file that it comes from, as people write it
    scope: Scope | None = None

    @property
    def title(self) -> str:
        return self.file or self.name


class Unsent(NamedTuple):
    """A file that bears on a session, but is not in the prompt at its start."""

    file: str  # its name as people write it
    when: str  # "on demand" or "never"
    why: str
    scope: Scope


class Omission(NamedTuple):
    """A fact or a skill that is not in the prompt, and why."""

    subject: Fact | Skill
    why: str
    cut: bool = False  # for want of room, and not by the harness's settings


class Prompt(NamedTuple):
    """What a harness is told, and what it is not."""

    harness: Harness
    sections: Sequence[Section]
    left_out: Sequence[Omission] = ()
    notes: Sequence[str] = ()
    asides: Sequence[Section] = ()  # what the harness adds elsewhere in its prompt, by itself
    unsent: Sequence[Unsent] = ()

    @property
    def text(self) -> str:
        return SECTION_GAP.join(section.text for section in self.sections)

    @property
    def skills_size(self) -> int:
        """Return the characters of the list of skills, with its headings and introduction."""
        listings = (s for s in self.sections if s.name.startswith(_SKILLS_SECTION) and not s.file)
        return sum(len(section.text) for section in listings)


def estimate_tokens(text: str) -> int:
    """Return a rough count: four ASCII characters make a token, and any other makes one."""
    plain = len(text.encode("ascii", "ignore"))
    return -(-plain // _CHARACTERS_A_TOKEN) + len(text) - plain


def utf16_size(text: str) -> int:
    """Return a text's length as a JavaScript program counts it."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
