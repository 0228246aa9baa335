"""`lucid ask`: sends the brief to the user's own agent or model, and puts its plan in Review."""

import json
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import msgspec

from lucid.harnesses.registry import adapter_named
from lucid.judge.documents import Equivalents, document
from lucid.judge.neighbours import TermIndex
from lucid.model import Fact, LucidError
from lucid.review.brief import brief, note_briefed
from lucid.review.destinations import agreed, facts_for, find_destination, note_agreed
from lucid.review.model_call import NoAnswerError, ask_program, ask_url, key_variable
from lucid.review.plan_schema import MOST_PROPOSALS, PlanItem, read_plan
from lucid.review.plans import PlanChecker, Submission
from lucid.review.service import Review
from lucid.text.secrets import mask
from lucid.text.visible import counted
from lucid.workspace.loader import Workspace
from lucid.write.external_edits import working_state
from lucid.write.validation import ConsentError

Progress = Callable[[str, float], object]

# The bytes of facts in one request. A model behind a URL is often a small one, with little context.
_PART_FOR_AGENT = 40_000
_PART_FOR_URL = 12_000
_LINE_OVERHEAD = 60  # a fact's id and date, and the JSON around them
_REFUSALS_SIZE = 20_000  # some programs take the request as one argument, which has a limit
_SECOND_TRY = (
    "\nYou have answered this once. The proposals below were refused, each for the reason given; "
    "the rest were taken. Answer with a plan that holds only those of them that you can mend.\n\n"
)


@dataclass(frozen=True)
class _Checked:
    """One proposal of a model's plan, or what is wrong with its form, and the verdict on it."""

    item: PlanItem | str
    verdict: Submission

    @property
    def facts(self) -> set[str]:
        return set() if isinstance(self.item, str) else set(self.item.facts)


class Inquiry:
    """What `ask` would send, and where. Nothing is sent until `send` is called.

    Attributes:
        destination: The agent or URL.
        model: The model's name; empty for the destination's own choice.
        parts: The facts of each request.
    """

    def __init__(
        self,
        workspace: Workspace,
        review: Review,
        to: str | None,
        target: int | None,
        model: str | None,
    ) -> None:
        self._workspace, self._review, self._target = workspace, review, target
        self._settings = workspace.settings
        self.destination = find_destination(to, self._settings)
        is_agent = bool(self.destination.agent)
        last_model = "" if is_agent else agreed(workspace.root).get(self.destination.name, "")
        self.model = last_model if model is None else model
        facts = facts_for(self.destination, self._settings, workspace.load())
        if not facts:
            raise LucidError(
                f"there is nothing to send: {self.destination.title} reads no fact of this brain"
            )
        size = _PART_FOR_AGENT if is_agent else _PART_FOR_URL
        self.parts = neighbourhoods(facts, size, self._settings.dreaming.equivalents)

    @property
    def needs_consent(self) -> bool:
        """Return whether this is the first time that the brain goes there from this machine."""
        return self.destination.name not in agreed(self._workspace.root)

    @property
    def description(self) -> str:
        """Return a few sentences that say what goes where."""
        specs = self._settings.stores
        counts = Counter(specs[fact.store].label for part in self.parts for fact in part)
        stores = ", ".join(f"{counted(count, 'fact')} of {name}" for name, count in counts.items())
        where = self.destination.title
        if self.destination.agent:
            where += f" (your `{adapter_named(self.destination.agent).program}`) and its provider"
        elif variable := key_variable(self.destination.name):
            where += f", with the key in {variable}"
        if self.model:
            where += f", for the model {self.model}"
        return (
            f"This sends {stores} to {where}, in {counted(len(self.parts), 'request')} with no "
            "tools. Private facts and credentials stay here."
        )

    def send(
        self, progress: Progress = lambda *_: None, confirmed: bool = False, timeout: float = 600
    ) -> list[Submission]:
        """Send each part, give refusals back for one more try, and put what passes in Review.

        Nothing is written before the last answer is in, so a failure changes nothing.

        Args:
            progress: It is told the stage and the share that is done, several times a second. It
                may raise to cancel.
            confirmed: Whether the person agrees, which is needed the first time.
            timeout: The seconds to wait for each answer.

        Returns:
            The proposals that now wait in Review, and then those that were refused.

        Raises:
            ConsentError: `needs_consent` is true, and `confirmed` is not.
            LucidError: The request failed, took too long, or was not answered with a plan.
        """
        if self.needs_consent and not confirmed:
            raise ConsentError(f"this brain has not been sent to {self.destination.title} before")
        note_agreed(self._workspace.root, self.destination, self.model)
        checked: list[_Checked] = []
        for number in range(len(self.parts)):
            checked += self._ask_about(number, progress, timeout)
        progress("Putting the plan in Review", 1.0)
        passed = list({each.verdict.id: each.item for each in checked if each.verdict.id}.values())
        submissions: list[Submission] = []
        for start in range(0, len(passed), MOST_PROPOSALS):
            plan = msgspec.json.encode({"proposals": passed[start : start + MOST_PROPOSALS]})
            submissions += self._review.propose(
                plan.decode(), self._source, self.destination.harness
            )
        return submissions + [each.verdict for each in checked if not each.verdict.id]

    @property
    def _source(self) -> str:
        return self.destination.agent or "model"

    def _ask_about(self, number: int, progress: Progress, timeout: float) -> list[_Checked]:
        """Return the proposals for one part, after a second try at those that were refused."""
        # Minutes may have passed, in which the person may have erased a fact or made it private.
        snapshot, settings = self._workspace.load(), self._workspace.settings
        ids, total = {fact.id for fact in self.parts[number]}, len(self.parts)
        facts = [fact for fact in facts_for(self.destination, settings, snapshot) if fact.id in ids]
        if not facts:
            return []
        note_briefed(self._workspace.local, facts)
        request = brief(snapshot, settings, facts, self._target)
        stage = f"Asking {self.destination.title}"
        if total > 1:
            stage += f", part {number + 1} of {total}"
        first = self._checked(
            self._answer(request, lambda: progress(stage, number / total), timeout)
        )
        refused = [each for each in first if not each.verdict.id]
        if not refused:
            return first
        again = f"{stage}: retrying {len(refused)} refused"
        request += _SECOND_TRY + _refusals(refused)
        try:
            second = self._checked(
                self._answer(request, lambda: progress(again, (number + 0.5) / total), timeout)
            )
        except NoAnswerError:
            return first  # what passed the first time is still good
        mended = {fact for each in second for fact in each.facts}
        kept = [each for each in first if each.verdict.id or not each.facts & mended]
        return kept + [each for each in second if each not in kept]

    def _answer(
        self, request: str, report: Callable[[], object], timeout: float
    ) -> list[PlanItem | str]:
        destination, deadline = self.destination, time.monotonic() + timeout

        def waiting() -> None:
            report()
            if time.monotonic() > deadline:
                raise NoAnswerError(f"{destination.title} gave no answer in {timeout:g} s")

        report()
        if destination.agent:
            adapter = adapter_named(destination.agent)
            answer = ask_program(adapter, self._workspace.root, request, self.model, waiting)
        else:
            answer = ask_url(destination.name, request, self.model, waiting)
        try:
            return read_plan(answer)
        except LucidError as error:
            raise NoAnswerError(f"{destination.title} answered, but {error}") from None

    def _checked(self, items: Sequence[PlanItem | str]) -> list[_Checked]:
        harness = self._settings.harnesses[self.destination.harness]
        seen = working_state(self._workspace, ())
        checker = PlanChecker(self._workspace, seen, self._source, harness)
        checked = []
        for item in items:
            verdict, _ = checker.submit(item)
            checked.append(_Checked(item, verdict))
        return checked


def _refusals(refused: Sequence[_Checked]) -> str:
    """Return a JSON line for each refused proposal, for as many as fit."""
    text = ""
    for each in refused:
        proposal = None if isinstance(each.item, str) else msgspec.to_builtins(each.item)
        record = json.dumps({"refused": proposal, "reason": each.verdict.reason})
        line = mask(record).replace("@", "\\u0040") + "\n"  # as in the brief, it attaches no file
        if len(text) + len(line) <= _REFUSALS_SIZE:
            text += line
    return text


def neighbourhoods(facts: Sequence[Fact], size: int, equivalents: Equivalents) -> list[list[Fact]]:
    """Split the facts into parts of at most `size` bytes, with near facts in the same part.

    A fact that is larger than that gets a part of its own. Each part keeps the facts' order.
    """
    sizes = [len(" ".join((*fact.context, fact.text)).encode()) + _LINE_OVERHEAD for fact in facts]
    if sum(sizes) <= size:
        return [list(facts)]
    documents = [document(fact.words, equivalents) for fact in facts]
    index = TermIndex(documents)

    def likeness(pair: tuple[int, int]) -> float:
        first, second = (documents[at].terms for at in pair)
        return index.weight(first & second) ** 2 / (index.size(first) * index.size(second))

    def size_of(group: list[int]) -> int:
        return sum(sizes[at] for at in group)

    # The likest pairs are joined first, so a cut falls between the facts that share least.
    group_of = [[at] for at in range(len(facts))]
    for first, second in sorted(index.pairs(), key=likeness, reverse=True):
        group, other = group_of[first], group_of[second]
        if group is not other and size_of(group) + size_of(other) <= size:
            group += other
            for at in other:
                group_of[at] = group
    groups = [group for at, group in enumerate(group_of) if group[0] == at]

    parts: list[list[int]] = []
    for group in sorted(groups, key=size_of, reverse=True):
        room_needed = size_of(group)
        if part := next((part for part in parts if size_of(part) + room_needed <= size), None):
            part += group
        else:
            parts.append(group)
    return [[facts[at] for at in sorted(part)] for part in sorted(parts, key=min)]
