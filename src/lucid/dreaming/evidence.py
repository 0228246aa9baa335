"""All that a dream may look at. Detectors read nothing else."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from lucid.model import Blob, Fact, Settings, Skill, Snapshot
from lucid.recall.usage import SkillUsage

Embed = Callable[[Sequence[str]], NDArray[np.float32]]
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
    referenced: Mapping[str, str] = field(default_factory=dict)  # fact id -> day last recalled
    tracked_since: str | None = None  # the day from which recalls were recorded
    breaches: Sequence[Fact] = ()  # protected facts as they were before someone else's edit
    # The files that may hold a credential. None if all have yet to be scanned.
    suspect_files: Mapping[str, Blob] | None = None
    embed: Embed | None = None  # unit vectors, a row a text; None without the model
    progress: Progress = lambda stage, done: None
