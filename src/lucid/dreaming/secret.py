"""`secret`: credentials in facts, in the text around them, and in other files.

No title, reason or label holds a value.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

from lucid.dreaming.evidence import Evidence
from lucid.dreaming.proposals import loss_note, propose
from lucid.model import (
    Blob,
    Change,
    Choice,
    Fact,
    FactEdit,
    FileEdit,
    Proposal,
    Reshape,
    Store,
    digest,
    not_secret_mark,
)
from lucid.storage.formats.base import format_of
from lucid.text.credentials import (
    redacted_file,
    secrets_beside_facts,
    secrets_in,
    secrets_in_fact,
)
from lucid.text.secrets import Secret, replace_secrets

_PRIVATE = "PRIVATE"
_REDACTED = "[redacted]"


def secrets(evidence: Evidence, facts: Sequence[Fact]) -> Iterator[Proposal]:
    """Propose what to do about each credential in the brain."""
    yield from _in_stores(evidence)
    yield from _in_files(evidence)


def _in_stores(evidence: Evidence) -> Iterator[Proposal]:
    """Yield a proposal for each fact, and each file of a store, that holds a credential."""
    marks = evidence.snapshot.marks
    for store in evidence.snapshot.stores.values():
        if store.spec.private or store.problem:
            continue
        for fact in store.facts:
            if found := secrets_in_fact(fact, marks):
                yield _about_fact(evidence, fact, found)
        if format_of(store.spec).holds_prose:
            for path, found in secrets_beside_facts(store, marks).items():
                change = _redaction_beside_facts(evidence, store, path)
                headed = [op.before for op in change if isinstance(op, FactEdit) and op.before]
                # A store that lies outside the brain's folder has a made-up path inside it.
                name = PurePath(path).name if store.spec.location else path
                yield _about_file(evidence, name, found, change, headed)


def _in_files(evidence: Evidence) -> Iterator[Proposal]:
    """Yield a proposal for each skill's file, or other file such as SOUL.md, that holds one."""
    marks = evidence.snapshot.marks
    files = evidence.snapshot.files if evidence.suspect_files is None else evidence.suspect_files
    for path, blob in files.items():
        if path.startswith(".lucid/") or not (found := secrets_in(blob, marks)):
            continue
        after = Blob.of(redacted_file(blob.read(), marks, _REDACTED), blob.executable)
        yield _about_file(evidence, path, found, (FileEdit(path, blob, after),), ())


def _redaction_beside_facts(evidence: Evidence, store: Store, path: str) -> Change:
    """Return the change that redacts a file, less the facts' own values: those may yet be moved."""
    marks = dict(evidence.snapshot.marks)
    for fact in store.facts:
        marks |= {not_secret_mark(secret.value): "" for secret in secrets_in_fact(fact, {})}
    files = {**store.files, path: redacted_file(store.files[path], marks, _REDACTED)}
    # A fact carries a copy of its heading and its header, which would bring the value back.
    entries = format_of(store.spec).parse(store.spec, files)
    edits = []
    for fact, entry in zip(store.facts, entries, strict=False):
        topic = entry.fields.get("topic", fact.topic)
        after = replace(fact, text=entry.text, form=entry.form, topic=topic)
        if after != fact:
            edits.append(FactEdit(fact, after))
    return (Reshape(store.spec.name, store.files, files), *edits)


def _about_file(
    evidence: Evidence, path: str, found: list[Secret], redaction: Change, facts: Sequence[Fact]
) -> Proposal:
    owners = [skill.name for skill in evidence.skills if path.startswith(skill.folder + "/")]
    sure = any(secret.sure for secret in found)
    proposal = propose(
        evidence,
        "secret",
        f"{_what(found)} in {owners[-1] if owners else path}",
        f"{path} holds what looks like {found[0].what}. Lucid does not commit it, but a harness "
        "that reads the file sends it to its model. Reject this if it is no secret.",
        facts,
        [Choice("Redact the value", redaction)],
        [not_secret_mark(secret.value) for secret in found],
        sure=sure,
        suggested=0 if sure else None,
        skills=tuple(owners[-1:]),
    )
    return proposal._replace(id=digest(proposal.id + path))


def _about_fact(evidence: Evidence, fact: Fact, found: list[Secret]) -> Proposal:
    redacted = replace(fact, text=replace_secrets(fact.text, found, _REDACTED))
    choices = [
        Choice(f"Move to {_PRIVATE}, encrypted", (FactEdit(fact, replace(fact, store=_PRIVATE)),)),
        Choice("Redact the value", (FactEdit(fact, redacted),)),
        Choice("Delete the fact", (FactEdit(fact, None),)),
    ]
    note = loss_note(evidence, fact.store, _PRIVATE)
    if (private := evidence.snapshot.stores.get(_PRIVATE)) and private.problem:
        choices, note = choices[1:], ""
    return propose(
        evidence,
        "secret",
        f"{_what(found)} in {evidence.settings.stores[fact.store].label}",
        f"This holds what looks like {found[0].what}, which goes to a model with the fact. "
        f"Reject it if it is no secret.{note}",
        [fact],
        choices,
        [not_secret_mark(secret.value) for secret in found],
        sure=any(secret.sure for secret in found),
    )


def _what(found: list[Secret]) -> str:
    return found[0].what[0].upper() + found[0].what[1:]
