"""The working memory of one conversation, for programs that run their own chat loop.

- `session.py` holds `Session`, which builds the messages for each model call.
- `memory_block.py` is the brain's part of those messages, and `window.py` the latest turns.
- `extraction.py` finds the durable facts in what the user said.
- `summary.py` writes those facts and the episode, and closes sessions that were killed.
- `transcript.py` keeps the turns on disk until then.
"""
