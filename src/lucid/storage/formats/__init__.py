"""Hold the store formats, each of which parses files into facts and renders changes back.

`base` says what a format must do, and finds one by its name.

- `delimited` has facts between § lines, and `age` is the encrypted private store.
- `markdown` has bullets under headings. `outline` splits a file into blocks, `context` finds each
  one's headings and lead-ins, `bullets` and `comments` spell one fact, `sections` places facts,
  `runs` says which stand together, and `moves` keeps a fact's sense when it moves.
- `claude` is a folder with a `topic_file` for each fact and a `memory_index` that lists them.
- `excerpts` finds the Markdown that belongs to no fact, such as code blocks and tables.
- `splice` copies blocks from one Markdown file into another.
- `front_matter` edits a YAML header, and `line_merge` is the three-way merge of text.
"""
