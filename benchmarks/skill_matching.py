"""How often the right skill loads: python -m benchmarks.skill_matching PATH/metatool.jsonl

The data is a sample of MetaTool (github.com/HowieHwong/MetaTool, MIT): a JSON line for each tool,
with its name, description and queries. A hit counts only if it passes the fit threshold. The
ranking was tuned on the queries of the even-numbered tools. LUCID_MODEL=off scores words alone.
"""

import argparse
import json
import tempfile
from pathlib import Path

from lucid.model import Skill
from lucid.recall.embedder import model_missing
from lucid.recall.finder import Finder
from tests.recall import library


def score_metatool(finder: Finder, path: Path) -> None:
    tools = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    skills = tuple(Skill(tool["name"], "", "", tool["description"]) for tool in tools)
    halves: tuple[list[tuple[bool, ...]], ...] = ([], [])
    for number, tool in enumerate(tools):
        for query in tool["queries"]:
            names = [hit.name for hit in finder.skills(query, skills)]
            halves[number % 2].append((tool["name"] in names[:1], tool["name"] in names, not names))
    for label, rows in (
        ("tuned", halves[0]),
        ("held out", halves[1]),
        ("all", halves[0] + halves[1]),
    ):
        first, three, nothing = (sum(column) / len(rows) for column in zip(*rows, strict=True))
        print(
            f"{label:9} {len(rows):5} queries: first {first:.1%}, "
            f"in the first three {three:.1%}, nothing loaded {nothing:.1%}"
        )
    loading = [query for query in library.SMALL_TALK if finder.skills(query, skills)]
    print(f"small talk that loads a tool: {len(loading)} of {len(library.SMALL_TALK)} {loading}")

    # Each query is put to ten tools that leave its own out. Some of those loads are fair,
    # because tools overlap.
    tens = [skills[start : start + 10] for start in range(0, len(skills) - 9, 10)]
    strays = [
        bool(finder.skills(query, tens[(number // 10 + len(tens) // 2) % len(tens)]))
        for number, tool in enumerate(tools)
        for query in tool["queries"]
    ]
    print(f"queries that load one of ten other tools: {sum(strays) / len(strays):.1%}")


def score_small_library(finder: Finder) -> None:
    tasks = library.TASKS_IN_ITS_WORDS | library.TASKS_IN_OTHER_WORDS
    idle = (*library.SMALL_TALK, *library.UNRELATED)
    loads = {q: [hit.name for hit in finder.skills(q, library.SKILLS)] for q in (*tasks, *idle)}
    missed = [task for task, name in tasks.items() if name not in loads[task]]
    wrong = [query for query in idle if loads[query]]
    print(f"ten skills, tasks missed: {len(missed)} of {len(tasks)} {missed}")
    print(f"ten skills, needless loads: {len(wrong)} of {len(idle)} {wrong}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("metatool", type=Path)
    path = parser.parse_args().metatool
    print(model_missing() or "words and embeddings")
    with tempfile.TemporaryDirectory() as folder:
        finder = Finder(Path(folder))
        score_metatool(finder, path)
        score_small_library(finder)


if __name__ == "__main__":
    main()
