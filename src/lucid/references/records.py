"""What a search for dead references is given, what it finds, and where a text has a name.

They stand apart from the search, whose patterns are slow to compile, for the callers that have
kept its result.
"""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Literal, NamedTuple

Kind = Literal["path", "script", "target", "recipe", "skill", "job"]

_NOUNS = {
    "script": "The script ",
    "target": "The make target ",
    "recipe": "The recipe ",
    "skill": "The skill ",
    "job": "The scheduled job ",
}


class SourceText(NamedTuple):
    file: Path  # absolute; it may lie outside the project, as an agent's memory of it does
    text: str
    is_skill: bool = False


class DeadReference(NamedTuple):
    file: Path
    line: int  # from 1
    kind: Kind
    name: str  # as it is written
    evidence: str  # it follows the name in a sentence: "was deleted in 1a2b3c4 on 2026-03-01"
    new_name: str | None = None  # what to write in place of `name`
    certain: bool = False  # git shows that this very thing went, and the text takes it to be there

    @property
    def message(self) -> str:
        """Return the finding and its evidence as one sentence."""
        return f"{_NOUNS.get(self.kind, '')}{self.name} {self.evidence}."


class AgentAssets(NamedTuple):
    """What is known of the agent that reads the documents."""

    skills: Collection[str] = ()  # the names of those that it has, from anywhere
    archived_skills: Collection[str] = ()
    jobs: str = ""  # the text of its schedule, or nothing if that is not known
    is_home: bool = False  # whether the folder is its own, so that the texts speak of any project


def places_of(name: str, text: str) -> list[tuple[int, int]]:
    """Return the start and end of each place where the text has the name, and no longer one."""
    whole = rf"(?:(?<![\w./-])|(?<=[}}>]/)|(?<=\b_)){re.escape(name)}(?!(?!_\b)[\w-]|[./]\w)"
    return [found.span() for found in re.finditer(whole, text, re.ASCII)]
