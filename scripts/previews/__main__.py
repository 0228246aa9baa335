"""Compares the previews with the real agents' requests, and exits with 1 if any differs."""

import argparse
import sys
import tempfile
from pathlib import Path

from scripts.previews.agents import AGENTS
from scripts.previews.comparison import PROJECT, Layout, Link, compare, in_project


def layouts_of(project: Path) -> list[Layout]:
    """Return a project's Markdown files, once for each folder that has instructions.

    Its settings stay behind, since an agent would run their hooks and servers.
    """
    files: dict[str, bytes | Link] = {}
    for path in project.rglob("*.md"):
        name = path.relative_to(project).as_posix()
        if path.is_file() and path.resolve().is_relative_to(project.resolve()):
            files[name] = Link(str(path.readlink())) if path.is_symlink() else path.read_bytes()
    names = (Path(name) for name in files)
    folders = {name.parent for name in names if name.name in ("CLAUDE.md", "AGENTS.md")}
    return [
        Layout(str(project / folder), in_project(files), str(PROJECT / folder))
        for folder in sorted(folders | {Path()})
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="*", metavar="AGENT", help=", ".join(AGENTS))
    parser.add_argument("--layout", help="compare only the layouts with this in their name")
    parser.add_argument("--project", type=Path, nargs="+", help="use these projects' files")
    options = parser.parse_args()
    given = [layout for project in options.project or () for layout in layouts_of(project)]
    failures = 0
    for name in options.agents or AGENTS:
        agent = AGENTS[name]
        if not agent.is_installed():
            sys.exit(f"{agent.command[0]} was not found: set LUCID_TEST_AGENTS_PATH")
        for layout in given or agent.layouts:
            if (options.layout or "") in layout.name:
                with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
                    result = compare(agent, layout, Path(scratch).resolve() / "home")
                verdict = "DIFFERS" if result.difference else "exact"
                print(f"{verdict}: {name}, {layout.name} ({len(result.sent):,} characters)")
                if result.difference:
                    failures += 1
                    print(result.difference[:2000])
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
