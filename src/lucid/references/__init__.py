"""Dead references: names in a text of files, scripts, skills and jobs that are gone.

- `mentions` finds the names in Markdown, and `cues` reads what their sentences say of them.
- `paths` looks files and folders up in a project and its history, and `tasks` does so for
  package scripts, make targets and just recipes.
- `dead` is the way in, and `records` has what it takes and gives. It needs no brain, writes
  nothing and runs nothing but git.
"""
