"""The shared index: a PostgreSQL database that keeps committed facts with their vectors.

Nothing here is imported unless `lucid.toml` names a database. A search asks the server only how
close each fact is to the query. Every text, label and access rule comes from the files.

- `table` holds all the SQL, and `rows` says which facts go there, under which key.
- `update` brings the table to the last commit, and `background` starts that after a write.
- `engine` is the search, and `vectors` is its way of asking the server.
- `packs` keeps a `pack` of each large store's facts and words, so that a search need not parse it.
"""
