"""Each feature through the command line, the library and MCP. Figures are milliseconds."""

import asyncio
import json
import os
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.timing import milliseconds, process
from lucid.brain import Brain

LUCID = str(Path(sys.executable).with_name("lucid"))
HOOK_EVENT = json.dumps({"hook_event_name": "SessionStart", "source": "startup", "cwd": "/"})


def query(words):
    return " ".join(words.some(4))


def through_the_command_line(root, words, writes=True):
    def lucid(*arguments, feed=""):
        return process(LUCID, "--brain", root, *arguments, feed=feed)

    fact_id = Brain.open(root).snapshot().stores["USER"].facts[-1].id
    calls = {
        "list": lambda: lucid("list", "--json"),
        "search": lambda: lucid("search", query(words)),
    }
    if writes:
        hub = f"{root}.hub"
        process("git", "init", "--quiet", "--bare", hub)
        calls |= {
            "prompt": lambda: lucid("prompt"),
            "prompt --task": lambda: lucid("prompt", "--task", query(words)),
            "hook": lambda: lucid("hook", feed=HOOK_EVENT),
            "skills match": lambda: lucid("skills", "match", query(words)),
            "add": lambda: lucid("add", words.fact()),
            "edit": lambda: lucid("edit", fact_id, words.fact()),
            "undo": lambda: lucid("undo"),
            "status": lambda: lucid("status"),
            "log -n 50": lambda: lucid("log", "-n", "50"),
            "log ID": lambda: lucid("log", fact_id),
            "dream": lambda: lucid("dream", "--json"),
            "check": lambda: lucid("check"),
            "export": lambda: lucid("export", f"{root}.jsonl"),
            "import, with nothing new": lambda: lucid("import", f"{root}.jsonl"),
            "revert": lambda: lucid("revert", "HEAD"),
            "branch create, then drop": lambda: [
                lucid("branch", do, "try") for do in ("create", "drop")
            ],
            "add, then forget": lambda: lucid(
                "forget", lucid("add", words.fact()).strip(), "--yes"
            ),
            "add, then sync": lambda: (lucid("add", words.fact()), lucid("sync", hub)),
        }
    return {name: milliseconds(call, runs=3) for name, call in calls.items()}


def through_the_library(root, words, writes=True):
    brain = Brain.open(root)
    calls = {
        "open and read": lambda: Brain.open(root).facts,
        "search": lambda: brain.search(query(words)),
    }
    figures = {name: milliseconds(call) for name, call in calls.items()}
    if not writes:
        return figures
    agent, fact_id = brain.agent(), brain.snapshot().stores["USER"].facts[-1].id
    calls = {
        "prompt": brain.prompt,
        "prompt for a task": lambda: brain.prompt(task=query(words)),
        "match skills": lambda: brain.match_skills(query(words)),
        "add": lambda: brain.add(words.fact()),
        "an agent's write": lambda: agent.remember(words.fact()),
        "edit": lambda: brain.edits.edit(fact_id, words.fact()),
        "undo": brain.history.undo,
        "history's first page": lambda: brain.history.log(50),
        "one fact's history": lambda: brain.history.of_fact(fact_id),
    }
    figures |= {name: milliseconds(call) for name, call in calls.items()}
    with brain.session(extract=None) as session:

        def turn():
            session.user(query(words))
            session.messages()
            session.assistant(words.fact())

        return figures | {"a session's turn": milliseconds(turn, runs=21)}


def through_mcp(root, words, writes=True):
    from mcp import Client, StdioServerParameters

    tools = {
        "context": lambda: {"task": query(words)},
        "recall": lambda: {"query": query(words)},
        "list_skills": lambda: {"task": query(words)},
    }
    if writes:
        tools["remember"] = lambda: {"text": words.fact()}

    async def timed(client, tool):
        start = time.perf_counter()
        result = await client.call_tool(tool, tools[tool]())
        if result.is_error:
            raise SystemExit(f"{tool} failed: {result.content}")
        return (time.perf_counter() - start) * 1000

    async def measure():
        arguments = ["--brain", str(root), "serve"]
        server = StdioServerParameters(
            command=LUCID, args=arguments, env=dict(os.environ), cwd=root
        )
        async with Client(server) as client:
            return {
                tool: median([await timed(client, tool) for _ in range(7)][1:]) for tool in tools
            }

    return asyncio.run(measure())
