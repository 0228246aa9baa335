"""Search facts, and match skills to a task. Start at `engine`.

- `query` reads filters, `temporal` reads phrases such as "last week", and `terms` stems words.
- `ranker` joins the scores of `word_index` (BM25) and `vector_index` (embeddings), and
  `thresholds` says which score is a hit.
- `embedder` runs the model that `model_files` finds, and `vector_cache` keeps its results.
- `notes` is how a search says what it has not seen.
- `list_filter` narrows the app's list as one types, and `usage` counts what agents recalled.
"""
