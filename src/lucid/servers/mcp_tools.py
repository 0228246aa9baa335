"""The MCP server: a harness's `Agent`, as tools. Their docstrings are what the model reads."""

import inspect
import json
import os
import threading
from collections.abc import Callable, Collection, Iterable
from importlib.metadata import version
from typing import TYPE_CHECKING, Annotated, Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import Tool, ToolAnnotations
from pydantic import BeforeValidator, Field

from lucid.agent.api import Agent
from lucid.agent.policy import Receipt, quoted
from lucid.brain import Brain
from lucid.model import Fact, Loss, LucidError, Skill
from lucid.review.loss import describe_loss
from lucid.search.notes import search_notes
from lucid.servers.pages import Pager, paginate, prompt_blocks
from lucid.storage.disk import describe_failure
from lucid.storage.toml import unknown
from lucid.text.secrets import mask
from lucid.text.visible import counted

if TYPE_CHECKING:
    from lucid.agent.plans import OpenProposal
    from lucid.review.plans import Submission

Call = Context[Any, Any]
Kind = Literal["fact", "preference", "identity", "lesson", "project", "constraint", "episode"]
FactId = Annotated[str, Field(description="The fact's id, as recall or remember gave it.")]
# Some models send the plan as an object, whatever the schema says.
Plan = Annotated[str, BeforeValidator(lambda p: p if isinstance(p, str) else json.dumps(p))]

_READS = ("context", "recall", "list_skills", "load_skill", "brief", "list_proposals", "more")
_ADDS = ("remember", "propose")
_REPLACES = ("correct", "remove", "save_skill", "patch_skill")
TOOLS = (*_READS, *_ADDS, *_REPLACES)
_LONGEST_ERROR = 2_000
_PURPOSE = "Long-term memory that outlasts this conversation."
_ADVICE = {
    "context": "Call context at the start of a task.",
    "recall": "Call recall before you ask the user for something that they may have told you.",
    "remember": "Use remember for what will still matter in a later conversation.",
}


class _Tools:
    def __init__(self, brain: Brain, harness_of: Callable[[Call], str]) -> None:
        self._brain, self._harness_of = brain, harness_of
        self._session = f"mcp-{os.urandom(4).hex()}"
        self._pagers: dict[str, Pager] = {}  # by harness
        self._turn = threading.Lock()  # the SDK runs each call in a thread

    def _serve(self, call: Call, answer: Callable[[Pager], str]) -> str:
        try:
            with self._turn:
                name = self._harness_of(call)
                if name not in self._pagers:
                    self._pagers[name] = Pager(self._brain.agent(name, self._session))
                return answer(self._pagers[name])
        except LucidError as error:
            raise ToolError(str(error)[:_LONGEST_ERROR]) from None
        except OSError as error:
            raise ToolError(describe_failure(error)[:_LONGEST_ERROR]) from None

    def _reply(self, call: Call, blocks: Callable[[Agent], Iterable[str]]) -> str:
        """Return the first page of a reply. A page ends between two of its blocks."""

        def with_notes(pager: Pager) -> str:
            with search_notes() as unseen:
                reply = list(blocks(pager.agent))
            return pager.first_page([*(f"Note: {note}\n\n" for note in unseen), *reply])

        return self._serve(call, with_notes)

    def more(self, call: Call, cursor: str) -> str:
        """The next page of a long reply, by the cursor in that reply's last line."""
        return self._serve(call, lambda pager: pager.page(cursor))

    def context(self, call: Call, task: str = "") -> str:
        """Your constraints, memory and index of skills. Given the task in a sentence, it adds the
        archived facts and the skills that fit it. Constraints always apply."""

        def blocks(agent: Agent) -> list[str]:
            text = agent.context(task).text or "Memory has nothing to add."
            return prompt_blocks(text, agent.source.served(agent.source.searchable()).facts)

        return self._reply(call, blocks)

    def recall(self, call: Call, query: str, limit: Annotated[int, Field(ge=1, le=50)] = 8) -> str:
        """Search all of your memory, archived facts and past sessions too. Returns facts word for
        word, best first, each with its id. Ask in plain words ("what did we do last Tuesday"), and
        narrow with topic:, kind:, source:, store:, since: or until: (since:2027-01-31)."""

        def blocks(agent: Agent) -> list[str]:
            facts = agent.recall(query, limit)
            if len(paginate(f"{_hit(fact)}\n\n" for fact in facts)) > 1:
                facts.sort(key=lambda fact: fact.kind != "constraint")  # rules go on the first page
            return _separated(list(map(_hit, facts)), "\n\n") or ["No fact fits."]

        return self._reply(call, blocks)

    def remember(
        self,
        call: Call,
        text: str,
        kind: Kind = "fact",
        topic: Annotated[str, Field(description="A word to file it under.")] = "",
        expires: Annotated[str, Field(description="Its last day, as YYYY-MM-DD, if any.")] = "",
    ) -> str:
        """Save one durable fact, in a sentence that stands alone and keeps exact values. No
        credentials, and no passing state. It never replaces a fact: you are told the id of one that
        it may repeat or contradict. To update a fact, use correct. A constraint (a rule that always
        applies) waits for the user's approval."""
        return self._reply(call, lambda agent: _told(agent.remember(text, kind, topic, expires)))

    def correct(self, call: Call, id: FactId, text: str) -> str:
        """Replace a fact that is wrong or out of date. The text replaces all of it, so keep the
        parts that are still true. A much shorter text, a constraint and a pinned fact wait for the
        user's approval."""
        return self._reply(call, lambda agent: _told(agent.correct(id, text)))

    def remove(self, call: Call, id: FactId) -> str:
        """Remove a fact that no longer holds. The user can undo it. Constraints and pinned facts
        wait for the user's approval."""
        return self._reply(call, lambda agent: _told(agent.remove(id)))

    def list_skills(self, call: Call, task: str = "") -> str:
        """The names and descriptions of your skills (saved workflows): all of them, or those that
        fit a task, best first."""

        def blocks(agent: Agent) -> list[str]:
            lines = _separated(list(map(_listed, agent.list_skills(task))))
            return lines or ["No skill fits." if task.strip() else "No skills yet."]

        return self._reply(call, blocks)

    def load_skill(self, call: Call, name: str, file: str = "") -> str:
        """A skill's instructions, and the names of its support files. Pass one of those as file
        to read it."""

        def blocks(agent: Agent) -> list[str]:
            skill = agent.load_skill(name, file)
            if skill.files and not file:
                return [skill.text, f"\n\nSupport files: {', '.join(skill.files)}"]
            return [skill.text]

        return self._reply(call, blocks)

    def save_skill(
        self,
        call: Call,
        name: Annotated[str, Field(description="Lowercase letters, digits and hyphens.")],
        description: Annotated[str, Field(description="When to use it, in one sentence.")],
        body: Annotated[str, Field(description="The steps, in Markdown, with no header.")],
        category: str = "",
    ) -> str:
        """Save a workflow that worked and will be needed again. It replaces the skill of the same
        name, so for a small change use patch_skill."""
        return self._reply(
            call, lambda agent: _told(agent.save_skill(name, description, body, category))
        )

    def patch_skill(self, call: Call, name: str, old: str, new: str) -> str:
        """Change part of a skill: old, which must occur exactly once in it, becomes new."""
        return self._reply(call, lambda agent: _told(agent.patch_skill(name, old, new)))

    def brief(self, call: Call, target: Annotated[int, Field(ge=0, le=100)] = 0) -> str:
        """To tidy memory when the user asks: the facts, and how to write a plan for propose. To
        make room, give as target the percentage of its limit that each store should come to."""
        lead = "Send the plan that this asks for to the tool `propose`, and not to the user.\n\n"
        return self._reply(call, lambda agent: [lead + agent.brief(target or None)])

    def list_proposals(self, call: Call) -> str:
        """The proposals for tidying memory that wait for the user's decision, and their facts."""

        def blocks(agent: Agent) -> list[str]:
            return _separated(list(map(_open, agent.list_proposals()))) or ["No proposal is open."]

        return self._reply(call, blocks)

    def propose(self, call: Call, plan: Plan) -> str:
        """Submit the JSON plan that answers brief. Each proposal waits for the user, or is refused
        with a reason. Only the user can accept one."""
        return self._reply(call, lambda agent: _verdicts(agent.propose(plan)))


def _hit(fact: Fact) -> str:
    labels = filter(None, (fact.store, fact.kind, fact.topic, fact.created, fact.source))
    return f"[{fact.id}] {', '.join(labels)}\n{fact.statement}"


def _listed(skill: Skill) -> str:
    category = f" ({skill.category})" if skill.category else ""
    return f"- {skill.name}{category}: {mask(skill.description)}"


def _told(receipt: Receipt) -> list[str]:
    return [f"{receipt.status}{f' [{receipt.id}]' if receipt.id else ''}: {receipt.message}"]


def _separated(blocks: list[str], gap: str = "\n") -> list[str]:
    return [block + gap for block in blocks[:-1]] + blocks[-1:]


def _open(proposal: "OpenProposal") -> str:
    facts = "".join(f"\n  {fact.id} {quoted(fact)}" for fact in proposal.facts)
    return f"{proposal.kind} [{proposal.id}]{', yours' if proposal.own else ''}:{facts}"


def _verdicts(submissions: "list[Submission]") -> list[str]:
    waiting = sum(each.status == "waiting" for each in submissions)
    total = counted(len(submissions), "proposal")
    lines = [f"{waiting} of {total} put in Review. Memory changes only if the user accepts."]
    for number, each in enumerate(submissions, 1):
        told = f": {each.reason}" if each.reason else f" [{each.id}]"
        lines.append(f"{number}. {each.status}{told} {describe_loss(Loss(each.lost))}".rstrip())
    return _separated(lines)


class _Server(MCPServer[Any]):
    async def list_tools(self) -> list[Tool]:
        """Return the tools without pydantic's titles, which repeat names in every request."""
        tools = await super().list_tools()
        for tool in tools:
            for schema in (tool.input_schema, *tool.input_schema["properties"].values()):
                schema.pop("title", None)
        return tools


def make_server(
    brain: Brain, harness_of: Callable[[Call], str], only: Collection[str] = TOOLS
) -> MCPServer[Any]:
    """Return the MCP server, with `more` and the tools in `only`.

    `harness_of` says which harness is making a call. Raise LucidError for an unknown tool.
    """
    for name in only:
        if name not in TOOLS:
            raise unknown("tool", name, TOOLS)
    advice = (sentence for name, sentence in _ADVICE.items() if name in only)
    server = _Server(
        "lucid",
        instructions=" ".join((_PURPOSE, *advice)),
        version=version("lucid-brain"),
        # At INFO the SDK logs each failed call's message, which may quote the caller's text.
        log_level="WARNING",
    )
    tools = _Tools(brain, harness_of)
    for name in (name for name in TOOLS if name in only or name == "more"):
        tool = getattr(tools, name)
        server.add_tool(
            tool,
            description=" ".join((inspect.getdoc(tool) or "").split()),
            annotations=ToolAnnotations(
                read_only_hint=name in _READS,
                destructive_hint=name in _REPLACES,
                idempotent_hint=name != "patch_skill",
                open_world_hint=False,
            ),
            structured_output=False,
        )
    return server
