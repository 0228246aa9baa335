"""`secret`: credentials in facts and skills. No title, reason or label holds a value."""

from collections.abc import Iterator
from dataclasses import replace

from lucid.dreaming.evidence import Evidence
from lucid.dreaming.proposals import is_private, loss_note, propose
from lucid.model import Blob, Choice, Fact, FactEdit, FileEdit, Proposal, digest, not_secret_mark
from lucid.text.credentials import secrets_in
from lucid.text.secrets import Secret, replace_secrets

_PRIVATE = "PRIVATE"
_REDACTED = "[redacted]"


def open_secrets(evidence: Evidence, text: str) -> list[Secret]:
    return secrets_in(text, evidence.snapshot.marks)


def secrets_in_facts(evidence: Evidence) -> Iterator[Proposal]:
    for fact in evidence.snapshot.facts:
        if not is_private(evidence, fact) and (found := open_secrets(evidence, fact.text)):
            yield _about_fact(evidence, fact, found)


def secrets_in_skills(evidence: Evidence) -> Iterator[Proposal]:
    names = {skill.folder: skill.name for skill in evidence.skills}
    for path, blob in evidence.snapshot.files.items():
        if not path.startswith("skills/") or not (found := open_secrets(evidence, blob.text())):
            continue
        # Read again as it is on disk, so that every other byte is kept.
        raw = blob.read().decode("utf-8", "surrogateescape")
        clean = replace_secrets(raw, open_secrets(evidence, raw), _REDACTED)
        after = Blob.of(clean.encode("utf-8", "surrogateescape"), blob.executable)
        owners = [name for folder, name in names.items() if path.startswith(folder + "/")]
        proposal = propose(
            evidence,
            "secret",
            f"{_what(found)} in {owners[-1] if owners else path}",
            f"{path} holds what looks like {found[0].what}. It is kept out of git, but a harness "
            "that loads the skill sends it to its model.",
            (),
            [Choice("Redact the value", (FileEdit(path, blob, after),))],
            [not_secret_mark(secret.value) for secret in found],
            sure=any(secret.sure for secret in found),
            skills=tuple(owners[-1:]),
        )
        yield proposal._replace(id=digest(proposal.id + path))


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
        f"{_what(found)} in {fact.store}",
        f"This holds what looks like {found[0].what}, which goes to a model with the fact. "
        f"Reject it if it is no secret.{note}",
        [fact],
        choices,
        [not_secret_mark(secret.value) for secret in found],
        sure=any(secret.sure for secret in found),
    )


def _what(found: list[Secret]) -> str:
    return found[0].what[0].upper() + found[0].what[1:]
