"""Times search with and without the shared index: python -m benchmarks.shared_index FACTS.txt

It starts a PostgreSQL server of its own from LUCID_TEST_POSTGRES_BIN. FACTS.txt holds a fact a
line; seeded pairs of lines make up the number. With --vectors, their embeddings are kept for the
next run. Facts past --embedded get derived vectors: the mean of their two lines' own.
"""

import argparse
import json
import os
import random
import shutil
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import mean

from benchmarks.interfaces import LUCID
from benchmarks.peers import CHECKOUT
from benchmarks.timing import milliseconds, print_table, process
from lucid.brain import Brain
from lucid.search.embedder import load_embedder
from lucid.search.engine import VECTORS
from lucid.storage.formats.delimited import DELIMITER
from tests.postgres import Postgres

QUERIES = 200

# mem0 gets Lucid's embedder and vectors, so both pay the same for the model. No LLM is called.
MEM0 = """
import json, sys
from mem0 import Memory
from benchmarks.timing import milliseconds
from lucid.search.embedder import load_embedder

url, folder, action, texts = *sys.argv[1:], json.load(sys.stdin)
store = {"connection_string": url, "collection_name": "mem0", "embedding_model_dims": 384}
memory = Memory.from_config(
    {"vector_store": {"provider": "pgvector", "config": store}, "history_db_path": folder + "/db"}
)
model = load_embedder(None)
memory.embedding_model.embed = lambda text, *_: model.embed([text], cache=False)[0].tolist()

def search():
    assert memory.search(texts.pop(), top_k=10, filters={"user_id": "user"})["results"]

if action == "add":
    memory.add(texts[0], user_id="user", infer=False)
else:
    print(milliseconds(search, runs=len(texts) - 1) if action == "warm" else search())
"""


def read_lines(path):
    lines = map(str.strip, path.read_text(encoding="utf-8").splitlines())
    return list(dict.fromkeys(filter(None, lines)))


def facts_from(lines, count):
    """Each fact's text, with the lines that it is made of."""
    chance, facts = random.Random(0), {line: [line] for line in lines[:count]}
    while len(facts) < count:
        pair = chance.sample(lines, 2)
        facts[" ".join(pair)] = pair
    return facts


def queries_from(lines):
    """In turn: the start of a line, its last words, three of its words, and one with a typo."""
    chance, queries = random.Random(1), []
    for number, line in enumerate(chance.sample(lines, QUERIES)):
        words = line.rstrip(".").split()
        longest = max(words, key=len)
        mistyped = [w[:2] + w[3:] if w == longest else w for w in words]
        forms = (words[:-2], words[-3:], chance.sample(words, min(3, len(words))), mistyped[:-1])
        queries.append(" ".join(forms[number % 4]).lower() or line)
    return queries


def make_brain(root, facts, options):
    (root / "memories").mkdir(parents=True)
    (root / "memories/ARCHIVE.md").write_text(DELIMITER.join(facts), encoding="utf-8")
    brain, texts = Brain.init(root), list(facts)
    folder = brain.workspace.local.path(VECTORS)
    load_embedder(options.vectors or folder).embed(texts[: options.embedded])
    if options.vectors:
        shutil.copytree(options.vectors, folder)
    embedder, derived = load_embedder(folder), {}
    for text in texts[options.embedded :]:
        vector = embedder.embed(facts[text]).sum(axis=0)
        derived[text] = vector / (vector @ vector) ** 0.5
    if derived:
        embedder._cache.put(derived)
    return brain


def timed(brain, queries):
    lucid, asked = (LUCID, "--brain", brain.root), iter(queries * 3)
    event = {"hook_event_name": "UserPromptSubmit", "cwd": str(brain.root)}
    agent = brain.agent()

    def hook():
        return process(*lucid, "hook", feed=json.dumps(event | {"prompt": next(asked)}))

    return {
        "cold search": milliseconds(lambda: process(*lucid, "search", next(asked)), 11),
        "cold hook": milliseconds(hook, 5),
        "warm search": milliseconds(lambda: brain.search(next(asked)), QUERIES),
        "warm recall": milliseconds(lambda: agent.recall(next(asked)), 50),
    }


def seconds(label, call):
    start = time.perf_counter()
    call()
    print(f"{label}: {time.perf_counter() - start:.1f} s", flush=True)


def filled_mem0(python, server, folder):
    """Give mem0 the same facts and vectors, and return the function that runs it."""
    environment = {
        **os.environ,
        "PYTHONPATH": f"{CHECKOUT}{os.pathsep}{CHECKOUT / 'src'}",
        "MEM0_DIR": str(folder),
        "MEM0_TELEMETRY": "False",
        "OPENAI_API_KEY": "unused",
    }

    def mem0(action, texts):
        command = (python, "-c", MEM0, server.url, folder, action)
        return process(*command, feed=json.dumps(texts), env=environment)

    # mem0 writes one row, and the others are made like it, with its own indexes built afterwards.
    mem0("add", ["A first fact"])
    own = "FROM pg_indexes WHERE tablename = 'mem0' AND indexname <> 'mem0_pkey'"
    indexes = server.sql(f"SELECT indexdef {own}")
    server.sql(f"DROP INDEX {', '.join(server.sql(f'SELECT indexname {own}'))}")
    server.sql(
        "INSERT INTO mem0 SELECT gen_random_uuid(), embedding, payload || jsonb_build_object("
        "'data', text, 'hash', md5(text), 'text_lemmatized', text) FROM lucid_bench.facts, mem0;"
        "SET max_parallel_maintenance_workers = 0;"
        f"SET maintenance_work_mem = '2GB'; {'; '.join(indexes)}; ANALYZE mem0"
    )
    return mem0


def time_mem0(mem0, queries):
    asked = iter(queries)
    return {
        "cold search": milliseconds(lambda: mem0("cold", [next(asked)])),
        "warm search": float(mem0("warm", queries)),
    }


def measure(folder, server, options):
    lines = read_lines(options.lines)
    brain = make_brain(folder / "brain", facts_from(lines, options.facts), options)
    queries = queries_from(lines)
    alone = Brain.open(shutil.copytree(brain.root, folder / "alone"))
    with (brain.root / "lucid.toml").open("a") as settings:
        settings.write(f'\n[index]\npostgres = "{server.url}"\nname = "bench"\n')
    brain.allow()
    seconds("Filling the database from kept vectors", brain.index)
    mem0 = options.mem0 and filled_mem0(options.mem0, server, folder)
    expected = [{fact.id for fact in alone.search(query)} for query in queries]
    brain = Brain.open(brain.root)
    shutil.rmtree(brain.workspace.local.path("cache"))
    shutil.rmtree(brain.workspace.local.path(VECTORS))
    search = partial(process, LUCID, "--brain", brain.root, "search", queries[0])
    seconds("A first search with no cache and no vectors", search)
    seconds("An update with nothing to send", brain.index)
    shares = [
        len(ids & {fact.id for fact in brain.search(query)}) / len(ids)
        for query, ids in zip(queries, expected, strict=True)
        if ids
    ]
    print(f"Of the local top ten: {mean(shares):.1%}, over {len(shares)} queries")
    columns = {"shared index": timed(brain, queries), "files alone": timed(alone, queries)}
    if mem0:
        columns["mem0"] = time_mem0(mem0, queries)
    print(f"Load: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    print_table(f"ms, {options.facts:,} facts", columns)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", type=Path)
    parser.add_argument("--facts", type=int, default=100_000)
    parser.add_argument("--embedded", type=int, default=100_000)
    parser.add_argument("--vectors", type=Path, help="a folder in which to keep the embeddings")
    parser.add_argument("--mem0", help="a Python that has mem0ai, psycopg[pool] and the model")
    options = parser.parse_args()
    programs = os.environ["LUCID_TEST_POSTGRES_BIN"]
    with tempfile.TemporaryDirectory() as folder, Postgres(programs, "2GB") as server:
        measure(Path(folder), server, options)


if __name__ == "__main__":
    main()
