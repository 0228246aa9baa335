"""Which facts each harness's prompt really holds, now and after a change."""

from functools import cached_property

from lucid.changes.diff import fact_edits
from lucid.harnesses.prompts import build_prompt
from lucid.model import Change, Fact, FactEdit, LucidError, Reshape, Settings, Snapshot
from lucid.prompt.parts import Prompt, Request
from lucid.write.render import as_if


class CurrentPrompts:
    """The prompts of a brain as it is at one moment. They are built when first asked for."""

    def __init__(self, snapshot: Snapshot, settings: Settings, today: str) -> None:
        self._snapshot, self._settings, self._today = snapshot, settings, today

    def readers(self, fact: Fact) -> set[str]:
        """Return the harnesses whose prompt holds the whole fact."""
        return {name for name, ids in self._delivered.items() if fact.id in ids}

    def pushed_out(self, change: Change) -> set[str]:
        """Return the harnesses in whose prompt the change would push another fact past a cap.

        Even freeing room can, as a long fact may then fit and leave none for a short one.
        """
        edits = fact_edits(change)
        if not edits and not any(isinstance(operation, Reshape) for operation in change):
            return set()
        leaving = {edit.fact.id for edit in edits if _frees_room(edit)}
        if leaving and self._competing.isdisjoint(edit.fact.id for edit in edits):
            return set()
        try:
            after = self._prompts_of(as_if(self._snapshot, change))
        except LucidError:  # the writer will refuse it, and say why
            return set()
        return {
            prompt.harness.name
            for prompt in after
            if self._delivered[prompt.harness.name] - leaving - _ids_in(prompt)
        }

    @cached_property
    def cut(self) -> frozenset[str]:
        """Return the ids of the facts for which some prompt has no room."""
        omitted = (each.subject for p in self._prompts for each in p.left_out if each.cut)
        return frozenset(subject.id for subject in omitted if isinstance(subject, Fact))

    @cached_property
    def _prompts(self) -> list[Prompt]:
        return self._prompts_of(self._snapshot)

    @cached_property
    def _delivered(self) -> dict[str, frozenset[str]]:
        return {prompt.harness.name: _ids_in(prompt) for prompt in self._prompts}

    @cached_property
    def _competing(self) -> frozenset[str]:
        """Return the ids of the facts in the prompts that a cap cuts."""
        capped = (p for p in self._prompts if any(omission.cut for omission in p.left_out))
        return frozenset().union(*map(_ids_in, capped))

    def _prompts_of(self, snapshot: Snapshot) -> list[Prompt]:
        readable = {name for name, store in snapshot.stores.items() if not store.unreadable}
        prompts = []
        for harness in self._settings.harnesses.values():
            reads = tuple(name for name in harness.reads if name in readable)
            request = Request(snapshot, harness._replace(reads=reads), self._today)
            prompts.append(build_prompt(request))
        return prompts


def _ids_in(prompt: Prompt) -> frozenset[str]:
    return frozenset(fact_id for section in prompt.sections for fact_id in section.facts)


def _frees_room(edit: FactEdit) -> bool:
    old, new = edit.before, edit.after
    return old is not None and (not new or old.store != new.store or len(new.text) < len(old.text))
