"""Keeps a sync from pushing a credential that the remote does not have yet."""

from collections.abc import Iterator, Mapping

from lucid.erase.messages import file_label
from lucid.erase.target import is_record
from lucid.git import refs
from lucid.git.discovery import is_store_file, store_patterns
from lucid.git.revision import Objects
from lucid.model import Blob, LucidError, StoreSpec
from lucid.storage.formats.base import format_of
from lucid.text.credentials import holds_secret, secrets_in
from lucid.workspace.loader import Workspace
from lucid.workspace.revisions import load_side, repository_of
from lucid.write.validation import SecretError


def check_outgoing(workspace: Workspace, rev: str, known: list[str]) -> None:
    """Raise SecretError if `rev` holds a credential that the remote's `known` tips lack."""
    for problem in _credentials(workspace, rev, known):
        raise SecretError(f"nothing was pushed: {problem}")


def _credentials(workspace: Workspace, rev: str, known: list[str]) -> Iterator[str]:
    repository, marks = repository_of(workspace), workspace.load().marks
    git, objects = repository.git, Objects(repository.git)
    specs = workspace.settings.stores.values()
    private = store_patterns(spec for spec in specs if spec.private)
    by_fact = {spec.path: spec for spec in specs if not format_of(spec).holds_prose}
    seen: dict[str, set[str]] = {}  # by store, the texts that need no second look
    were_facts_read = False
    for name, path in refs.new_blobs(git, rev, known):
        if is_store_file(path, private) or is_record(path):
            continue
        blob = Blob.of(objects.content(name))
        there = [old for tip in known if (old := repository.at(tip).blob(path))]
        texts = _fact_texts(by_fact, path, blob)
        if texts is None:
            found = secrets_in(blob, marks)
        else:
            if path not in seen:
                seen[path] = {
                    text for old in there for text in _fact_texts(by_fact, path, old) or ()
                }
            found = [secret for text in texts - seen[path] for secret in secrets_in(text, marks)]
            seen[path] |= texts
        new = [secret for secret in found if not any(secret.value in old.text() for old in there)]
        if new and is_store_file(path, store_patterns(specs)) and not were_facts_read:
            were_facts_read = True
            yield from _in_facts(workspace, rev, known)
        if new and texts is None:
            yield f"a commit holds what looks like {new[0].what}, in {file_label(workspace, path)}"
    for commit, message in refs.messages(git, rev, known):
        for secret in secrets_in(message, marks):
            yield f"the message of commit {commit[:8]} holds what looks like {secret.what}"


def _fact_texts(by_fact: Mapping[str, StoreSpec], path: str, blob: Blob) -> set[str] | None:
    """Return the facts of a file that holds nothing else, or None if it must be read whole."""
    if path not in by_fact:
        return None
    spec = by_fact[path]
    try:
        return {entry.text for entry in format_of(spec).parse(spec, {path: blob.read()})}
    except LucidError:
        return None


def _in_facts(workspace: Workspace, rev: str, known: list[str]) -> Iterator[str]:
    repository, marks = repository_of(workspace), workspace.load().marks
    seen = {
        fact.text for tip in known for fact in load_side(workspace, repository.resolve(tip)).facts
    }
    for commit in repository.log(*(f"^{tip}" for tip in known), start=rev):
        snapshot = load_side(workspace, commit.rev)
        for fact in snapshot.facts:
            if fact.text not in seen and not snapshot.is_private(fact):
                seen.add(fact.text)
                if holds_secret(fact, marks):
                    spec = snapshot.stores[fact.store].spec
                    yield (
                        f"commit {commit.rev[:8]} holds a credential in {spec.label}: "
                        f"`lucid forget {fact.id}` erases that fact"
                    )
