"""How often the right skill loads: python -m benchmarks.skill_matching PATH/metatool.jsonl

The data is a sample of MetaTool (github.com/HowieHwong/MetaTool, MIT): a JSON line for each tool,
with its name, description and queries. A hit counts only if it passes the bar: that of a search
("asked"), or that of a prompt ("unasked"). Both were tuned on the even-numbered tools, skills and
idle turns; the figures of the odd ones are held out. LUCID_MODEL=off scores words alone.
"""

import argparse
import json
import tempfile
from pathlib import Path
from statistics import mean

from benchmarks import skill_library
from lucid.model import Skill
from lucid.search.engine import SearchEngine
from lucid.search.model_files import model_missing


def score(finder: SearchEngine, label: str, libraries, halves) -> None:
    """Each task is put to the library that has its skill, and each idle turn to them all."""
    for asked in (True, False):

        def found(query, skills, asked=asked):
            return [hit.name for hit in finder.skills(query, skills, asked=asked)]

        for half, tasks in enumerate(halves):
            hits = [
                (name, found(query, skills))
                for skills in libraries
                for query, name in tasks
                if any(skill.name == name for skill in skills)
            ]
            first, three = (mean(name in names[:n] for name, names in hits) for n in (1, 3))
            chat, unrelated = (
                mean(bool(found(turn, skills)) for skills in libraries for turn in turns[half::2])
                for turns in (skill_library.CHAT, skill_library.UNRELATED)
            )
            print(
                f"{label:12} {'asked' if asked else 'unasked':8} {('tuned', 'held out')[half]:9}"
                f"{len(hits):5} tasks: first {first:.1%}, in three {three:.1%}; "
                f"a hit for {chat:.0%} of small talk, {unrelated:.0%} of unrelated requests"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("metatool", type=Path)
    path = parser.parse_args().metatool
    tools = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    metatool = tuple(Skill(tool["name"], "", "", tool["description"]) for tool in tools)
    queries = [[(q, t["name"]) for t in tools[half::2] for q in t["queries"]] for half in (0, 1)]
    own = skill_library.SKILLS
    tasks = [[t for at, t in enumerate(skill_library.TASKS) if at // 2 % 2 == h] for h in (0, 1)]
    print(model_missing() or "words and embeddings")
    with tempfile.TemporaryDirectory() as folder:
        finder = SearchEngine(Path(folder))
        score(finder, "MetaTool", [metatool], queries)
        score(finder, "10 skills", [own[at : at + 10] for at in range(0, len(own), 10)], tasks)
        score(finder, "40 skills", [own], tasks)
        score(finder, "150 skills", [own + metatool[:110]], tasks)


if __name__ == "__main__":
    main()
