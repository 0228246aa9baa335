"""Real parts that many tests use."""

import os
import subprocess
import sys
from pathlib import Path

from tests import warm_process

LUCID = [sys.executable, "-m", "lucid"]
CREDENTIAL = "k3Jx9QvB7nTz2LpW5sYd8RfG"
SECRET_FACT = f"Dashboard password: {CREDENTIAL}"


def store_path(root, store="MEMORY"):
    return Path(root) / "memories" / f"{store}.md"


def write_store(root, store, texts):
    """Write a store as another program would."""
    store_path(root, store).parent.mkdir(parents=True, exist_ok=True)
    store_path(root, store).write_bytes("\n§\n".join(texts).encode())


def write_skill(root, place, description="Does a thing", body="1. Do it."):
    path = Path(root) / "skills" / place / "SKILL.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"---\nname: {path.parent.name}\ndescription: {description}\n---\n\n{body}\n")
    return path


def texts(brain, store="MEMORY"):
    return [fact.text for fact in brain.facts if fact.store == store]


def git(root, *arguments, check=True):
    identity = ["-c", "user.name=tester", "-c", "user.email=tester@localhost"]
    command = ["git", *identity, "-C", str(root), *map(str, arguments)]
    return subprocess.run(command, check=check, capture_output=True).stdout.decode(errors="replace")


def all_git_objects(root, *options):
    """The content of every object in the repository, reachable or not."""
    return git(root, *options, "cat-file", "--batch-all-objects", "--batch")


def lucid(root, *arguments, stdin="", env=None):
    """Run the command line in a process of its own."""
    words, environment = ["--brain", str(root), *map(str, arguments)], os.environ | (env or {})
    return warm_process.run(words, stdin, environment) or subprocess.run(
        [*LUCID, *words], input=stdin, capture_output=True, text=True, env=environment
    )


def hermes(python, home, code):
    """Run `code` in the real Hermes, with `store` as its loaded memory. Returns what it prints."""
    prelude = "from tools.memory_tool import load_on_disk_store\nstore = load_on_disk_store()\n"
    env = {**os.environ, "HERMES_HOME": str(home)}
    done = subprocess.run([python, "-c", prelude + code], env=env, capture_output=True, cwd=home)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()
