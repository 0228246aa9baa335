"""Measures `why` on published Hermes homes that have session files.

    python -m benchmarks.real_conversations LABELS MIRRORS

The truth does not come from Lucid's reader. These older versions of Hermes answer each write with
all the entries that the store then holds, so the results alone show which call brought an entry.
Every entry that any result lists is asked about, and those of today's stores too.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from lucid import Brain, Fact
from lucid.conversations.service import Conversations


def lay_out(home: dict, mirrors: Path, root: Path) -> None:
    def git(*arguments: str) -> bytes:
        folder = mirrors / home["repo"].replace("/", "+") / "repo"
        return subprocess.run(["git", "--git-dir", folder, *arguments], capture_output=True).stdout

    base = next(iter(home["files"].values()))["path"].rpartition("memories/")[0]
    listed = git("ls-tree", "-rz", "--name-only", "HEAD", f"{base}sessions", f"{base}memories")
    for path in filter(None, listed.decode().split("\0")):
        if "request_dump" not in path:
            file = root / path.removeprefix(base)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(git("show", f"HEAD:{path}"))
    (root / "config.yaml").write_text("{}")


def sessions_in(root: Path):
    for path in root.glob("sessions/*.jsonl"):
        yield path.stem, [json.loads(line) for line in path.read_bytes().splitlines()]
    for path in root.glob("sessions/session_*.json"):
        if path.stat().st_size:
            saved = json.loads(path.read_bytes())
            yield saved["session_id"], saved["messages"]


def truth_of(root: Path) -> tuple[dict, set]:
    """Return the sessions that wrote each entry, and all entries that were ever listed or tried."""
    writers, entries = defaultdict(dict), set()
    for session, messages in sorted(sessions_in(root), key=lambda pair: pair[0]):  # by their start
        arguments = {}
        for message in messages:
            for call in message.get("tool_calls") or ():
                if call["function"]["name"] == "memory":
                    arguments[call["id"]] = json.loads(call["function"]["arguments"])
            given = arguments.pop(message.get("tool_call_id"), None)
            if given and given.get("content"):
                store, text = given.get("target", "memory").upper(), given["content"].strip()
                told = message["content"]  # a warning may follow the JSON
                result = json.JSONDecoder().raw_decode(told)[0] if told[:1] == "{" else {}
                entries |= {(store, entry) for entry in (text, *result.get("entries", ()))}
                if text in result.get("entries", ()) and "exists" not in result["message"]:
                    writers[store, text].setdefault(message["tool_call_id"], session)
    return writers, entries


def main(labels: Path, mirrors: Path) -> None:
    totals: Counter[str] = Counter()
    for home in map(json.loads, labels.read_text().splitlines()):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ.update(HOME=scratch, XDG_STATE_HOME=f"{scratch}/state")
            root = Path(scratch, ".hermes")
            if home["kind"] != "hermes":
                continue
            root.mkdir()
            lay_out(home, mirrors, root)
            writers, entries = truth_of(root)
            if not writers:
                continue
            brain = Brain.open(root)
            conversations = Conversations(brain.workspace)
            counts = Counter(skipped=len(conversations.update()))
            live = {(fact.store, fact.text): fact for fact in brain.facts}
            for key in entries | live.keys():
                origin = conversations.why(live.get(key) or Fact("", *key))
                sessions = writers.get(key, {}).values()
                verdict = "right" if origin.session in sessions else "wrong"
                counts[verdict if origin.session else "missed" if sessions else "quiet"] += 1
                counts["with words"] += bool(origin.said)
                counts["live"] += key in live
                counts["live traced"] += key in live and bool(origin.session)
            print(home["home"], dict(+counts))
            totals += counts
    print("all", dict(totals))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
