"""Small learned models that judge facts. They need only numpy to run.

`pairs` finds facts that repeat or contradict each other. It reads them with `documents`, picks
the pairs worth comparing with `neighbours`, and describes each with `features`, `differences` and
`conflicts`. `guards` and `substitutions` hold the few rules that overrule the model.

`staleness` finds notes whose moment has passed, from `stale_features` and `stale_cues`.
`losses` finds what a rewrite left nowhere. It goes by rules, on texts that `wordings` has read,
and `passing_notes` takes out what was never meant to last.

`pairs` and `staleness` use the classifiers of `trees`. `data/` holds their weights,
which benchmarks/fit_judge.py fits, and the phrases of each language, which `cues` loads.
"""
