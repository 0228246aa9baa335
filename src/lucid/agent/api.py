"""`Agent`, the brain as one harness may use it. Sessions, hooks and MCP all go through it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from lucid.agent.limits import check_size, private_source
from lucid.context.builder import Context
from lucid.context.redaction import only_rules
from lucid.harnesses.prompts import build_prompt
from lucid.model import (
    Author,
    Blob,
    Change,
    Fact,
    Harness,
    LucidError,
    Skill,
    Snapshot,
    as_day,
    today,
)
from lucid.prompt.access import readable_skills
from lucid.prompt.parts import Prompt, Request
from lucid.prompt.recency import newer_first
from lucid.search.usage import Usage

if TYPE_CHECKING:
    from lucid.agent.plans import OpenProposal
    from lucid.agent.policy import AgentRequest, Decision, Receipt
    from lucid.context.skill_files import LoadedSkill
    from lucid.review.plans import Submission
    from lucid.write.writer import Writer


class Agent:
    """The brain as one harness may read and write it. Get one from `Brain.agent`.

    To it, a fact or skill outside the harness's access does not exist. A write is committed under
    the harness's name and the session, or waits in Review; its `Receipt` says which.

    Attributes:
        name: The harness's name.
        session: The name of the conversation, or "".
    """

    def __init__(self, writer: Writer, context: Context, harness: str, session: str = "") -> None:
        self.writer, self.source = writer, context
        self.name, self.session = context.harness(harness).name, session
        self.private_reads: set[str] = set()  # the private stores that it was shown facts of
        self._workspace, self._usage = writer.workspace, Usage(writer.workspace.root)

    @property
    def harness(self) -> Harness:
        """Return the harness's settings as they are now."""
        return self.source.harness(self.name)

    @property
    def private_store(self) -> str:
        """Return the private store that all its words go to, or "" if they may be plain."""
        own = self._workspace.settings.stores[self.harness.store]
        return own.name if own.private else self._private_source()

    def _private_source(self) -> str:
        return private_source(self._workspace, self.harness, self.private_reads)

    def in_session(self, session: str) -> Agent:
        """Return this agent under another session's name. What either reads, both have read."""
        renamed = copy(self)
        renamed.session = session
        return renamed

    def context(self, task: str = "") -> Prompt:
        """Return the harness's prompt. One that loads the files itself gets only what it lacks.

        Args:
            task: Add the skills and the recalled facts that fit this. They count as used.
        """
        check_size(task)
        harness = self.harness
        if not harness.native:
            return self.served(self.source.prompt(self.name, task))
        request = self.request()
        if task.strip():
            request = self.source.for_task(request, task, tuple(request.skills))
        if harness.preloaded:
            request = request._replace(
                snapshot=only_rules(request.snapshot, harness.preloaded), skills=()
            )
        return self.served(build_prompt(request))

    def request(self, skills: Sequence[Skill] | None = None) -> Request:
        """Return what its prompt is built from, in Lucid's layout whatever its own is."""
        harness = self.harness._replace(layout="lucid")
        listed = self._skills() if skills is None else skills
        return Request(self.source.served(), harness, today(), listed)

    def recall(self, query: str, limit: int = 8) -> list[Fact]:
        """Return the facts that fit a query, word for word and best first. Each counts as used.

        Args:
            query: Plain words, with any of the filters of `Brain.search`.
            limit: The most facts to return.

        Raises:
            LucidError: A filter is not valid.
        """
        check_size(query)
        hits = self.source.search(query, limit, self.name)
        self._record([fact.id for fact in hits], hits)
        return newer_first(hits, self.source.searchable())

    def remember(
        self,
        text: str,
        kind: str = "fact",
        topic: str = "",
        expires: str | None = None,
        review: bool = False,
        day: str | None = None,
    ) -> Receipt:
        """Add a fact. It never replaces another.

        Args:
            text: The fact, in a sentence that stands alone.
            kind: As for `Brain.add`. A constraint waits for the person.
            topic: What it is about.
            expires: The last day on which it holds, such as "2027-01-31".
            review: Whether it should wait for the person, whatever the harness may do.
            day: The date on which it was learned, if that is not today.

        Returns:
            A receipt, which names any fact that this one may repeat or contradict.

        Raises:
            Refusal: The harness may not make this write.
            LucidError: The expiry is no date or has passed, or the request is over 4 MB.
        """
        from lucid.agent.facts import plan_remember
        from lucid.write.validation import clean_text

        check_size(text, kind, topic)
        fact = Fact(
            "",
            self._store_for(kind),
            clean_text(text),
            kind,
            self._topic(topic),
            created=day or today(),
            source=self.name,
            session=self.session,
            expires=as_day(expires, "an expiry") if expires else None,
        )
        if fact.expired(today()):
            raise LucidError(f"the expiry {fact.expires} is in the past: today is {today()}")
        return self._write("remember", lambda request: plan_remember(request, fact, review))

    def correct(self, fact_id: str, text: str) -> Receipt:
        """Replace the whole text of a fact, which keeps its id, and return the receipt.

        Args:
            fact_id: The fact's id, or the start of it.
            text: The new text. If it drops most of the old, it waits for the person.

        Raises:
            Refusal: The harness may not make this write.
            LucidError: No fact that the harness may read has such an id.
        """
        from lucid.agent.facts import plan_correct
        from lucid.write.validation import clean_text

        check_size(fact_id, text)
        text, private = clean_text(text), self.private_store
        return self._write("correct", lambda now: plan_correct(now, fact_id, text, private))

    def remove(self, fact_id: str) -> Receipt:
        """Remove the fact whose id is `fact_id`, or starts with it, and return the receipt.

        Raises:
            Refusal: The harness may not make this write.
            LucidError: No fact that the harness may read has such an id.
        """
        from lucid.agent.facts import plan_remove

        check_size(fact_id)
        return self._write("remove", lambda request: plan_remove(request, fact_id))

    def list_skills(self, task: str = "", limit: int = 5) -> list[Skill]:
        """Return all of the harness's skills or, best first, at most `limit` that fit `task`."""
        check_size(task)
        if not task.strip():
            return list(self._skills())
        return [hit.skill for hit in self.source.match_skills(task, limit, self.name)]

    def load_skill(self, name: str, file: str = "") -> LoadedSkill:
        """Return a skill's SKILL.md, which counts as a use, or one of its support files.

        Args:
            name: The skill's name.
            file: The path of a support file, from the skill's folder.

        Raises:
            LucidError: The harness has no such skill, or the skill has no such file.
        """
        from lucid.context.skill_files import load_skill

        check_size(name, file)
        loaded = load_skill(self._workspace, self._skill(name), file)
        if not file:
            self._usage.record(today(), skills=[loaded.name])
        return loaded

    def save_skill(self, name: str, description: str, body: str, category: str = "") -> Receipt:
        """Create a skill, or replace the description and body of one, and return the receipt.

        Args:
            name: Lowercase letters, digits and hyphens.
            description: When to use it, in one sentence.
            body: The steps, in Markdown.
            category: The folder for a new skill.

        Raises:
            Refusal: The harness may not make this write.
            LucidError: The name is not valid, or the body is empty.
        """
        from lucid.agent.skills import new_skill, rewritten_skill

        check_size(name, description, body, category)
        if not body.strip():
            raise LucidError("a skill needs a body: the steps to follow")

        def change(request: AgentRequest) -> Change:
            if not any(name in (s.name, s.folder.removeprefix("skills/")) for s in self._skills()):
                return new_skill(request, name, description, body, category)
            return rewritten_skill(*self._opened(name), description, body)

        return self._write_skill("save", name, change)

    def patch_skill(self, name: str, old: str, new: str) -> Receipt:
        """Put `new` in the one place of a skill's SKILL.md that holds `old`; return the receipt.

        Raises:
            Refusal: `old` is not there exactly once, or the harness may not make this write.
            LucidError: The harness has no such skill.
        """
        from lucid.agent.skills import patched_skill

        check_size(name, old, new)
        return self._write_skill(
            "patch", name, lambda _: patched_skill(*self._opened(name), old, new)
        )

    def brief(self, target: int | None = None) -> str:
        """Return the request for a plan, about the loaded facts that the harness may read.

        Args:
            target: The percentage of its limit that each store should be brought down to.
        """
        from lucid.agent.plans import brief_for

        return brief_for(self._workspace, self.harness, target, bool(self.private_store))

    def list_proposals(self) -> list[OpenProposal]:
        """Return the open proposals that are only about facts of its brief."""
        from lucid.agent.plans import visible_proposals

        return visible_proposals(self.writer, self.harness)

    def propose(self, plan: str) -> list[Submission]:
        """Put what passes of a plan in Review, and return what became of each proposal.

        Args:
            plan: The JSON that answers the brief.

        Raises:
            Refusal: The harness may only read.
            LucidError: The text holds no plan.
        """
        from lucid.agent.plans import submit_plan

        check_size(plan)
        self._check_writes()
        knows_private = bool(self.private_store)
        return submit_plan(self.writer, plan, self.harness, self.session, knows_private)

    def _check_writes(self) -> None:
        from lucid.agent.policy import Refusal

        if self.harness.writes == "none":
            raise Refusal(f"the harness {self.name} may only read this brain")

    def _skills(self) -> tuple[Skill, ...]:
        return readable_skills(self._workspace.skills(), self.harness)

    def _skill(self, name: str) -> Skill:
        from lucid.storage.lookup import find_skill

        return find_skill(self._skills(), name.strip())

    def _opened(self, name: str) -> tuple[Skill, Blob]:
        from lucid.context.skill_files import open_for_editing

        skill = self._skill(name)
        return skill, open_for_editing(self._workspace, skill)

    def served(self, prompt: Prompt) -> Prompt:
        """Note that it was given this prompt. Only what the task pulled in counts as used."""
        specs, shown = self._workspace.settings.stores, list[Fact]()
        if any(specs[name].private for name in prompt.harness.reads):
            by_id = self._workspace.load().by_id
            shown = [by_id[i] for section in prompt.sections for i in section.facts if i in by_id]
        hits = [section for section in prompt.sections if section.for_task]
        self._record(
            [fact_id for section in hits for fact_id in section.facts],
            shown,
            [name for section in hits for name in section.skills],
        )
        return prompt

    def _record(self, hits: list[str], shown: Iterable[Fact], skills: Sequence[str] = ()) -> None:
        specs = self._workspace.settings.stores
        private = {fact.id: fact.store for fact in shown if specs[fact.store].private}
        self.private_reads.update(private.values())
        plain_hits = [fact_id for fact_id in hits if fact_id not in private]
        if plain_hits or skills:
            self._usage.record(today(), plain_hits, skills)

    def _store_for(self, kind: str) -> str:
        from lucid.agent.facts import EPISODES

        harness = self.harness
        episodic = kind == "episode" and EPISODES in harness.reads
        return self.private_store or (EPISODES if episodic else harness.store)

    def _topic(self, topic: str) -> str:
        """Return the topic. Raise Refusal if the harness would not find the fact under it."""
        from lucid.agent.policy import Refusal

        topic, topics = " ".join(topic.split()), self.harness.topics
        if topic and topics is not None and topic.casefold() not in map(str.casefold, topics):
            raise Refusal(f"{self.name} takes only these topics: {', '.join(topics) or 'none'}")
        return topic

    def _write_skill(
        self, action: str, name: str, change: Callable[[AgentRequest], Change]
    ) -> Receipt:
        from lucid.agent.policy import Refusal
        from lucid.agent.skills import saving_skill
        from lucid.changes.diff import file_edits
        from lucid.context.skill_files import check_inside

        def decide(request: AgentRequest) -> Decision:
            if self._private_source():
                raise Refusal(
                    "a skill is not encrypted, so no harness that gets private facts writes one"
                )
            made = change(request)
            edits = file_edits(made)
            for edit in edits:
                check_inside(self._workspace, edit.path)
            known = any(edit.before for edit in edits)
            used = known and self._usage.skills().get(self._skill(name).name)
            return saving_skill(request, made, pinned=bool(used and used.pinned))

        return self._write(action, decide)

    def _write(self, action: str, decide: Callable[[AgentRequest], Decision]) -> Receipt:
        from lucid.agent.policy import AgentRequest, tracked_file
        from lucid.review.queue import waiting_proposals
        from lucid.write.notes import as_told_to
        from lucid.write.policy import Intent

        self._check_writes()
        receipts, waiting = [], partial(waiting_proposals, self._workspace)

        def plan(snapshot: Snapshot) -> Change:
            settings = self._workspace.settings
            decision = decide(
                AgentRequest(
                    snapshot,
                    settings,
                    self.harness,
                    today(),
                    waiting,
                    self._usage.referenced,
                    partial(tracked_file, self._workspace),
                )
            )
            receipts.append(decision.receipt)
            return decision.change

        outcome = self.writer.write(plan, Intent(action, Author(self.name, self.session, True)))
        receipt = receipts[-1]
        notes = (as_told_to(self.name, note) for note in outcome.notes)
        return replace(receipt, rev=outcome.rev, message=" ".join((receipt.message, *notes)))
