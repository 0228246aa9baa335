"""Finding a brain on disk and reading it. Nothing here changes a tracked file.

- `discovery` decides which brain to open, and `loader` reads a snapshot of it or of any commit.
- `first_settings` are a folder's until it has its own, and `relocation` moves a project's brain.
- `project_files` finds what agents are given in a project, and `project_view` makes stores of it.
- `shared_files` and `shared_history` give one history to a file that several brains hold.
- `confinement` keeps a brain inside its folder. It asks `provenance` whether a setting or a link
  was made on this machine or arrived through git.
- `project_versions` tells a project's own checkouts and pulls from edits to its files, and
  `outer_head` reads the stores as that git has them.
- `settings` parses lucid.toml, and `projects` says which project a folder or a store belongs to.
- `inventory` lists the files that agents are told, `contents` reads them, and `locations` places
  each fact. `instructions` asks the adapters about a project, for a check or a dream.
- `rules` splits instructions into rules, which `drift` compares between files and `common_rules`
  between projects. `waivers` reads what a team has chosen not to be told.
- `usual_harness` chooses an agent where a person names none.
- `stock_skills` tells which skills are still as their agent shipped them.
- `watcher` notices that a brain's files have changed.
- `revisions` reads another branch's or machine's commits, with the stores that they declare.
"""
