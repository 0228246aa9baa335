"""The write path: the only code that changes a brain's files and commits them.

Start at `writer.Writer.write`, which takes four steps:

1. `plan` works out what the change does, with `metadata` (dates and tombstones), `lead_ins`,
   `skill_moves` and `store_files` (stores that are declared, dropped or given another path).
2. `validation` refuses conflicts, credentials and full stores. `exposure` finds private text.
3. `output` makes the bytes of the files and commits, with `render`, `commit_message`, and
   `secret_filter`, which keeps credentials out of git. `notes` says what the person should know.
4. `transaction` takes the locks, writes, and rolls back or recovers after a crash, with `file_ops`
   and `journal`.

`policy` names the rules for each kind of write. `external_edits` finds what other programs wrote
since the last commit. `new_repository` and `first_commit` start the history on the first write.
`skill_records` tells the agents which skills a write archived or disabled.
"""
