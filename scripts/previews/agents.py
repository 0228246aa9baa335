"""The agents whose previews are compared, by harness."""

from scripts.previews.claude_code import ClaudeCode
from scripts.previews.codex import Codex

AGENTS = {agent.harness: agent for agent in (ClaudeCode(), Codex())}
