"""Brains in memory, to dream on."""

from dataclasses import replace
from pathlib import Path

from lucid.changes.apply import apply
from lucid.dreaming.dream import dream
from lucid.dreaming.evidence import Evidence
from lucid.model import Blob, Fact, Snapshot, Store, fresh_id
from lucid.review.gate import Gate
from lucid.storage.skills import parse_skill
from lucid.workspace.settings import parse_settings

TODAY = "2027-01-02"


def fact(text, **fields):
    return Fact("", "", text, **fields)


def scene(settings="", files=None, marks=None, **given):
    """Evidence from stores, named in capitals and given as texts or facts, and other fields."""
    parsed = parse_settings(Path("/no/such/brain"), settings.encode())
    stores, ids = {}, set()
    for name, spec in parsed.stores.items():
        facts = []
        for item in given.pop(name, ()):
            item = fact(item) if isinstance(item, str) else item
            facts.append(replace(item, id=item.id or fresh_id(item.text, ids), store=name))
            ids.add(facts[-1].id)
        data = "\n§\n".join(item.text for item in facts).encode()
        stores[name] = Store(spec, tuple(facts), {spec.path: data})
    blobs = {path: Blob.of(text.encode()) for path, text in (files or {}).items()}
    return _with_skills(Evidence(Snapshot(stores, blobs, marks or {}), parsed, TODAY, **given))


def found(evidence, kind):
    return [proposal for proposal in reviewed(evidence) if proposal.kind == kind]


def reviewed(evidence):
    """A dream's proposals, as the gate lets them through."""
    return list(map(Gate(evidence.snapshot, evidence.settings, TODAY).submit, dream(evidence)))


def after(evidence, change):
    snapshot, conflicts = apply(evidence.snapshot, change)
    assert not conflicts
    stores = {
        name: store._replace(
            files={store.spec.path: "\n§\n".join(f.text for f in store.facts).encode()}
        )
        for name, store in snapshot.stores.items()
    }
    return _with_skills(replace(evidence, snapshot=replace(snapshot, stores=stores)))


def accepted(evidence, proposal, choice=0):
    return after(evidence, proposal.choices[choice].change)


def held(evidence, store="MEMORY"):
    return [item.text for item in evidence.snapshot.stores[store].facts]


def _with_skills(evidence):
    files = evidence.snapshot.files
    skills = [parse_skill(p, files[p].read()) for p in files if p.endswith("/SKILL.md")]
    return replace(evidence, skills=skills)
