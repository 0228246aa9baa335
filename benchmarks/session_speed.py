"""A session's turn and an agent's write, in process: python -m benchmarks.session_speed"""

import tempfile
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter

from benchmarks.brains import Words, make_brain
from lucid.recall.embedder import load_embedder

FACTS, SKILLS, TURNS, WRITES = 1000, 150, 200, 30


def timed(action, inputs):
    times = []
    for given in inputs:
        start = perf_counter()
        action(given)
        times.append((perf_counter() - start) * 1000)
    first, *warm = times
    worst = quantiles(warm, n=20)[-1]
    return f"median {median(warm):.1f} ms, 95% {worst:.1f} ms, the first {first:.0f} ms"


def main():
    with tempfile.TemporaryDirectory() as folder:
        brain, words = make_brain(Path(folder) / "brain", FACTS, SKILLS), Words(0)
        brain.edits.move(brain.facts[FACTS // 2 :], "ARCHIVE")
        model = load_embedder(brain.workspace.local.path("vectors"))
        print(f"{FACTS} facts, half recalled; {SKILLS} skills; model {'on' if model else 'off'}")
        subjects = [skill.description for skill in brain.skills[:50]]
        subjects += [fact.text[:80] for fact in brain.facts[-50:]]
        asked = [f"Can you help with {words.random.choice(subjects)} ({n})?" for n in range(TURNS)]
        result = "a line of a tool's output\n" * 2000

        with brain.session() as session:

            def turn(text):
                session.user(text)
                session.messages()
                session.tool(result)
                session.messages()
                session.assistant("Done, and here is what was found.")

            print("turn (recall, a 52 kB tool result, two model calls):", timed(turn, asked))
            new = Words(1)
            texts = [new.fact() for _ in range(WRITES)]
            print("remember (judged and committed):", timed(session.agent.remember, texts))


if __name__ == "__main__":
    main()
