"""Real processes that race and die. LUCID_TEST_SCALE=10 gives 1,000 writes and 200 kills."""

import asyncio
import itertools
import os
import random
import resource
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from lucid.brain import Brain
from lucid.git import repository
from tests.support import LUCID, git, hermes, lucid, store_path, texts, write_store

SCALE = float(os.environ.get("LUCID_TEST_SCALE", "1"))
PROGRAMS = [sys.executable, str(Path(__file__).with_name("crashing.py"))]


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(repository, "_LOCK_WAIT_SECONDS", 0.1)


def agent_adds(root, store, text):
    with store_path(root, store).open("a") as file:
        file.write(f"\n§\n{text}")


def assert_sound(root, moving, agents):
    """After the next write, the facts are together in one store, and nothing else is lost."""
    brain = Brain.open(root)
    brain.add(f"after {len(agents)}", "ARCHIVE")
    copies = [fact for fact in brain.facts if fact.text in {m.text for m in moving}]
    assert [(f.id, f.kind) for f in copies] == [(f.id, f.kind) for f in moving]
    assert len({fact.store for fact in copies}) == 1
    assert sorted(f.text for f in brain.facts if f.text.startswith("agent")) == sorted(agents)
    assert git(root, "status", "--porcelain") == ""
    git(root, "fsck", "--strict")
    return copies[0].store


@pytest.mark.parametrize("written", ["MEMORY", "USER"])
def test_a_kill_at_each_step_leaves_the_change_whole_or_absent(make_brain, written):
    brain = make_brain(MEMORY=["stays", "travels"], USER=["stays too"])
    brain.edits.label(brain.facts[1:2], kind="lesson")
    fact, agents, outcomes = brain.facts[1], [], set()
    for step in itertools.count():
        command = [*PROGRAMS, "move_and_die", brain.root, fact.id, "USER", str(step)]
        if subprocess.run(command, start_new_session=True).returncode != -signal.SIGKILL:
            break
        agents.append(f"agent {step}")
        agent_adds(brain.root, written, agents[-1])
        outcomes.add(assert_sound(brain.root, [fact], agents))
        brain.edits.move([fact.id], "MEMORY")
    assert outcomes == {"MEMORY", "USER"}
    assert not list(brain.root.rglob(".lucid-tmp-*"))


def test_kills_at_random_moments_lose_nothing(make_brain):
    brain = make_brain(MEMORY=["stays", "travels", "travels too"], USER=["stays too"])
    moving, agents, chance = brain.facts[1:3], [], random.Random(5)
    for turn in range(int(20 * SCALE)):
        command = [*PROGRAMS, "move_forever", brain.root, *(fact.id for fact in moving)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as process:
            process.stdout.readline()
            time.sleep(chance.random() * 0.04)
            os.killpg(process.pid, signal.SIGKILL)
        agents.append(f"agent {turn}")
        agent_adds(brain.root, chance.choice(["MEMORY", "USER"]), agents[-1])
        assert_sound(brain.root, moving, agents)


@pytest.mark.parametrize("room", [0, 100, 700, 1500, 3000])
def test_a_disk_that_fills_during_a_write_leaves_it_whole_or_absent(make_brain, room):
    brain = make_brain(MEMORY=["stays", "travels " * 40], USER=["stays too"])
    fact = brain.facts[1]
    done = subprocess.run(
        [*LUCID, "--brain", brain.root, "move", fact.id, "--store", "USER"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert done.stderr.count("\n") == 1
    assert assert_sound(brain.root, [fact], []) == ("MEMORY" if done.returncode else "USER")


def test_every_acknowledged_write_of_eight_racing_writers_is_there_once(tmp_path, hermes_python):
    from mcp import Client, StdioServerParameters

    root = tmp_path / "home"
    write_store(root, "MEMORY", ["first"])
    (root / "config.yaml").write_text("memory:\n  memory_char_limit: 1000000\n")
    brain = Brain.init(root)

    def by_command(batch):
        return [text for text in batch if lucid(root, "add", text).returncode == 0]

    def by_library(batch):
        return subprocess.check_output([*PROGRAMS, "add_all", root, *batch], text=True).splitlines()

    def by_hermes(batch):
        code = (
            f"import time\nfor text in {batch!r}:\n    time.sleep(0.1)\n"
            "    if store.add('memory', text)['success']: print(text)"
        )
        return hermes(hermes_python, root, code).splitlines()

    async def remember(batch):
        arguments = [*LUCID[1:], "--brain", str(root), "serve"]
        server = StdioServerParameters(command=LUCID[0], args=arguments, env=dict(os.environ))
        async with Client(server) as client:
            return [
                t for t in batch if not (await client.call_tool("remember", {"text": t})).is_error
            ]

    writers = [by_command, by_library, by_hermes, lambda batch: asyncio.run(remember(batch))] * 2
    chance = random.Random(8)
    batches = [
        [
            " ".join("".join(chance.choices("abcdefgh", k=7)) for _ in range(3))
            for _ in range(int(12.5 * SCALE))
        ]
        for _ in writers
    ]
    with ThreadPoolExecutor(len(writers)) as pool:
        acknowledged = list(pool.map(lambda write, batch: write(batch), writers, batches))
    assert acknowledged == batches
    assert sorted(texts(brain)) == sorted(["first", *itertools.chain(*batches)])
    git(root, "fsck", "--strict")
