"""Looks for credentials in commits before they are pushed. Plain git can make such commits."""

from collections.abc import Iterator

from lucid.erase.target import is_record
from lucid.git import refs
from lucid.git.discovery import is_store_file, store_patterns
from lucid.git.revision import Objects
from lucid.model import Blob
from lucid.storage.formats.registry import format_of
from lucid.text.credentials import holds_secret, secrets_in
from lucid.workspace.loader import Workspace
from lucid.workspace.other_side import load_side, repository_of
from lucid.write.validation import SecretError


def check_outgoing(workspace: Workspace, rev: str, known: list[str]) -> None:
    """Raise SecretError if `rev` holds a credential that the remote's `known` tips lack."""
    for problem in _credentials(workspace, rev, known):
        raise SecretError(f"nothing was pushed: {problem}")


def _credentials(workspace: Workspace, rev: str, known: list[str]) -> Iterator[str]:
    repository, marks = repository_of(workspace), workspace.load().marks
    git, objects = repository.git, Objects(repository.git)
    specs = workspace.settings.stores.values()
    by_fact = store_patterns(spec for spec in specs if not format_of(spec).holds_prose)
    private = store_patterns(spec for spec in specs if spec.private)
    suspects = False
    for name, path in refs.new_blobs(git, rev, known):
        if is_store_file(path, private) or is_record(path):
            continue
        found = secrets_in(Blob.of(objects.content(name)), marks)
        there = [blob.text() for tip in known if found and (blob := repository.at(tip).blob(path))]
        if new := [secret for secret in found if not any(secret.value in text for text in there)]:
            if is_store_file(path, store_patterns(specs)) and not suspects:
                suspects = True
                yield from _in_facts(workspace, rev, known)
            if not is_store_file(path, by_fact):  # there, only a whole fact counts
                yield f"a commit holds what looks like {new[0].what}, in {path}"
    for commit, message in refs.messages(git, rev, known):
        for secret in secrets_in(message, marks):
            yield f"the message of commit {commit[:8]} holds what looks like {secret.what}"


def _in_facts(workspace: Workspace, rev: str, known: list[str]) -> Iterator[str]:
    repository, marks = repository_of(workspace), workspace.load().marks
    seen = {
        fact.text for tip in known for fact in load_side(workspace, repository.resolve(tip)).facts
    }
    for commit in repository.log(*(f"^{tip}" for tip in known), start=rev):
        snapshot = load_side(workspace, commit.rev)
        for fact in snapshot.facts:
            if fact.text not in seen and not snapshot.stores[fact.store].spec.private:
                seen.add(fact.text)
                if holds_secret(fact, marks):
                    yield (
                        f"commit {commit.rev[:8]} holds a credential in {fact.store}: "
                        f"`lucid forget {fact.id}` erases that fact"
                    )
