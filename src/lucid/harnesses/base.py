"""The base class of adapters. Every capability has a default, so an adapter can be very short."""

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from lucid.model import (
    Change,
    Harness,
    LucidError,
    Scope,
    Snapshot,
    StoreRole,
    StoreSpec,
    When,
)
from lucid.prompt import loaded_files
from lucid.prompt.parts import Omission, Prompt, Request, Section

if TYPE_CHECKING:
    from lucid.git.project import Project
    from lucid.harnesses.config_edit import SettingsEdit
    from lucid.harnesses.connection import Connection, ConnectRequest
    from lucid.harnesses.transcripts import BrainPlace, Transcript
    from lucid.harnesses.write_queue import Step


class AgentFile(NamedTuple):
    """A file that an agent loads by itself."""

    path: str  # from the project's top folder if `in_project`, and else from the agent's folder
    store: str  # the name of its store; the first file that a folder has is always MEMORY
    scope: Scope = "agent"
    role: StoreRole = "notes"
    cap: int | None = None  # the characters that the default layout shows of it
    format: str = "markdown"
    own_audience: bool = True  # false lets its facts be merged with those of the brain's stores

    @property
    def in_project(self) -> bool:
        return self.scope in ("project", "local")


class ContextFile(NamedTuple):
    """A file on this machine that an agent is told, or that its owner may expect it to be told."""

    path: Path  # absolute, by the name under which the agent finds it; a memory folder is one
    scope: Scope
    when: When = "always"
    why: str = ""  # what makes it load ("imported by CLAUDE.md"), or keeps it from loading
    kind: Literal["instructions", "notes", "persona", "skill"] = "instructions"
    format: str = "markdown"  # of the store that it becomes
    chars: int = 0  # what it adds to every prompt
    disabled: bool = False  # a skill that the agent's settings switch off


class SkillSwitch(NamedTuple):
    """A skill that the agent finds, and whether it is to be offered from now on."""

    name: str
    file: Path  # its SKILL.md, as `context_files` gives it
    enabled: bool


class Memory(NamedTuple):
    """An agent's memory on this machine, which may or may not be a brain yet."""

    label: str
    root: Path


class Recognised(NamedTuple):
    """What a folder holds, and the text of the `lucid.toml` that opens it where it is."""

    what: str
    settings: str
    in_project: bool = False  # the folder is someone's project, so the brain goes in .lucid/


class Finding(NamedTuple):
    """Something that `lucid check` reports."""

    code: str
    message: str
    harms: bool = False  # an agent gets a wrong memory, or cannot keep one
    subjects: tuple[str, ...] = ()  # fact ids, or paths
    file: Path | None = None  # absolute
    line: int | None = None  # from 1
    fix: str = ""  # a sentence on what to do about it
    new_line: str | None = None  # what that line should become, where the fix is mechanical


class OneShot(NamedTuple):
    """One request of `lucid ask`, for the agent's model to answer with no tools."""

    program: str  # the path of the agent's program
    prompt: str
    schema: str  # of the answer, as JSON
    model: str  # empty for the agent's own choice
    root: Path  # the brain's folder
    folder: Path  # an empty one, in which the program runs; it is deleted afterwards


class Command(NamedTuple):
    """How to run an agent's program."""

    arguments: list[str]
    stdin: str = ""
    environment: Mapping[str, str] = {}  # on top of Lucid's own


class Erasure(Protocol):
    """The text that `lucid forget` is erasing."""

    @property
    def texts(self) -> Iterable[str]: ...

    def is_in_record(self, record: Any, /) -> bool: ...

    def scrubbed_bytes(self, data: bytes, /) -> bytes: ...


class Adapter:
    """All that Lucid knows of one agent. In each method, `root` is the brain's folder."""

    title = ""  # the agent's name as people write it
    files: tuple[AgentFile, ...] = ()  # in the order in which the agent loads them
    signs: tuple[str, ...] = ()  # names that are all present in a folder of the agent's own
    project_skills = ""  # the folder in a project that holds its skills, for `lucid import`
    rank = 50  # where two adapters could claim a folder, the lower is asked first
    settings_files: tuple[str, ...] = ()  # in `root`; the brain is read anew when one changes
    cuts_prompt = True  # the agent drops what is past its caps
    wants_constraints_first = False  # Review offers to move constraints to the top of its files
    flat_skill_archive = False  # archived skills lose their category's folder
    write_queue = ""  # the folder in `root` where its writes wait for approval, a JSON file each
    stray_files: tuple[str, ...] = ()  # glob patterns in `root` of files that may quote facts
    out_of_reach = ""  # where the agent keeps text that an erasure cannot reach
    routine_note = ""  # a note of `notes_on` that the app shows only once
    connect_note = ""  # a note of `notes_on` upon which the app offers to connect
    connect_summary = ""  # a few words on what `connect` adds; empty if it has no `connect`
    connect_gain = ""  # a sentence on what the person gains by connecting
    connects_projects = False  # `connect` takes a project, and `disconnect_project` undoes that
    program = ""  # its command on PATH; empty if it has no `one_shot`

    def __init__(self, name: str) -> None:
        self.name = name  # of its entry point, its layout and its harness
        self.title = self.title or name

    # Finding its memory

    def discover(self) -> Iterable[Memory]:
        """Return the agent's memories on this machine, for the app's brain picker."""
        return ()

    def recognise(self, folder: Path) -> Recognised | None:
        """Return how to adopt the folder, if it is the agent's own. By default `signs` decide."""
        own = [file for file in self.files if not file.in_project]
        if own and self.signs and self.is_home(folder):
            return Recognised(f"{self.title}'s memory", self.settings_for(own))
        return None

    def settings_for(self, files: Iterable[AgentFile]) -> str:
        """Return a `lucid.toml` with a store for each file, and a harness for this agent."""
        return f'{store_tables(files)}\n[harnesses.{self.name}]\nlayout = "{self.name}"\n'

    def is_home(self, root: Path) -> bool:
        """Return whether the folder is the agent's own, whatever project files it also holds."""
        return bool(self.signs) and all((root / sign).exists() for sign in self.signs)

    def personal_folders(self) -> Iterable[Path]:
        """Return the folders whose instruction files are for all of the user's projects."""
        return ()

    def known_projects(self) -> Iterable[Path]:
        """Return the folders on this machine in which the agent has been used."""
        return ()

    def memory_folder(self, project: Path) -> Path | None:
        """Return the folder outside a project where the agent keeps its memory of it."""
        return None

    def is_project_memory(self, folder: Path) -> bool:
        """Return whether the folder is the `memory_folder` of some project."""
        return False

    def project_of_memory(self, folder: Path) -> Path | None:
        """Return the project whose `memory_folder` this is, if that project is still on disk."""
        return None

    def is_for_project(self, spec: StoreSpec, place: Path, project: Path) -> bool | None:
        """Return whether the store at `place` is for sessions in a project, or None if unsure."""
        return None

    def context_files(self, project: "Project") -> Iterable[ContextFile]:
        """Return the files of every scope that bear on a session in `project.folder`, in order.

        A skill is given by its SKILL.md. By default they are the project's among `files`.
        """
        for file in self.files:
            path = project.top / file.path
            if file.in_project and path.is_file():
                chars = len(path.read_text("utf-8-sig", "replace")[: file.cap])
                yield ContextFile(path, file.scope, kind=file.role, format=file.format, chars=chars)

    def check_project(self, project: "Project") -> Iterable[Finding]:
        """Return what never reaches the agent from any folder of the project, each with its fix.

        A finding `harms` only if it is certain, and holds whatever is in the user's home folder.
        """
        return ()

    def import_line(self, path: str) -> str:
        """Return the line by which an instruction file loads the one at a relative path, or ""."""
        return ""

    # Its stores and its harness

    def file_of(self, spec: StoreSpec, in_use: bool) -> AgentFile | None:
        """Return the agent's file that the store is, if it is one.

        A project's file counts in any brain. One of the agent's own counts only if the agent is
        `in_use` there, since many agents have a MEMORY.md.
        """
        for file in self.files:
            is_same = (posixpath.basename(file.path), file.format) == (spec.file_name, spec.format)
            if is_same and (file.in_project or in_use):
                return file
        return None

    def store_limits(self, root: Path) -> Mapping[str, int]:
        """Return, by store, the sizes past which the agent refuses to write."""
        return {}

    def switched_off(self, root: Path) -> Iterable[str]:
        """Return the stores that the agent's own settings keep it from reading."""
        return ()

    def wants_harness(self, is_guest: bool) -> bool:
        """Return whether a brain that holds one of its files gets its harness unasked.

        `is_guest` says that the brain lives in an agent's folder or in a project.
        """
        return True

    def configure(self, harness: Harness, root: Path, stores: Mapping[str, StoreSpec]) -> Harness:
        """Return a harness of this layout with what the agent's own settings say of it."""
        return harness

    # Its prompt

    def lay_out(self, request: Request) -> Prompt:
        """Return what the agent gets, from the request alone: by default, each file to its cap."""
        sections, loaded = [], []
        left_out: list[Omission] = []
        stores = loaded_files.readable_stores(request)
        own = [(file, store) for store in stores if (file := self.file_of(store.spec, True))]
        for file, store in sorted(own, key=lambda pair: self.files.index(pair[0])):
            loaded.append(store)
            content = loaded_files.content_of(store)
            if file.cap is not None and len(content) > file.cap:
                why = f"{self.title} stops after {file.cap:,} characters of {file.path}"
                left_out += loaded_files.cut_from(store, file.cap, len(content), why)
            if content.strip():
                ids = loaded_files.shown_ids(store, left_out)
                text = content[: file.cap]
                sections.append(Section(store.spec.name, text, file.cap, len(content), ids))
        prompt = Prompt(request.harness, sections, left_out)
        return loaded_files.completed(prompt, request, loaded, self.title)

    def preview(self, request: Request, root: Path, asides: bool) -> Prompt:
        """Return the prompt that a person is shown. Unlike `lay_out`, this may read other files.

        With `asides`, add what the agent puts elsewhere in its prompt, such as its skills.
        """
        loaded_files.check_readable(request)
        return self.lay_out(request)

    # Its skills

    def skill_usage(self, root: Path) -> Mapping[str, Any]:
        """Return the agent's record of each skill, by name, as `search.usage` reads them."""
        return {}

    def skill_origins(self, root: Path, files: Mapping[str, Path]) -> Mapping[str, str]:
        """Return "stock", "installed" or "agent-made" for those it knows of the named SKILL.md."""
        return {}

    def is_as_shipped(self, root: Path, name: str, folder: Path) -> bool:
        """Return whether the named skill came with the agent, and no file of it has changed."""
        return False

    def switch_skills(
        self, project: "Project", switches: Sequence[SkillSwitch]
    ) -> "list[SettingsEdit]":
        """Return the edits of the agent's settings that disable or enable the skills."""
        raise LucidError(f"Lucid cannot disable or enable a skill for {self.title}")

    def scheduled_jobs(self, root: Path) -> str:
        """Return the text of the agent's scheduled jobs. A skill that it names is in use."""
        return ""

    def record_archiving(self, root: Path, archived: Mapping[str, bool]) -> None:
        """Tell the agent, by name, which skills went into the archive and which came out."""

    # Its conversations

    def transcripts(self, place: "BrainPlace") -> "Iterable[Transcript]":
        """Return the files that may hold the agent's conversations for a brain. Open none."""
        return ()

    # Asking its model

    def one_shot(self, request: OneShot) -> Command:
        """Return how `program` sends the request alone: with no tools, memory, hooks or files."""
        raise LucidError(f"Lucid cannot ask {self.title}")

    def one_shot_answer(self, printed: str) -> str:
        """Return the model's answer in the program's output. Raise LucidError if it has failed."""
        return printed

    # Writes, health and connection

    def parse_write(self, data: bytes) -> "tuple[str, list[Step]]":
        """Return the store and the steps of a file in `write_queue`, or raise LucidError."""
        raise LucidError(f"Lucid cannot read the writes of {self.title}")

    def erased(self, data: bytes, erasure: Erasure, marker: str) -> bytes | None:
        """Return one of `stray_files` without the erased text, or None to delete the file."""
        return erasure.scrubbed_bytes(data)

    def notes_on(
        self, root: Path, change: Change, before: Snapshot, after: Snapshot
    ) -> Iterable[str]:
        """Return what the person should be told of the agent after a write."""
        return ()

    def check(self, root: Path, snapshot: Snapshot) -> Iterable[Finding]:
        """Return what `lucid check` should report of the agent."""
        return ()

    def connect(self, request: "ConnectRequest") -> "Connection":
        """Return the edits to the agent's settings that connect it to the brain."""
        raise LucidError(f"Lucid cannot connect {self.title}: try `lucid connect other`")

    def disconnect(self, root: Path | None) -> "Connection":
        """Return the edits that undo `connect`. `root` is the agent's brain, if that is at hand."""
        raise LucidError(f"Lucid changed no settings of {self.title}, so there is nothing to undo")

    def disconnect_project(self, project: Path) -> "Connection":
        """Return the edits that undo `connect` for the project with that top folder."""
        raise LucidError(f"Lucid connects {self.title} to no single project")


class HookEvent(NamedTuple):
    """One call of `lucid hook`."""

    name: str  # as the agent calls it; empty if the input was no event
    moment: Literal["start", "prompt", "end"] | None  # None for an event that Lucid ignores
    session: str = ""
    folder: str = ""  # the working directory
    prompt: str = ""
    transcript: str = ""  # the file's path


class HookAdapter(Adapter):
    """An agent that runs `lucid hook` during a session, and adds the reply to its context."""

    hook_limit: int  # the most that it takes from a hook, in UTF-16 units

    def started_in(self) -> Path | None:
        """Return the folder where the running session started, if the agent says so."""
        return None

    def loads_whole(self, file: Path, project: Path) -> bool:
        """Return whether a session in the project loads all of the file by itself."""
        return False

    def parse_event(self, data: bytes) -> HookEvent:
        """Return the event on the hook's standard input. Never raise."""
        raise NotImplementedError

    def reply(self, event: HookEvent, context: str, notice: str) -> dict[str, object]:
        """Return the JSON that gives `context` to the agent and shows `notice` to the person."""
        raise NotImplementedError

    def user_turns(self, transcript: Path) -> Iterable[str]:
        """Return what the person typed in a session."""
        return ()


def store_tables(files: Iterable[AgentFile], prefix: str = "") -> str:
    """Return the `[stores]` tables of `lucid.toml` for the files. The first store is MEMORY."""
    return "\n".join(
        f"[stores.{file.store if at else 'MEMORY'}]\n"
        f'path = "{prefix}{file.path}"\nformat = "{file.format}"\n'
        for at, file in enumerate(files)
    )
