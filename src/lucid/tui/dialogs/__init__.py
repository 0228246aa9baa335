"""Everything that opens over a view.

`dialog` is the base class, and `reader`, `picker` and `editor` are the general kinds. `brains`,
`branches`, `confirmations` and `prompt_comparison` put them to work.
"""
