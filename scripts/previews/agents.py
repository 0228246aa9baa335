"""The agents whose previews are compared, by harness."""

from scripts.previews.claude_code import ClaudeCode
from scripts.previews.codex import Codex
from scripts.previews.gemini import Gemini
from scripts.previews.hermes import Hermes
from scripts.previews.openclaw import OpenClaw

AGENTS = {agent.harness: agent for agent in (ClaudeCode(), Codex(), Gemini(), Hermes(), OpenClaw())}
