"""`lucid forget`: erasing a fact, a skill or any text from the brain and from all its history.

`forget` runs an erasure, and `finder` works out what it takes: `versions` has every version of a
fact, and `file_history` those of a skill or a waiting write. `target` says what is left of each
kind of file, and `rewrite` writes the new commits. `remote_erasures` detects an erasure that
another machine made, and `other_brains` finds the projects that share an erased file.
`stray_copies` cleans caches and backups outside git, and `messages` words what the person is told.
"""
