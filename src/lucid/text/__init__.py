"""Analyse plain text. Nothing here reads a brain or writes a file.

- `words` folds, splits and stems. `tokens` adds the typed `values`, such as 9 pm and 25 MB.
  `dates` reads calendar dates, `clauses` splits sentences, and `wraps` finds hard-wrapped lines.
- `secrets` finds and masks credentials, and `credentials` applies it to facts and files.
  `passwords` detects a password beside its label, and `password_lists` one below it.
  `credential_words` has the labels, and `secret_values` tells a value from a placeholder.
- `personal` finds phone numbers and the like, and `urls` checks a service's address.
- `containment` says whether one text says all that another does, `paraphrases` whether it is the
  same fact in other words, and `templates` whether it is an unfilled form.
- `rewrites` says what a rewrite drops or invents, and `literals` what it must keep exactly.
- `passages` puts lost clauses back, `languages` tells a text's language, `conflicts` finds git's
  markers, and `archive_pointer` writes the line that names what is archived.
- `visible` makes text safe to print in a terminal.
"""
