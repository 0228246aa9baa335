"""The adapter for Codex: the files that it loads, its prompt and its settings."""

from lucid.harnesses.codex.adapter import Codex

__all__ = ["Codex"]
