"""Looking after a brain: `lucid status`, `lucid check`, and `lucid watch` with its nightly dream.

`health.py` checks a brain, `project_check.py` a project, and `sarif.py` writes their findings.
"""
