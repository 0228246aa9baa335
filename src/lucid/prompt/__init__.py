"""What a harness is told, worked out from a snapshot alone.

- `parts`: the request, and the prompt with its sections and omissions.
- `access`: which facts and skills a harness may see. `recency`: which of two facts goes first.
- `lucid_layout`: the prompt that Lucid builds, within a budget.
- `loaded_files`: helpers for the adapters of agents that load files by themselves.
"""
