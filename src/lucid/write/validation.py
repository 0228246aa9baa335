"""The second step of a write: refuses a change that conflicts, leaks, or does not fit."""

from collections.abc import Sequence
from pathlib import Path

from lucid.changes.apply import Conflict
from lucid.changes.diff import fact_edits, file_edits
from lucid.model import (
    KINDS,
    MAX_FACT_CHARS,
    MAX_SKILL_BYTES,
    MAX_TOPIC_CHARS,
    Change,
    Fact,
    LucidError,
    Settings,
    Snapshot,
    Store,
    as_day,
)
from lucid.prompt.lucid_layout import constraints_size
from lucid.storage.disk import encode, unix_newlines
from lucid.storage.folder import is_brain_file
from lucid.storage.formats.base import format_of, size_of
from lucid.storage.toml import unknown
from lucid.text.credentials import secrets_in, secrets_in_fact
from lucid.workspace.loader import Workspace
from lucid.write.exposure import not_replayed, private_leak, project_leak
from lucid.write.metadata import OUTSIDE
from lucid.write.plan import PlannedWrite
from lucid.write.policy import Intent


class ConflictError(LucidError):
    """What the change is about is no longer as its author saw it."""

    def __init__(self, conflicts: Sequence[Conflict]) -> None:
        more = f", and {len(conflicts) - 1} more" if len(conflicts) > 1 else ""
        super().__init__(f"nothing was written: {conflicts[0].reason}{more}")
        self.conflicts = conflicts


class StoreFullError(LucidError):
    def __init__(self, store: Store) -> None:
        super().__init__(f"nothing was written: {overage(store, 'would be')}")
        self.store = store.spec.name


class SecretError(LucidError):
    """The text holds a credential."""


class ConsentError(LucidError):
    """The change cannot be undone, or lets private text out, so it needs `confirmed=True`."""


def validate(workspace: Workspace, planned: PlannedWrite, intent: Intent) -> None:
    """Raise LucidError, or one of the errors above, unless the plan may be carried out."""
    if planned.conflicts:
        raise ConflictError(planned.conflicts)
    seen, happened = planned.seen, planned.happened
    _check_stays_private(planned, workspace.settings, intent)
    if intent.policy.checks_content:
        check_content(happened, seen.work, planned.result, seen.public)
    if (intent.author or OUTSIDE).agent:
        _check_stays_inside(workspace.root, planned.paths)
    if intent.policy.checks_limits:
        check_room(happened, seen.work, planned.result, workspace.settings)
    for lost in planned.lost:
        if lost.is_deleted and not intent.confirmed:
            raise ConsentError(
                f"{lost.name} holds a credential, so git has no copy and removing it cannot be "
                "undone"
            )


def _check_stays_private(planned: PlannedWrite, settings: Settings, intent: Intent) -> None:
    author, work, written = intent.author or OUTSIDE, planned.seen.work, planned.happened
    if intent.confirmed and not author.agent:
        return
    if not intent.policy.stamps:
        written = not_replayed(written, planned.requested, work)
    leak = private_leak(written, work, settings, author)
    if leak and author.agent:
        raise LucidError(f"{leak}, which only the person can do")
    if leak:
        raise ConsentError(f"{leak}, where harnesses read it and git keeps it")
    if intent.policy.stamps and (leak := project_leak(written, settings)):
        raise LucidError(leak) if author.agent else ConsentError(leak)


def _check_stays_inside(root: Path, paths: Sequence[str]) -> None:
    for path in paths:
        top = (root / path.split("/")[0]).resolve()
        if not (root / path).resolve().is_relative_to(top):
            raise LucidError(f"{path} is a link to somewhere outside the brain")


def overage(store: Store, verb: str = "is") -> str | None:
    """Return a sentence that says how far the store is over its limit, or None if it fits."""
    limit = store.spec.limit
    if limit is None or (size := size_of(store)) <= limit:
        return None
    return (
        f"{store.spec.label} {verb} {size - limit:,} characters over its limit ({size:,}/{limit:,})"
    )


def clean_text(text: str) -> str:
    """Return typed text with Unix line ends, and with no BOM or white space around it."""
    return unix_newlines(text).strip().removeprefix("\ufeff").strip()


def check_content(
    change: Change, before: Snapshot, after: Snapshot, committed: Snapshot | None = None
) -> None:
    """Raise LucidError unless each fact and file that the change brings is fit to store.

    A fact that `committed` holds with a credential in it may still be moved and labelled.
    """
    for edit in fact_edits(change):
        old, new = edit.before, edit.after
        if new and new != old:
            _check_fact(new, old, after)
            _check_no_secret(new, old, after, committed)
    moved = {edit.before for edit in file_edits(change)}
    for file_edit in file_edits(change):
        path, blob = file_edit.path, file_edit.after
        if not is_brain_file(path):
            raise LucidError(f"{path!r} is not a file that a brain holds")
        for store in after.stores.values():
            if blob and (why := format_of(store.spec).file_refusal(store.spec, path)):
                raise LucidError(why)
        if blob and blob not in moved and blob != before.files.get(path):
            if len(blob.read()) > MAX_SKILL_BYTES:
                raise LucidError(f"{path} would be over the limit of {MAX_SKILL_BYTES >> 20} MB")
            if found := secrets_in(blob, after.marks):
                raise SecretError(
                    f"{path} would hold what looks like {found[0].what}: keep that in the PRIVATE "
                    "store or an environment variable"
                )


def check_text(text: str) -> None:
    """Raise LucidError if the text is empty, too long, or not valid Unicode."""
    if not text.strip():
        raise LucidError("a fact cannot be empty")
    if len(text) > MAX_FACT_CHARS:
        raise LucidError(f"a fact is at most {MAX_FACT_CHARS:,} characters, not {len(text):,}")
    encode(text)


def _check_fact(fact: Fact, old: Fact | None, after: Snapshot) -> None:
    spec = after.stores[fact.store].spec
    if old is None or (old.text, old.store) != (fact.text, fact.store):
        check_text(fact.text)
        if refusal := format_of(spec).refusal(fact.text):
            raise LucidError(refusal)
    if fact.kind not in KINDS:
        raise unknown("kind", fact.kind, KINDS)
    if fact.topic != (old and old.topic) and not _is_topic(fact.topic):
        raise LucidError(f"a topic is one line of at most {MAX_TOPIC_CHARS} characters")
    if fact.expires is not None:
        as_day(fact.expires, "an expiry")


def _check_no_secret(
    fact: Fact, old: Fact | None, after: Snapshot, committed: Snapshot | None
) -> None:
    if after.is_private(fact):
        return
    found = secrets_in_fact(fact, after.marks) or secrets_in(fact.topic, after.marks)
    if found and old and old.text == fact.text and not after.is_private(old):
        in_git = committed and committed.by_id.get(old.id)
        is_known = in_git and in_git.text == old.text and fact.topic in (old.topic, "")
        is_redaction = secrets_in(old.topic, after.marks) and not secrets_in(
            fact.topic, after.marks
        )
        if is_known or is_redaction:
            return
    if found:
        raise secret_in_text(found[0].what)


def secret_in_text(what: str) -> SecretError:
    """Return the refusal of a text that holds this kind of credential."""
    return SecretError(
        f"the text holds what looks like {what}: keep it in the PRIVATE store, which is encrypted"
    )


def _is_topic(topic: str) -> bool:
    return len(topic) <= MAX_TOPIC_CHARS and topic.isprintable()


def check_room(change: Change, before: Snapshot, after: Snapshot, settings: Settings) -> None:
    """Raise LucidError if a store grows past its limit, or constraints past a budget."""
    for name, store in after.stores.items():
        was = before.stores[name]
        if store is not was and overage(store) and size_of(store) > size_of(was):
            raise StoreFullError(store)
    if any(edit.after and edit.after.kind == "constraint" for edit in fact_edits(change)):
        for harness in settings.harnesses.values():
            if harness.budget is not None and not harness.native:
                size = constraints_size(after, harness)
                if size > max(harness.budget, constraints_size(before, harness)):
                    raise LucidError(
                        f"the constraints would take {size:,} characters, and the budget of "
                        f"harness {harness.name} is {harness.budget:,}: shorten one, or raise it"
                    )
