"""Everything that opens over a view.

`dialog` is the base class, and `reader`, `picker` and `editor` are the general kinds. Each of the
other modules puts them to work for one task.
"""
