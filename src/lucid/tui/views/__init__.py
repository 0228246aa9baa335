"""The views, one module each: overview, facts, skills, review, history and prompt.

`view` is their base class. `fact_rows`, `prompt_page` and `proposal_page` draw their content, and
`fact_editors` holds the editors of a fact.
"""
