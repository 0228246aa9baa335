"""A Lucid adapter for Toy, an agent that keeps its memory in ~/.toy."""

from pathlib import Path

from lucid.harnesses.base import Adapter, AgentFile, Memory


class Toy(Adapter):
    title = "Toy"
    signs = ("toy.json",)
    files = (
        AgentFile("notes.md", "NOTES", scope="agent", cap=200),
        AgentFile("owner.md", "OWNER", scope="user"),
        AgentFile("TOY.md", "TOY", scope="project", role="instructions"),
    )

    def discover(self):
        home = Path.home() / ".toy"
        return [Memory("Toy", home)] if self.recognise(home) else []
