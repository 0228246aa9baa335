"""All that Lucid knows of particular agents: one adapter for each, found by entry point.

- `base`: the `Adapter` class, which lists every capability with its default. Start here.
- `registry`: finds and loads adapters. Code elsewhere asks it, and never names an agent.
- `detection`: whose memory a folder holds, and the settings that adopt it.
- `connection`, `config_edit`: `lucid connect`, its checks, and edits to an agent's settings file.
- `write_queue`: the writes that an agent holds back until a person approves them.
- `claude_code/`, `codex`, `gemini`, `hermes/`, `openclaw/`: Lucid's own adapters.
"""
