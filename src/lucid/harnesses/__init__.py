"""All that Lucid knows of particular agents: one adapter for each, found by entry point.

- `base`: the `Adapter` class, which lists every capability with its default. Start here.
- `registry`: finds and loads adapters. Code elsewhere asks it, and never names an agent.
- `prompts`: builds a harness's prompt in Lucid's layout or in its adapter's.
- `detection`: whose memory a folder holds, and the settings that adopt it.
- `session_files` reads what a session would, and `deliveries` turns that into a list of files, a
  preview and findings. `teammate` leaves out the user's own settings, for a team's verdict.
- `connection`, `project_settings`: `lucid connect` and its checks.
- `config_edit`, `json_edit`: edits to an agent's settings file that keep its other bytes.
- `transcripts`, `file_writes`: the events of a conversation, and what a tool call wrote.
- `write_queue`: the writes that an agent holds back until a person approves them.
- `claude_code/`, `codex/`, `copilot`, `cursor`, `gemini`, `hermes/`, `openclaw/`: the adapters.
"""
