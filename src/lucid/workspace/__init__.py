"""Finding a brain on disk and reading it. Nothing here changes a tracked file.

- `discovery` decides which brain to open, and `loader` reads a snapshot of it or of any commit.
- `confinement` keeps a brain inside its folder. It asks `provenance` whether a setting or a link
  was made on this machine or arrived through git.
- `project_versions` tells a project's own checkouts and pulls from edits to its files.
- `settings` parses lucid.toml, and `projects` says which project a folder or a store belongs to.
- `watcher` notices that a brain's files have changed.
- `revisions` reads another branch's or machine's commits, with the stores that they declare.
"""
