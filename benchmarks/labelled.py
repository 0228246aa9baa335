"""Labelled homes, published or invented, as the facts that Lucid's own reader finds in them."""

import json
import os
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from benchmarks import score_dreaming, score_real
from benchmarks.score_real import Group, Json
from lucid import Brain
from lucid.model import Fact, Settings
from lucid.storage.audience import audience_of

INVENTED = Path(__file__).with_name("homes")
FOLDS = 5


@dataclass(frozen=True)
class Home:
    name: str
    kind: str  # hermes, openclaw, claude, project or invented
    owner: str  # homes of one owner share text, so they stay in one fold
    facts: list[Fact]  # those of labelled files, in file order
    keys: dict[str, str]  # the key by which the labels know each fact, by id
    labels: set[tuple[Group, str]]  # the keys of one or two entries, with their label
    record: Json  # as `score_real.count` takes it
    settings: Settings

    def share_audience(self, a: Fact, b: Fact) -> bool:
        """Return whether two facts have the same readers. If not, a dream raises no repeat."""
        return audience_of(a, self.settings) == audience_of(b, self.settings)

    @property
    def is_for_pairs(self) -> bool:
        """Return whether the home was written to train the pair judge. It has no stale labels."""
        return self.name.startswith(("plain-", "buried-"))


def real_homes(labels: Path, mirrors: Path) -> list[Home]:
    """Return the published homes that a file of labels names. See score_real.py for both paths."""
    homes = []
    for line in labels.read_text(encoding="utf-8").splitlines():
        record = json.loads(line)
        with tempfile.TemporaryDirectory() as scratch:
            entries = score_real.rebuild(record, mirrors.resolve(), Path(scratch, "brain"))
            facts, settings = _read(Path(scratch))
        listed = [{"id": fact.id, "store": fact.store, "text": fact.text} for fact in facts]
        keys = score_real.key_facts(record, entries, listed)
        owner = record["repo"].split("/")[0]
        homes.append(_home(record, owner, facts, keys, settings))
    return homes


def invented_homes(paths: Iterable[Path] = ()) -> list[Home]:
    """Return the homes in these files, or else all invented homes but the blind ones."""
    homes = []
    for path in sorted(paths or [*INVENTED.glob("*.json"), *INVENTED.glob("more/*.json")]):
        record = score_dreaming.load(path) | {"home": path.stem, "kind": "invented"}
        with tempfile.TemporaryDirectory() as scratch:
            memories = Path(scratch, "brain", "memories")
            memories.mkdir(parents=True)
            for store, entries in record["entries"].items():
                text = "\n§\n".join(entries.values())
                (memories / f"{store}.md").write_text(text, encoding="utf-8")
            facts, settings = _read(Path(scratch))
        keys: dict[str, str] = {}
        for store, entries in record["entries"].items():
            ids = [fact.id for fact in facts if fact.store == store]
            keys.update(zip(ids, entries, strict=True))
        homes.append(_home(record, path.stem, facts, keys, settings))
    return homes


def folds_of(homes: Sequence[Home]) -> list[int]:
    """Return each home's fold. An owner is in one fold, and each kind is spread over them all."""
    folds: dict[str, int] = {}
    for home in sorted(homes, key=lambda home: (home.kind, -len(home.labels), home.name)):
        folds.setdefault(home.owner, len(folds) % FOLDS)
    return [folds[home.owner] for home in homes]


def _home(
    record: Json, owner: str, facts: list[Fact], keys: dict[str, str], settings: Settings
) -> Home:
    labelled = [fact for fact in facts if fact.id in keys]
    labels = score_real.labels_of(record)
    return Home(record["home"], record["kind"], owner, labelled, keys, labels, record, settings)


def _read(scratch: Path) -> tuple[list[Fact], Settings]:
    """Return the facts and settings of `scratch`/brain, untouched by the user's own state."""
    (scratch / "own").mkdir()
    names = "HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"
    with mock.patch.dict(os.environ, dict.fromkeys(names, str(scratch / "own"))):
        brain = Brain.init(scratch / "brain")
        return brain.facts, brain.workspace.settings
