"""Lucid is a workbench for an AI agent's long-term memory. Programs start at `Brain.open`.

Every public type and error can be imported from here, and is loaded when it is first used.
`brain.py` holds the library's entry point, `model/` the values that all packages share, and
`cli/` the command line. Each package's own docstring says what it holds.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lucid.agent.api import Agent as Agent
    from lucid.agent.policy import Receipt as Receipt
    from lucid.agent.policy import Refusal as Refusal
    from lucid.brain import Brain as Brain
    from lucid.context.skill_files import LoadedSkill as LoadedSkill
    from lucid.conversations.service import Found as Found
    from lucid.conversations.service import Origin as Origin
    from lucid.conversations.turns import Message as Message
    from lucid.erase.forget import Eraser as Eraser
    from lucid.erase.forget import Plan as Plan
    from lucid.exchange.exporter import Export as Export
    from lucid.exchange.importer import Import as Import
    from lucid.exchange.parcel import LeftOut as LeftOut
    from lucid.exchange.service import Exchange as Exchange
    from lucid.git.commits import Commit as Commit
    from lucid.git.runner import GitError as GitError
    from lucid.model import Blob as Blob
    from lucid.model import Change as Change
    from lucid.model import Choice as Choice
    from lucid.model import DreamSettings as DreamSettings
    from lucid.model import Fact as Fact
    from lucid.model import FactEdit as FactEdit
    from lucid.model import FileEdit as FileEdit
    from lucid.model import Harness as Harness
    from lucid.model import IndexSettings as IndexSettings
    from lucid.model import Loss as Loss
    from lucid.model import LucidError as LucidError
    from lucid.model import MarkEdit as MarkEdit
    from lucid.model import Place as Place
    from lucid.model import Proposal as Proposal
    from lucid.model import Reshape as Reshape
    from lucid.model import Settings as Settings
    from lucid.model import Skill as Skill
    from lucid.model import Snapshot as Snapshot
    from lucid.model import Store as Store
    from lucid.model import StoreSpec as StoreSpec
    from lucid.prompt.parts import Omission as Omission
    from lucid.prompt.parts import Prompt as Prompt
    from lucid.prompt.parts import Section as Section
    from lucid.review.ask import Inquiry as Inquiry
    from lucid.review.destinations import Destination as Destination
    from lucid.review.plans import Submission as Submission
    from lucid.review.room import Room as Room
    from lucid.review.room import RoomStep as RoomStep
    from lucid.review.service import Review as Review
    from lucid.search.engine import Indexed as Indexed
    from lucid.search.engine import SkillHit as SkillHit
    from lucid.search.notes import SearchWarning as SearchWarning
    from lucid.services.facts import FactService as FactService
    from lucid.services.history import HistoryService as HistoryService
    from lucid.services.scopes import ScopeMove as ScopeMove
    from lucid.services.scopes import ScopeService as ScopeService
    from lucid.services.skills import SkillService as SkillService
    from lucid.sessions.extraction import Extracted as Extracted
    from lucid.sessions.session import Session as Session
    from lucid.sync.branches import Branch as Branch
    from lucid.sync.branches import Branches as Branches
    from lucid.sync.remote import Remote as Remote
    from lucid.upkeep.health import Finding as Finding
    from lucid.upkeep.status import Status as Status
    from lucid.workspace.discovery import NoBrainError as NoBrainError
    from lucid.workspace.discovery import OtherProjectError as OtherProjectError
    from lucid.workspace.locations import Location as Location
    from lucid.workspace.locations import Locator as Locator
    from lucid.write.external_edits import WorkingState as WorkingState
    from lucid.write.validation import ConflictError as ConflictError
    from lucid.write.validation import ConsentError as ConsentError
    from lucid.write.validation import SecretError as SecretError
    from lucid.write.validation import StoreFullError as StoreFullError
    from lucid.write.writer import Outcome as Outcome

_NAMES_BY_MODULE = {
    "lucid.agent.api": "Agent",
    "lucid.agent.policy": "Receipt Refusal",
    "lucid.brain": "Brain",
    "lucid.context.skill_files": "LoadedSkill",
    "lucid.conversations.service": "Found Origin",
    "lucid.conversations.turns": "Message",
    "lucid.erase.forget": "Eraser Plan",
    "lucid.exchange.exporter": "Export",
    "lucid.exchange.importer": "Import",
    "lucid.exchange.parcel": "LeftOut",
    "lucid.exchange.service": "Exchange",
    "lucid.git.commits": "Commit",
    "lucid.git.runner": "GitError",
    "lucid.model": (
        "Blob Change Choice DreamSettings Fact FactEdit FileEdit Harness Loss LucidError "
        "IndexSettings MarkEdit Place Proposal Reshape Settings Skill Snapshot Store StoreSpec "
    ),
    "lucid.prompt.parts": "Omission Prompt Section",
    "lucid.review.ask": "Inquiry",
    "lucid.review.destinations": "Destination",
    "lucid.review.plans": "Submission",
    "lucid.services.scopes": "ScopeMove ScopeService",
    "lucid.review.room": "Room RoomStep",
    "lucid.review.service": "Review",
    "lucid.search.engine": "Indexed SkillHit",
    "lucid.search.notes": "SearchWarning",
    "lucid.services.facts": "FactService",
    "lucid.services.history": "HistoryService",
    "lucid.services.skills": "SkillService",
    "lucid.sessions.extraction": "Extracted",
    "lucid.sessions.session": "Session",
    "lucid.sync.branches": "Branch Branches",
    "lucid.sync.remote": "Remote",
    "lucid.upkeep.health": "Finding",
    "lucid.upkeep.status": "Status",
    "lucid.workspace.discovery": "NoBrainError OtherProjectError",
    "lucid.workspace.locations": "Location Locator",
    "lucid.write.external_edits": "WorkingState",
    "lucid.write.validation": "ConflictError ConsentError SecretError StoreFullError",
    "lucid.write.writer": "Outcome",
}
_MODULES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}

if not TYPE_CHECKING:  # so that a type checker still reports a name that does not exist
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'lucid' has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)

    def __dir__() -> list[str]:
        return __all__
