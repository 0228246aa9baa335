"""The MCP server: a harness's `Agent`, as tools. Their docstrings are what the model reads."""

import inspect
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from lucid.agent.api import Agent
from lucid.agent.policy import Receipt
from lucid.brain import Brain
from lucid.model import Fact, LucidError, Skill
from lucid.storage.disk import describe_failure
from lucid.text.secrets import mask

Call = Context[Any, Any]
Kind = Literal["fact", "preference", "identity", "lesson", "project", "constraint", "episode"]
FactId = Annotated[str, Field(description="The fact's id, as recall or remember gave it.")]

_INSTRUCTIONS = (
    "Long-term memory that outlasts this conversation. Call context at the start of a task, and "
    "recall before you ask the user for something that they may have told you before. Use "
    "remember for what will still matter in a later conversation."
)


class _Tools:
    def __init__(self, brain: Brain, harness_of: Callable[[Call], str]) -> None:
        self._brain, self._harness_of = brain, harness_of
        self._session = f"mcp-{os.urandom(4).hex()}"
        self._agents: dict[str, Agent] = {}
        self._turn = threading.Lock()  # the SDK runs each call in a thread

    @contextmanager
    def _agent(self, call: Call) -> Iterator[Agent]:
        try:
            with self._turn:
                name = self._harness_of(call)
                if name not in self._agents:
                    self._agents[name] = self._brain.agent(name, self._session)
                yield self._agents[name]
        except LucidError as error:
            raise ToolError(str(error)) from None
        except OSError as error:
            raise ToolError(describe_failure(error)) from None

    def context(self, call: Call, task: str = "") -> str:
        """Your constraints, memory and index of skills. Given the task in a sentence, it adds the
        archived facts and the skills that fit it. Constraints always apply."""
        with self._agent(call) as agent:
            return agent.context(task).text or "Memory has nothing to add."

    def recall(self, call: Call, query: str, limit: Annotated[int, Field(ge=1, le=50)] = 8) -> str:
        """Search all of your memory, archived facts and past sessions too. Returns facts word for
        word, best first, each with its id. Ask in plain words ("what did we do last Tuesday"), and
        narrow with topic:, kind:, source:, store:, since: or until: (since:2027-01-31)."""
        with self._agent(call) as agent:
            return "\n\n".join(map(_hit, agent.recall(query, limit))) or "No fact fits."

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
        with self._agent(call) as agent:
            return _told(agent.remember(text, kind, topic, expires))

    def correct(self, call: Call, id: FactId, text: str) -> str:
        """Replace a fact that is wrong or out of date. The text replaces all of it, so keep the
        parts that are still true. A much shorter text, a constraint and a pinned fact wait for the
        user's approval."""
        with self._agent(call) as agent:
            return _told(agent.correct(id, text))

    def remove(self, call: Call, id: FactId) -> str:
        """Remove a fact that no longer holds. The user can undo it. Constraints and pinned facts
        wait for the user's approval."""
        with self._agent(call) as agent:
            return _told(agent.remove(id))

    def list_skills(self, call: Call, task: str = "") -> str:
        """The names and descriptions of your skills (saved workflows): all of them, or those that
        fit a task, best first."""
        with self._agent(call) as agent:
            lines = map(_listed, agent.list_skills(task))
            return "\n".join(lines) or ("No skill fits." if task.strip() else "No skills yet.")

    def load_skill(self, call: Call, name: str, file: str = "") -> str:
        """A skill's instructions, and the names of its support files. Pass one of those as file
        to read it."""
        with self._agent(call) as agent:
            skill = agent.load_skill(name, file)
        listed = skill.files and not file
        return skill.text + (f"\n\nSupport files: {', '.join(skill.files)}" if listed else "")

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
        with self._agent(call) as agent:
            return _told(agent.save_skill(name, description, body, category))

    def patch_skill(self, call: Call, name: str, old: str, new: str) -> str:
        """Change part of a skill: old, which must occur exactly once in it, becomes new."""
        with self._agent(call) as agent:
            return _told(agent.patch_skill(name, old, new))


def _hit(fact: Fact) -> str:
    labels = filter(None, (fact.store, fact.kind, fact.topic, fact.created, fact.source))
    return f"[{fact.id}] {', '.join(labels)}\n{fact.statement}"


def _listed(skill: Skill) -> str:
    category = f" ({skill.category})" if skill.category else ""
    return f"- {skill.name}{category}: {mask(skill.description)}"


def _told(receipt: Receipt) -> str:
    return f"{receipt.status}{f' [{receipt.id}]' if receipt.id else ''}: {receipt.message}"


def make_server(brain: Brain, harness_of: Callable[[Call], str]) -> MCPServer[Any]:
    """Return the MCP server. `harness_of` says which harness is making a call."""
    # At INFO the SDK logs each failed call's message, which may quote the caller's text.
    server: MCPServer[Any] = MCPServer(
        "lucid", instructions=_INSTRUCTIONS, version=version("lucid-brain"), log_level="WARNING"
    )
    tools = _Tools(brain, harness_of)
    reads: list[Callable[..., str]] = [
        tools.context,
        tools.recall,
        tools.list_skills,
        tools.load_skill,
    ]
    writes: list[Callable[..., str]] = [
        tools.remember,
        tools.correct,
        tools.remove,
        tools.save_skill,
        tools.patch_skill,
    ]
    for tool in reads + writes:
        server.add_tool(
            tool,
            description=" ".join((inspect.getdoc(tool) or "").split()),
            annotations=ToolAnnotations(
                read_only_hint=tool in reads,
                destructive_hint=tool in writes and tool != tools.remember,
                idempotent_hint=tool != tools.patch_skill,
                open_world_hint=False,
            ),
            structured_output=False,
        )
    return server
