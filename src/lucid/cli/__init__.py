"""The `lucid` command line: a thin layer over `Brain`, with a module for each group of commands.

`main.py` is the entry point, and its `COMMANDS` says which module holds each command. `common.py`
has the shared options and shell completion, and `output.py` prints facts, diffs and JSON.
"""

import gc

# Modules and brains are many small objects and few cycles, so collecting often is wasted time.
# This comes before the first import of click, which is a quarter of a cold prompt.
gc.set_threshold(100_000)
