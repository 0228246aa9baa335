"""Looking after a brain: `lucid status`, `lucid check`, and `lucid watch` with its nightly dream.

`health.py` checks a brain, `project_check.py` a project, and `sarif.py` writes their findings.
`overview.py` and `prompt_cost.py` gather the Overview, and `story.py` puts it in words.
`memories.py` lists the memories on this machine, and `profiles.py` compares and fixes them.
"""
