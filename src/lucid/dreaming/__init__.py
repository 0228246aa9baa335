"""Dreaming: the detectors that propose tidying, with no LLM.

`dream.py` lists them, and each kind of proposal has a module: `merge`, `overlap`, `contradiction`,
`stale`, `secret`, `budget` and so on. They read only `Evidence`, and the gate in `review/` decides
what is sure. The learned models that they ask are in `judge/`.
"""
