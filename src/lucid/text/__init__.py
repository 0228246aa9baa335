"""Analyse plain text. Nothing here reads a brain or writes a file.

- `words` folds, splits and stems. `tokens` adds the typed `values`, such as 9 pm and 25 MB.
  `dates` reads calendar dates, and `clauses` splits sentences.
- `secrets` finds and masks credentials, `passwords` detects passwords, and `credentials` applies
  both to facts. `personal` finds phone numbers and the like.
- `containment` says whether one text says all that another does, `rewording` whether it is the
  same fact in other words, and `templates` whether it is an unfilled form.
- `visible` makes text safe to print in a terminal.
"""
