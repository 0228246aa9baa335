"""The adapter for OpenClaw: its workspaces, its JSON5 settings and its prompt."""
