"""All that a dream may look at. Detectors read nothing else."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from lucid.dreaming.project import ProjectEvidence
from lucid.model import Blob, Fact, Settings, Skill, Snapshot, digest
from lucid.references.records import DeadReference
from lucid.search.usage import SkillUsage
from lucid.text.credentials import secrets_in

# Told the stage and the share of it that is done. It may raise to cancel the dream.
Progress = Callable[[str, float], None]


@dataclass(frozen=True)
class Evidence:
    snapshot: Snapshot
    settings: Settings
    today: str
    skills: Sequence[Skill] = ()
    skill_usage: Mapping[str, SkillUsage] = field(default_factory=dict)
    scheduled: str = ""  # the text of the scheduler's jobs, which may name skills
    dead: Mapping[str, Sequence[DeadReference]] = field(default_factory=dict)  # by file
    project: ProjectEvidence = field(default_factory=ProjectEvidence)
    referenced: Mapping[str, str] = field(default_factory=dict)  # fact id -> day last recalled
    tracked_since: str | None = None  # the day from which recalls were recorded
    breaches: Sequence[Fact] = ()  # protected facts as they were before someone else's edit
    # The files that may hold a credential. None if all have yet to be scanned.
    suspect_files: Mapping[str, Blob] | None = None
    target: int | None = None  # the percentage of its limit to make room down to, if asked for
    # Gives what a function computes, or what it did for the same name and key before.
    memo: Callable[[str, str, Callable[[], Any]], Any] = lambda name, key, compute: compute()
    progress: Progress = lambda stage, done: None

    @cached_property
    def positions(self) -> Mapping[str, int]:
        """Return the place of each fact in the order of the files, by id. A new one comes last."""
        facts = self.snapshot.facts
        return defaultdict(facts.__len__, {fact.id: at for at, fact in enumerate(facts)})

    @cached_property
    def skill_texts(self) -> Mapping[Skill, str]:
        """Return the skills that a proposal may change: in use, in the brain, with no secret."""
        files, marks = self.snapshot.files, self.snapshot.marks
        suspects = files if self.suspect_files is None else self.suspect_files
        return {
            skill: files[skill.path].text()
            for skill in self.skills
            if skill.path in files
            and not (skill.archived or skill.outside)
            and not (skill.path in suspects and secrets_in(files[skill.path], marks))
        }

    def about_skills(self, name: str, compute: Callable[[], Any]) -> Any:
        """Return plain data that depends only on the skills, computed once while they stay."""
        files = self.snapshot.files
        held = [
            (s.path, files[s.path].id, s in self.skill_texts)
            for s in self.skills
            if s.path in files
        ]
        return self.memo(name, digest(repr(held)), compute) if held else compute()
