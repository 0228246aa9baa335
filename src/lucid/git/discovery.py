"""Which repository is the brain's, and making one where none is."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from lucid.git import OWN_GIT_DIR
from lucid.git.commits import Commit, read_log
from lucid.git.repository import Repository
from lucid.git.runner import Git, GitError
from lucid.model import Blob, LucidError, StoreSpec
from lucid.storage.disk import make_folder, read_if_there, write_atomically
from lucid.storage.folder import (
    GENERATED_FOLDERS,
    OWN_FOLDER,
    SINGLE_FILES,
    UNTRACKED_GLOBS,
    VERSION_FILE,
    is_brain_file,
)
from lucid.storage.formats.base import format_of
from lucid.storage.project_roots import in_project

_BEGIN, _END = "# Lucid: git holds the brain and nothing else\n", "# Lucid: end\n"
_NAMES_ONLY = ("--format=%x01", "--name-only", "--no-renames", "--diff-merges=first-parent", "-z")
_HARMLESS = (".gitignore", ".gitattributes", ".gitkeep", ".DS_Store")


def store_patterns(specs: Iterable[StoreSpec]) -> list[str]:
    """Return the globs that match the stores' files."""
    return [pattern for spec in specs for pattern in format_of(spec).patterns(spec)]


def is_store_file(path: str, patterns: Iterable[str]) -> bool:
    """Return whether one of the globs matches the path. A `*` does not cross a slash."""
    depth = path.count("/")
    return any(p == path or (p.count("/") == depth and fnmatchcase(path, p)) for p in patterns)


def find_repository(root: Path, specs: Iterable[StoreSpec]) -> Repository | None:
    """Return the brain's own repository, or None if it has none that Lucid may write to."""
    if (root / OWN_GIT_DIR / "HEAD").exists():
        return Repository(root, root / OWN_GIT_DIR)
    if not (root / ".git" / "HEAD").is_file():
        return None
    repository = Repository(root, root / ".git")
    if _is_claimed(repository) or _is_clone_of_brain(repository):
        return repository
    specs = list(specs)
    # Around Markdown files, a repository is the project's or the agent's, however little it holds.
    has_notes = any(spec.format == "markdown" and not spec.location for spec in specs)
    repository.git.stay_offline()
    with suppress(GitError):  # A repository that git cannot walk is not one to write to.
        if has_notes and not repository.at(repository.head()).blob(VERSION_FILE):
            return None
        if not _foreign_paths(repository, specs) and not _lacks_objects(repository.git):
            return repository
    return None


def _is_claimed(repository: Repository) -> bool:
    """Return whether Lucid has made the repository, or has written to it."""
    return _BEGIN.encode() in (read_if_there(repository.git.git_dir / "info/exclude") or b"")


def _is_clone_of_brain(repository: Repository) -> bool:
    """Return whether Lucid's commits are in it. Its owner may have added files, like a README."""
    if not (repository.git.work_tree / VERSION_FILE).exists():
        return False
    with suppress(GitError):
        if _is_readable(repository.git) and repository.at(repository.head()).blob(VERSION_FILE):
            return repository.last_own("HEAD") is not None
    return False


def _lacks_objects(git: Git) -> bool:
    return bool(git.text("rev-list", "--all", "--objects", "--quiet", "--missing=print"))


def converted_files(repository: Repository) -> dict[str, Blob]:
    """Return, as committed, the files of a new clone that git has only given CRLF line ends."""
    if _is_claimed(repository) or not _is_clone_of_brain(repository):
        return {}
    git, head = repository.git, repository.at(repository.head())
    if git.text("config", "--default=false", "core.autocrlf").lower() in ("false", "input"):
        return {}
    converted = {}
    for row in os.fsdecode(git.run("ls-files", "--eol", "-z")).split("\0"):
        line_ends, _, path = row.partition("\t")
        blob = head.blob(path) if line_ends.split()[:2] == ["i/lf", "w/crlf"] else None
        if blob and read_if_there(git.work_tree / path) == blob.read().replace(b"\n", b"\r\n"):
            converted[path] = blob
    return converted


def _stop_converting(repository: Repository) -> None:
    """Give a new clone the committed bytes, or its first commit would send CRLF to every other."""
    if converted := converted_files(repository):
        for path, blob in converted.items():
            write_atomically(repository.git.work_tree / path, blob.read())
        repository.git.run("config", "core.autocrlf", "false")
        repository.settle(converted)


def _foreign_paths(repository: Repository, specs: Iterable[StoreSpec]) -> list[str]:
    """Return what the repository holds, or ever held, that is no part of a brain."""
    git, patterns = repository.git, store_patterns(specs)
    if not _is_readable(git):
        return ["objects that are not named by SHA-1"]
    held = git.run("log", "--all", "--format=", "--name-only", "--no-renames", "-z")
    paths = set(os.fsdecode(held + git.run("ls-files", "-z")).split("\0")) - {""}
    return sorted(
        path
        for path in paths
        if not (is_brain_file(path) or is_store_file(path, patterns))
        and not re.fullmatch(r"\.lucid/.*|memories/[^/]*\.(md|age|lock)", path)
        and path.rpartition("/")[2] not in _HARMLESS
    )


def _is_readable(git: Git) -> bool:
    """Return whether its objects are named by SHA-1, as GitPython reads no others."""
    return git.text("rev-parse", "--show-object-format") == "sha1"


def outer_repository(root: Path) -> Repository | None:
    """Return the repository at or above `root`, for a brain that has none of its own."""
    root = in_project(root)
    for folder in (root, *root.parents):
        if (folder / ".git").is_file() or (folder / ".git" / "HEAD").is_file():
            outer = Repository(folder, folder / ".git")
            outer.git.stay_offline()
            return outer
    return None


def create_repository(root: Path, beside_outer: bool, history: bytes = b"") -> Repository:
    """Make it under another name and rename it, so that an interruption leaves no half of one."""
    git_dir, unfinished = root / (OWN_GIT_DIR if beside_outer else ".git"), root / ".lucid/git.new"
    shutil.rmtree(unfinished, ignore_errors=True)
    make_folder(unfinished, 0o700)  # history is as private as the memory that Hermes writes
    write_atomically(unfinished / ".gitignore", b"*\n")
    git = Git(root, unfinished)
    git.run("init", "--quiet", "--template=", "--initial-branch=main", "--object-format=sha1")
    if beside_outer:
        git.run("config", "core.worktree", "../..")
    else:
        git.run("config", "--unset", "core.worktree")
    git.run("config", "core.autocrlf", "false")
    write_atomically(unfinished / "info" / "exclude", (_BEGIN + _END).encode())  # claims it
    if history:
        git.run("-c", "pack.compression=1", "fast-import", "--quiet", feed=history)
        git.run("read-tree", "HEAD")
    unfinished.rename(git_dir)
    repository = Repository(root, git_dir)
    repository.give_to_owner()
    return repository


def hide_from(outer: Repository, file: Path) -> None:
    """Add the file to the repository's own list of exclusions, which is never committed."""
    _set_exclusion(outer, file, is_wanted=True)


def unhide_from(outer: Repository, file: Path) -> None:
    """Take back what `hide_from` did."""
    _set_exclusion(outer, file, is_wanted=False)


def _set_exclusion(outer: Repository, file: Path, is_wanted: bool) -> None:
    rule = os.fsencode(f"/{_escaped(file.relative_to(outer.git.work_tree).as_posix())}")
    with suppress(LucidError, OSError):  # it is not this user's to change
        path = outer.git.work_tree / outer.git.text("rev-parse", "--git-path", "info/exclude")
        rules = (read_if_there(path) or b"").splitlines()
        if (rule in rules) != is_wanted:
            rules = [*rules, rule] if is_wanted else [line for line in rules if line != rule]
            write_atomically(path, b"".join(line + b"\n" for line in rules))


def release(repository: Repository) -> None:
    """Take Lucid's ignore rules out of a repository, and with them its claim to it."""
    repository.git.close()
    path = repository.git.git_dir / "info" / "exclude"
    rules = os.fsdecode(read_if_there(path) or b"")
    write_atomically(path, os.fsencode(re.sub(f"(?s){_BEGIN}.*?{_END}", "", rules)))


def hide_own_folder(folder: Path) -> None:
    """Keep `.lucid` out of the folder's own repository, without touching that repository."""
    rules = folder / OWN_FOLDER / ".gitignore"
    if not rules.exists():
        write_atomically(rules, b"*\n")


def _escaped(pattern: str) -> str:
    return re.sub(r"([\[\\ ])", r"\\\1", pattern)


def ignore_all_else(repository: Repository, specs: Iterable[StoreSpec]) -> None:
    """Keep a stray `git add -A` to the brain, in a file that an outer repository does not read."""
    _stop_converting(repository)  # The rules below claim the repository, so this happens once.
    stores = [_escaped(pattern) for pattern in store_patterns(specs)]
    folders = sorted({str(parent) for p in stores for parent in Path(p).parents[:-1]})
    rules = [
        "*",
        *(f"!/{path}" for path in (*SINGLE_FILES, *stores, *(f + "/" for f in folders))),
        *("!/.lucid/", "!/.lucid/**", "/.lucid/local/", "/.lucid/git*/", ".lucid-tmp-*"),
        "/.lucid/**/*.lock",
        *("!/skills/", "!/skills/**", "/skills/**/.*", "!/skills/.archive/"),
        *(f"/skills/**/{glob}" for glob in (*UNTRACKED_GLOBS, *GENERATED_FOLDERS)),
    ]
    path = repository.git.git_dir / "info" / "exclude"
    old = os.fsdecode(read_if_there(path) or b"")
    others = re.sub(f"(?s){_BEGIN}.*?{_END}", "", old)
    new = _BEGIN + "".join(rule + "\n" for rule in rules) + _END + others
    if new != old:
        write_atomically(path, os.fsencode(new), durable=False)


def earlier_versions(
    outer: Repository, root: Path, specs: Iterable[StoreSpec]
) -> Iterator[tuple[Commit, dict[str, Blob | None]]]:
    """Yield each outer commit that changed the brain's files, oldest first, with those files."""
    specs, work_tree = list(specs), outer.git.work_tree
    patterns = store_patterns(specs)
    prefix = "".join(part + "/" for part in root.relative_to(work_tree).parts)
    linked = {
        os.path.relpath(spec.location, work_tree): spec.path
        for spec in specs
        if spec.location and Path(spec.location).is_relative_to(work_tree)
    }
    tops = {path.split("/")[0] for path in ("skills", "SOUL.md", *patterns)}
    scope = ("--first-parent", "--reverse", "--", *linked)
    scope += tuple(prefix + top for top in tops if "*" not in top)
    scope += (prefix or ".",) if any("*" in top for top in tops) else ()
    try:
        if not _is_readable(outer.git):
            return
        commits = read_log(outer.git, *scope)
        changed = os.fsdecode(outer.git.run("log", *_NAMES_ONLY, *scope)).split("\x01")[1:]
    except GitError:
        return  # it has no commits, or is not this user's to read
    for commit, names in zip(commits, changed, strict=True):
        listed = (name.lstrip("\n") for name in names.split("\0"))
        paths = {linked.get(name, name.removeprefix(prefix)): name for name in listed}
        revision = outer.at(commit.rev)
        files = {
            path: revision.blob(name)
            for path, name in paths.items()
            if is_store_file(path, patterns) or (is_brain_file(path) and path[0] != ".")
        }
        # A partial clone lacks some versions. The history goes on without them.
        files = {path: blob for path, blob in files.items() if blob is None or _is_there(blob)}
        if files:
            yield commit, files


def _is_there(blob: Blob) -> bool:
    try:
        blob.read()
    except GitError:
        return False
    return True
