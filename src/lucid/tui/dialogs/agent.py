"""Asks the person's own agent or model for proposals, while the workbench stays in use."""

from collections.abc import Sequence
from functools import partial
from time import monotonic

from rich.text import Text

from lucid.brain import Brain
from lucid.model import LucidError
from lucid.review.ask import Inquiry
from lucid.review.destinations import Destination
from lucid.review.plans import Submission
from lucid.text.visible import counted
from lucid.tui.dialogs.picker import Ask, Option, Picker
from lucid.tui.dialogs.reader import Confirm
from lucid.tui.dreamer import folders_of
from lucid.tui.live import LiveBrain, RunningRequest, Update
from lucid.tui.paint import BLANK, safe

_URL_ADVICE = "The URL, a space and the model, as in http://127.0.0.1:11434/v1 qwen3"


def choose_agent(live: LiveBrain, target: int | None = None) -> None:
    """Ask whom to send the brief to. `target` is the percentage that the plan should reach."""

    def take_url(typed: str) -> None:
        url, _, model = typed.partition(" ")
        if "://" not in url:
            raise LucidError("a URL starts with http:// or https://")
        _prepare(live, url, target, model.strip() or None)

    def offer(destinations: Sequence[Destination]) -> None:
        options = [
            Option(
                each.title,
                partial(_prepare, live, each.name, target),
                "your own agent" if each.agent else "used before",
            )
            for each in destinations
        ]
        ask_url = partial(live.shell.open, Ask("Ask a model at a URL", _URL_ADVICE, take_url))
        options.append(Option("A URL…", ask_url, "Ollama, llama.cpp or any OpenAI-compatible API"))
        live.shell.open(Picker("Whom to ask for proposals", options))

    if live.request:
        raise LucidError("an agent is being asked already: A in Review cancels that")
    live.shell.jobs.read("inquiry", live.brain.destinations, offer, holds_keys=True)


def _prepare(live: LiveBrain, to: str, target: int | None, model: str | None = None) -> None:
    """Work out what would be sent. The first time, send it only after a yes."""

    def ready(inquiry: Inquiry) -> None:
        if not inquiry.needs_consent:
            _send(live, inquiry)
            return
        after = "It can only propose: no fact changes until you accept. Lucid asks you this once."
        blocks = [safe(inquiry.description), BLANK, Text(after, "muted")]
        title = f"Send memory to {inquiry.destination.title}?"
        live.shell.open(Confirm(title, blocks, "send", partial(_send, live, inquiry)))

    def prepare() -> Inquiry:
        # A brain of its own, since the request runs beside the workbench's writes.
        return Brain(*folders_of(live.brain)).inquiry(to, target=target, model=model)

    live.shell.jobs.read("inquiry", prepare, ready, holds_keys=True)


def _send(live: LiveBrain, inquiry: Inquiry) -> None:
    request, started = RunningRequest(), monotonic()

    def progress(stage: str, share: float) -> None:
        """It runs in the request's thread."""
        if request.cancelled.is_set():
            raise LucidError("cancelled")
        now = (stage, int(monotonic() - started))
        if now != (request.stage, request.seconds):
            request.stage, request.seconds = now
            live.shell.call_later(lambda: live.changed(Update.PROGRESS))

    def end() -> None:
        live.request = None
        live.changed(Update.DREAMING)

    def answered(submissions: Sequence[Submission]) -> None:
        end()
        if not submissions:
            live.shell.say(f"{inquiry.destination.title} has nothing to propose", style="muted")
            return
        live.reload()
        live.dreamer.start()
        refusals = [each.reason for each in submissions if each.status == "refused"]
        waiting = counted(len(submissions) - len(refusals), "proposal")
        told = [f"{len(refusals)} refused: {refusals[0]}"] if refusals else []
        live.shell.say(f"{waiting} from {inquiry.destination.title} put in Review", *told)

    def failed(error: LucidError) -> None:
        end()
        if request.cancelled.is_set():
            live.shell.say("The request is cancelled, and nothing has changed", style="muted")
        else:
            live.shell.show_error(error)

    live.request = request
    live.changed(Update.DREAMING)
    live.shell.say(inquiry.description, style="muted")
    live.shell.jobs.read("ask", partial(inquiry.send, progress, confirmed=True), answered, failed)
