"""The `lucid` command line: a thin layer over `Brain`, with a module for each group of commands.

`main.py` is the entry point, and its `COMMANDS` says which module holds each command. `common.py`
has the shared options and shell completion, and `output.py` prints facts, diffs and JSON.
"""
