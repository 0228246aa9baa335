"""Lucid beside Hermes Agent and mem0, each in its own environment, on the same brain."""

import json
import os
import shutil
import sys
from pathlib import Path

from benchmarks.interfaces import HOOK_EVENT, LUCID, query
from benchmarks.timing import milliseconds, process
from lucid.brain import Brain

CHECKOUT = Path(__file__).parents[1]

HERMES = """
from agent.prompt_builder import build_skills_system_prompt
from tools.memory_tool import load_on_disk_store
store = load_on_disk_store()
print(*map(store.format_for_system_prompt, ("memory", "user")), build_skills_system_prompt())
"""

# mem0 gets Lucid's embedder, so both pay the same for the model. Its LLM is never called.
MEM0 = """
import json, sys
from mem0 import Memory
from benchmarks.timing import milliseconds
from lucid.search.embedder import load_embedder

folder, action, texts = sys.argv[1], sys.argv[2], json.load(sys.stdin)
store = {"path": folder + "/vectors", "embedding_model_dims": 384, "on_disk": True}
memory = Memory.from_config(
    {"vector_store": {"provider": "qdrant", "config": store}, "history_db_path": folder + "/db"}
)
model = load_embedder(None)
memory.embedding_model.embed = lambda text, *_: model.embed([text], cache=False)[0].tolist()

def search():
    assert memory.search(texts.pop(), top_k=10, filters={"user_id": "user"})["results"]

if action == "add":
    for text in texts:
        memory.add(text, user_id="user", infer=False)
else:
    print(milliseconds(search, runs=21) if action == "warm" else search())
"""


def beside_hermes(root, python):
    home = Path(f"{root}.hermes")  # a copy, because Hermes writes into its home
    for name in ("memories", "skills"):
        shutil.copytree(Path(root, name), home / name)
    environment = {**os.environ, "HERMES_HOME": str(home)}
    theirs = milliseconds(lambda: process(python, "-c", HERMES, env=environment), runs=11)
    ours = {
        "cold prompt": lambda: process(LUCID, "--brain", root, "prompt"),
        "cold hook": lambda: process(LUCID, "--brain", root, "hook", feed=HOOK_EVENT),
    }
    return {name: (milliseconds(call, runs=11), theirs) for name, call in ours.items()}


def beside_mem0(root, python, words):
    folder, brain = f"{root}.mem0", Brain.open(root)
    environment = {
        **os.environ,
        "PYTHONPATH": f"{CHECKOUT}{os.pathsep}{CHECKOUT / 'src'}",
        "MEM0_DIR": folder,
        "MEM0_TELEMETRY": "False",
        "OPENAI_API_KEY": "unused",
    }

    def mem0(action, texts):
        return process(python, "-c", MEM0, folder, action, feed=json.dumps(texts), env=environment)

    mem0("add", [fact.text for fact in brain.facts])
    return {
        "cold semantic search": (
            milliseconds(lambda: process(LUCID, "--brain", root, "search", query(words))),
            milliseconds(lambda: mem0("cold", [query(words)])),
        ),
        "warm semantic search": (
            milliseconds(lambda: brain.search(query(words)), runs=21),
            float(mem0("warm", [query(words) for _ in range(22)])),
        ),
    }


def beside_python(root):
    bare = milliseconds(lambda: process(sys.executable, "-c", "pass"), runs=21)
    ours = milliseconds(lambda: process(LUCID, "--brain", root, "prompt"), runs=21)
    return {"prompt on the sample brain, and `python -c pass`": (ours, bare)}
