"""Someone's project, which Lucid only reads: its top folder and the paths of its files."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from lucid.model import LucidError
from lucid.storage.checkouts import checkout_of, git_dir_of, real_path
from lucid.storage.folder import GENERATED_FOLDERS

if TYPE_CHECKING:
    from lucid.git.runner import Git

_MAX_WALKED_FILES = 20_000  # a folder with no repository may be a whole disk


class Project:
    """A project as an agent finds it when it is started in `folder`. It lists its files once."""

    def __init__(self, folder: Path) -> None:
        self.folder = real_path(folder)
        self.checkout = checkout_of(self.folder)
        self.top = self.checkout or self.folder

    @cached_property
    def git(self) -> "Git | None":
        """Return a runner for the project's own repository, or None if it has none."""
        if self.checkout is None:
            return None
        from lucid.git.runner import Git

        git = Git(self.checkout, git_dir_of(self.checkout))
        git.stay_offline()
        git.follow_hook()
        return git

    @cached_property
    def paths(self) -> tuple[str, ...]:
        """Return the paths below `top` of the files that are tracked, or new and not ignored."""
        with suppress(LucidError):
            if self.git:
                listed = self.git.run("ls-files", "-z", "-co", "--exclude-standard")
                return tuple(os.fsdecode(listed).split("\0")[:-1])
        return tuple(islice(self._walk(), _MAX_WALKED_FILES))

    def named(self, *names: str) -> list[Path]:
        """Return the files anywhere in the project whose paths end in one of `names`."""
        endings = tuple(f"/{name}" for name in names)
        return [self.top / path for path in self.paths if path.endswith(endings) or path in names]

    def _walk(self) -> Iterator[str]:
        # The subfolders of the home folder are other projects, and no part of this one.
        is_home = real_path(Path.home()).is_relative_to(self.top)
        for folder, folders, names in os.walk(self.top):
            below_here = set(folders) - {".git", ".venv", *GENERATED_FOLDERS}
            folders[:] = [] if is_home else sorted(below_here)
            below = Path(folder).relative_to(self.top)
            yield from ((below / name).as_posix() for name in sorted(names))
