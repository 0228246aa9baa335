"""Deciding which of the names in a project's texts are dead."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from lucid.git.project import Project
from lucid.git.removals import UNCOMMITTED
from lucid.references.cues import is_input, is_tentative, may_be_elsewhere, says_absent
from lucid.references.mentions import Mention, has_extension, mentions_in
from lucid.references.paths import Fate, PathIndex, Paths
from lucid.references.records import AgentAssets, DeadReference, SourceText, places_of
from lucid.references.tasks import RUNNERS, Tasks
from lucid.storage.checkouts import real_path
from lucid.storage.folder import GENERATED_FOLDERS, SKILL_FILE, SUPPORT_FOLDERS

_OUTPUT_FOLDERS = {*GENERATED_FOLDERS, ".git", ".venv", "vendor", "dist", "target", "tmp"}
_COMMON_FILE = re.compile(
    r"[A-Z]+\.md|(?i:index|main|mod|lib|app|page|route|layout|types|utils|config|setup|__init__)\."
)
_PLACEHOLDER = re.compile(
    r"(?i)(?<![a-z])(?:foo|bar|baz|my|your|some|example|name|new|file|module|feature|thing"
    r"|[xyn])(?![a-z])"
)
_OF_A_SKILL = re.compile(rf"(?:{'|'.join(SUPPORT_FOLDERS)})/|\.md\b|\]\((?!http|#)|[Ss]kill|技能")
_SOURCE_FILE = re.compile(
    r"\.(?:mdx?|rst|py|[cm]?[jt]sx?|go|rs|rb|java|kt|swift|php|cs|c|h|cpp|sh|vue|svelte|exs?|sql|s?css"
    r"|proto|tf|dart|scala|lua|zig)$|Dockerfile"
)


def dead_references(project: Project, documents: Iterable[SourceText]) -> list[DeadReference]:
    """Return the dead references in the documents, in their order. Git is asked once for all."""
    return ReferenceCheck(project, AgentAssets()).run(documents)


class _Missing(NamedTuple):
    """A path that a document names and that the project lacks."""

    document: SourceText
    mention: Mention
    places: list[str]  # where it could be meant to be, the likeliest first
    ending: str  # what another path must end in to be the one meant; empty if none can be
    has_namesake: bool  # whether such a path exists


class ReferenceCheck:
    """One look at a project. Afterwards `paths.watched` holds what the result rests on."""

    def __init__(self, project: Project, agent: AgentAssets) -> None:
        self.paths, self._agent, self._top = Paths(project), agent, project.top
        # For each file's drawn trees: the folders that show a real entry, and by how many the
        # real entries lead. A tree that is mostly wrong is of something else.
        self._drawn: set[tuple[Path, str]] = set()
        self._real_entries: Counter[Path] = Counter()
        self._tasks = cache(lambda kind: Tasks(self.paths, kind))
        self._folder_of = cache(lambda file: self._inside(real_path(file.parent)))

    def run(self, documents: Iterable[SourceText]) -> list[DeadReference]:
        """Return the dead references, each once for a line."""
        found: list[DeadReference | None] = []
        missing: list[_Missing] = []
        order: dict[Path, int] = {}
        for document in documents:
            order.setdefault(document.file, len(order))
            for mention in self._mentions(document):
                if mention.kind == "path":
                    missing += self._missing(document, mention)
                elif mention.kind in RUNNERS:
                    found.append(self._task(document, mention))
                else:
                    found.append(self._skill_or_job(document, mention))
        found += self._dead_paths(missing)
        unique = {(dead.file, dead.line, dead.name): dead for dead in found if dead}
        return sorted(unique.values(), key=lambda dead: (order[dead.file], dead.line))

    def _mentions(self, document: SourceText) -> Iterator[Mention]:
        if not (self._agent.is_home and document.is_skill):
            return mentions_in(document.text)
        # A library's skills come from many hands and speak of any project.
        return (
            mention._replace(folders=())
            for mention in mentions_in(document.text, _OF_A_SKILL)
            if mention.kind != "path"
            or mention.setting == "link"
            or _OF_A_SKILL.search(mention.name)
        )

    def _inside(self, path: Path) -> str | None:
        if not path.is_relative_to(self._top):
            return None
        return "/".join(path.relative_to(self._top).parts)

    def _missing(self, document: SourceText, mention: Mention) -> Iterator[_Missing]:
        """Yield the mention if no reading of it finds a file, without asking git's history."""
        name = posixpath.normpath(mention.name)
        places = self._places(document, mention)
        if not places or any(map(self.paths.on_disk, places)):
            if places and mention.setting == "tree":
                self._drawn.add((document.file, posixpath.dirname(name)))
                self._real_entries[document.file] += 1
            return
        if mention.setting == "tree":
            self._real_entries[document.file] -= 2
        is_anchored = mention.setting == "link" or name.startswith(("/", "~", "../"))
        if self._agent.is_home and document.is_skill:
            places = places[:1]
        ending = "" if is_anchored else name
        if mention.setting == "tree" and not self.paths.present.ending_in(name.partition("/")[0]):
            ending = name.partition("/")[2]  # The drawing may begin with the project's own name.
        has_namesake = any(path not in places for path in self.paths.present.ending_in(ending))
        # Each package and each skill has files of the same names, but means its own.
        is_local = "/" in name and self._folder_of(document.file)
        if (is_local or not has_namesake) and not says_absent(mention):
            if self.paths.removals:
                self.paths.removals.start_reading()
            yield _Missing(document, mention, places, ending, has_namesake)

    def _places(self, document: SourceText, mention: Mention) -> list[str]:
        """Return the paths in the project that a name may stand for."""
        name, own = mention.name, self._folder_of(document.file)
        if mention.setting == "link":
            if own is None and os.path.lexists(f"{document.file.parent}/{name}"):
                return []
            bases, name = ([""], name[1:]) if name.startswith("/") else ([own or "", ""], name)
        elif name.startswith(("/", "~")):
            inside = self._inside(Path(os.path.normpath(os.path.expanduser(name))))
            return [inside] if inside else []
        elif not self._agent.is_home and self._is_under_outer_folder(mention):
            return []
        else:
            starts = [own or "", *(p.as_posix() for p in Path(own or "").parents)]
            named = [posixpath.join(s, f) for f in mention.folders for s in (starts[0], "")]
            bases = [*starts, *named]
        joined = (posixpath.normpath(posixpath.join(base, name)) for base in bases)
        places = list(dict.fromkeys(joined))
        if places[0].startswith(".."):
            return []
        root, _, below = name.partition("/")
        if mention.setting == "tree" and not self.paths.on_disk(posixpath.join(own or "", root)):
            places += (posixpath.normpath(posixpath.join(base, below)) for base in (own or "", ""))
        return [place for place in places if not place.startswith(("..", "/", "~"))]

    def _is_under_outer_folder(self, mention: Mention) -> bool:
        """Return whether the heading or the lead-in puts its names in a folder of another place."""
        outer = (f for f in mention.folders if f.startswith(("/", "~")) and f in mention.above)
        # One part alone, such as /api, is more likely a route or a folder from the project's top.
        folders = (Path(os.path.expanduser(folder)) for folder in outer if "/" in folder[1:])
        return any(self._top.name not in folder.parts for folder in folders)

    def _dead_paths(self, missing: list[_Missing]) -> Iterator[DeadReference | None]:
        paths, removals = self.paths, self.paths.removals if missing else None
        tracked = {place for each in missing for place in each.places if paths.is_listed(place)}
        unstaged = PathIndex(removals.unstaged(tracked) if removals else ())
        judged = []
        for each in missing:
            if not tracked.isdisjoint(each.places):
                is_meant = _SOURCE_FILE.search(each.ending) or "/" in each.mention.name
                if is_meant and any(map(unstaged.ending_in, each.places)):
                    yield _dead(each.document, each.mention, Fate(f"was deleted {UNCOMMITTED}"))
            elif right := self._in_other_case(each):
                fate = Fate(f"differs in case from {right}", right)
                yield _dead(each.document, each.mention, fate)
            elif (path := self._removed(each) or self._never_there(each)) and self._is_own(path):
                judged.append((each, path))
        ignored: Collection[str] = ()
        if removals:
            # A rule for a folder matches only a path that ends in a slash.
            asked = {path + end for _, path in judged for end in ("", "/")}
            ignored = {path.rstrip("/") for path in removals.ignored(asked)}
            if self._agent.is_home:  # A brain's rules ignore all but the brain, scripts included.
                ignored -= {
                    path for each, path in judged if _is_full_script_path(each.mention.name)
                }
            kept = (path for _, path in judged if path not in ignored)
            removals.read_renames(set(filter(None, map(paths.removal, kept))))
        yield from (self._dead_path(each, path) for each, path in judged if path not in ignored)

    def _in_other_case(self, missing: _Missing) -> str | None:
        """Return the name as it is really spelt, if only capitals keep it from being found."""
        mention = missing.mention
        is_link, is_bare = mention.setting == "link", "/" not in mention.name.rstrip("/")
        if missing.has_namesake or (not is_link and may_be_elsewhere(mention.sentence)):
            return None
        # "Docs/Tests" is likely prose, and "Next.js" a product.
        is_path = has_extension(mention.name) or mention.name.endswith("/")
        is_path |= mention.name.count("/") > 1
        is_doubtful = is_bare and (mention.setting == "prose" or self._agent.is_home)
        if not is_link and (is_doubtful or not is_path):
            return None
        ending_in = self.paths.present.ending_in_any_case
        places = set(map(str.lower, missing.places))
        namesakes = ending_in(posixpath.basename(missing.places[0]))
        found = [path for path in namesakes if path.lower() in places]
        if not (found or is_bare or self._agent.is_home):
            found = ending_in(missing.ending)
        spellings = {_in_case_of(mention.written, real) for real in found} - {mention.written}
        return spellings.pop() if len(spellings) == 1 else None

    def _is_own(self, path: str) -> bool:
        return _OUTPUT_FOLDERS.isdisjoint(path.split("/")) and not self.paths.is_foreign(path)

    def _removed(self, missing: _Missing) -> str | None:
        """Return the path that the name stood for, if git has seen it removed."""
        mention, name = missing.mention, posixpath.normpath(missing.mention.name)
        is_bare = "/" not in name and mention.setting != "link"
        is_plain = has_extension(name) or mention.name.endswith("/")
        if not is_plain and mention.setting == "prose":
            return None
        if missing.has_namesake:
            own = missing.places[0]
            return own if is_plain and self.paths.removal(own) else None
        is_unsure = is_tentative(mention.sentence)
        exact = next(filter(self.paths.removal, missing.places), None)
        if is_bare and (is_unsure or self._agent.is_home) and not _SOURCE_FILE.search(name):
            return None
        is_vague = is_bare and (not _SOURCE_FILE.search(name) or _COMMON_FILE.match(name))
        elsewhere = (
            [] if self._agent.is_home or is_vague else self.paths.past.ending_in(missing.ending)
        )
        path = exact or next(iter(elsewhere), None)
        if path and not is_plain:  # It may be a module, or a program that is built.
            is_folder = path in self.paths.past.folders
            return path if (is_folder or not is_bare) and not self._is_module(missing) else None
        return path

    def _is_module(self, missing: _Missing) -> bool:
        """Return whether a name with no extension is that of a file which has one."""
        return not self.paths.without_extensions.isdisjoint(missing.places)

    def _never_there(self, missing: _Missing) -> str | None:
        """Return the path meant, if the text leaves no doubt of it though git never saw it."""
        mention, path = missing.mention, missing.places[0]
        name = posixpath.normpath(mention.name)
        if missing.has_namesake or _PLACEHOLDER.search(name):
            return None
        if mention.setting == "link":
            is_inside = self._folder_of(missing.document.file) is not None
            if self._agent.is_home and not missing.document.is_skill:
                # A memory may link into a project that is not known here.
                is_inside &= name.endswith(".md") and self.paths.on_disk(posixpath.dirname(path))
            is_file = is_inside and has_extension(name) and not name.startswith("/")
            return path if is_file and not self._is_module(missing) else None
        is_source = bool(_SOURCE_FILE.search(name))
        is_needed = is_input(mention)
        if mention.setting == "tree":
            is_named = (missing.document.file, posixpath.dirname(name)) in self._drawn
            is_named &= self._real_entries[missing.document.file] > 0
            is_named &= is_source or mention.written.endswith("/")
        else:
            is_named = is_needed or (is_source and "/" in name)
        is_doubtful = is_tentative(mention.above if is_needed else mention.words)
        if not is_named or is_doubtful or may_be_elsewhere(mention.sentence):
            return None
        if missing.document.is_skill:
            has_folder = self.paths.on_disk(posixpath.dirname(path))
            return path if name.partition("/")[0] in SUPPORT_FOLDERS and has_folder else None
        if self._agent.is_home and not name.startswith(("/", "~")):
            return None
        return next((p for p in missing.places if self.paths.on_disk(posixpath.dirname(p))), None)

    def _dead_path(self, missing: _Missing, path: str) -> DeadReference | None:
        document, mention = missing.document, missing.mention
        if not self.paths.removal(path):
            folder = self.paths.nearest_folder(path)
            where = f"{folder}/" if folder else "the project"
            return _dead(document, mention, Fate(f"is not in {where}"))
        fate = self.paths.fate(path)
        name = posixpath.normpath(mention.name)
        is_exact = path in missing.places and ("/" in name or mention.setting == "link")
        is_exact &= not missing.has_namesake
        is_meant = mention.setting in ("link", "tree") or not may_be_elsewhere(mention.sentence)
        if fate.successor and places_of(fate.successor, mention.sentence):
            return None  # The sentence knows both names.
        new_name = fate.successor and _respelt(mention, path, fate.successor)
        skill = f"{self._folder_of(document.file)}/"
        if (
            document.is_skill
            and path.startswith(skill)
            and not str(fate.successor).startswith(skill)
        ):
            new_name = None  # A skill must hold its own files, wherever a copy of one went.
        return _dead(document, mention, Fate(fate.evidence, new_name), is_exact and is_meant)

    def _task(self, document: SourceText, mention: Mention) -> DeadReference | None:
        if self._agent.is_home:
            return None
        tasks, words = self._tasks(mention.kind), mention.words
        if tasks.has(mention.name) or says_absent(mention):
            return None
        if mention.kind == "target" and self.paths.present.ending_in(mention.name):
            return None
        if fate := tasks.fate(mention.name):
            certain = tasks.is_complete and not (
                mention.is_loose or may_be_elsewhere(mention.sentence)
            )
            return _dead(document, mention, fate, certain)
        is_elsewhere = document.is_skill or re.search(r"\bcd |--prefix| -[Cf] ", mention.sentence)
        is_unsure = mention.is_loose or is_tentative(words) or _PLACEHOLDER.search(mention.name)
        if not tasks.is_complete or is_elsewhere or is_unsure:
            return None
        return _dead(document, mention, Fate(tasks.absence()))

    def _skill_or_job(self, document: SourceText, mention: Mention) -> DeadReference | None:
        agent, name = self._agent, mention.name
        if says_absent(mention):
            return None
        if mention.kind == "job":
            # A skill's jobs are mostly examples, or those of its author.
            if not agent.jobs or name.lower() in agent.jobs.lower() or document.is_skill:
                return None
            return _dead(document, mention, Fate("is not in the agent's schedule"))
        if name in agent.skills or (document.is_skill and may_be_elsewhere(mention.sentence)):
            return None
        if name in agent.archived_skills:
            return _dead(document, mention, Fate("is in the archive, so the agent cannot load it"))
        ending = f"{name}/{SKILL_FILE}"
        listed = self.paths.present.ending_in(ending)
        if any(map(self.paths.on_disk, listed)):
            return None
        if listed and self.paths.removals and self.paths.removals.unstaged(listed):
            return _dead(document, mention, Fate(f"was deleted {UNCOMMITTED}"))
        for path in self.paths.past.ending_in(ending):
            fate = self.paths.fate(path)
            is_skill = fate.successor and fate.successor.endswith(f"/{SKILL_FILE}")
            new_name = Path(fate.successor or "").parent.name if is_skill else None
            return _dead(document, mention, Fate(fate.evidence, new_name))
        return None


def _dead(
    document: SourceText, mention: Mention, fate: Fate, certain: bool = False
) -> DeadReference:
    place = document.file, mention.line
    return DeadReference(*place, mention.kind, mention.written, *fate, certain)


def _is_full_script_path(name: str) -> bool:
    return name.startswith(("/", "~")) and name.endswith((".sh", ".py", ".js"))


def _in_case_of(written: str, real: str) -> str:
    """Return a name with the capitals of the path that it ends like, and otherwise as it was."""
    parts = re.split(r"([/\\])", written)
    names = [at for at in range(0, len(parts), 2) if parts[at].strip(".")]
    for at, right in zip(reversed(names), reversed(real.split("/")), strict=False):
        if unquote(parts[at]) != right and unquote(parts[at]).lower() == right.lower():
            parts[at] = quote(right) if "%" in parts[at] else right
    return "".join(parts)


def _respelt(mention: Mention, old: str, new: str) -> str | None:
    """Return the new path as the text would write it: from the same folder as the old one."""
    written = mention.written.replace("\\", "/")
    shared = posixpath.commonpath([old, new])
    old_tail, new_tail = (path.removeprefix(shared).lstrip("/") for path in (old, new))
    stem, slash = written.rstrip("/"), "/" * written.endswith("/")
    if mention.setting == "link" and " " not in written:
        old_tail, new_tail = (tail.replace(" ", "%20") for tail in (old_tail, new_tail))
    if f"/{stem}".endswith(f"/{old_tail}"):
        respelt = stem.removesuffix(old_tail) + new_tail + slash
    elif mention.setting == "tree":  # It belongs on another branch of the drawing.
        return None
    elif mention.setting == "link":
        below = posixpath.relpath(new, old).removeprefix("../")
        respelt = posixpath.normpath(posixpath.join(posixpath.dirname(stem), below)) + slash
    else:
        respelt = new + slash
    return respelt.replace("/", "\\") if "\\" in mention.written else respelt
