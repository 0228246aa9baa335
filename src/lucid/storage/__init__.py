"""Read and write a brain's files. Nothing here runs git or decides what may change.

- `formats/` turns a store's files into facts and back. `store_reader` gives each fact its
  `metadata`, and `reconcile` works out which fact is which after another program has written.
- `skills` reads a SKILL.md, `skill_catalog` lists the skills, and `skill_archive` archives them.
- `audience` says whom a store reaches, and `permissions` which outside files a brain may touch.
- `scan_cache` scans files for credentials, and remembers what it found.
- `folder` says which files are a brain's. `local` holds what stays on this machine, `user` the
  user's own folders, and `keys` the key of the private store.
- `disk` writes a file atomically, `locks` locks one, `editor` opens one in the user's editor, and
  `checkouts` finds git worktrees. `toml`, `json5` and `yaml_text` parse what people wrote.
- `passages` finds the text between facts, and `skill_switches` records disabled skills.
- `project_roots` says where projects' brains are kept.
- `stretches` finds where two versions of a store differ.
- `lookup` finds a fact or a skill by what a person typed.
"""
