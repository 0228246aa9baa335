"""The adapter for Claude Code: its folders, its prompt, its hook and its settings files."""
