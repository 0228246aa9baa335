"""The adapter for Gemini CLI. Lucid knows only where its instruction files are."""

from pathlib import Path

from lucid.harnesses.base import Adapter, AgentFile


class Gemini(Adapter):
    title = "Gemini CLI"
    rank = 40
    files = (AgentFile("GEMINI.md", "GEMINI", "project", "instructions"),)

    def personal_folders(self) -> list[Path]:
        return [Path.home() / ".gemini"]

    def wants_harness(self, is_guest: bool) -> bool:
        return False  # its preview has not been compared with the real prompt
