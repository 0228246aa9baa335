"""Looking after a brain: `lucid status`, `lucid check` (in `health.py`), and `lucid watch` with its
nightly dream.
"""
