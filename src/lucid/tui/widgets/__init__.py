"""The parts of views and dialogs, which know nothing of brains.

`panel` frames and scrolls, for a list (`rows`, `wrapped_rows`) or wrapped text (`page`). `bar` has
the single lines, and `field` the line that a person types in.
"""
