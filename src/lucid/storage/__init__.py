"""Read and write a brain's files. Nothing here runs git or decides what may change.

- `formats/` turns a store's files into facts and back. `store_reader` gives each fact its
  `metadata`, and `reconcile` works out which fact is which after another program has written.
- `skills` reads a SKILL.md, `skill_catalog` lists the skills, and `skill_archive` archives them.
- `settings` reads lucid.toml. `audience`, `permissions` and `projects` say whom a store reaches,
  which outside files a brain may touch, and which project a folder belongs to.
- `folder` says which files are a brain's. `local` holds what stays on this machine, `user` the
  user's own folders, and `keys` the key of the private store.
- `disk` writes a file atomically, `locks` locks one, `editor` opens one in the user's editor, and
  `checkouts` finds git worktrees. `toml` and `yaml_text` parse what people wrote.
- `lookup` finds a fact or a skill by what a person typed.
"""
