"""What a person does to a brain. Each operation builds a change and hands it to the writer.

- `facts` adds, edits, moves, splits and removes facts, and `scopes` moves them between a project's
  files. `passages` edits the text that is no fact.
- `skills` edits, archives and disables skills, and `skill_table` gives each one's use and cost.
- `history` has the log, undo, redo and revert, and commits or discards outside edits.
  `revert_order` puts reverted facts in their old places, and `fact_history` follows one fact.
- `deletions` searches and restores text that is gone. `visits` records when the person looked, and
  what no commit held then.
- `init` makes a folder a brain, `eject` takes Lucid out again, and `demo` builds the sample brain.
- `allow` lets a brain reach files outside its folder.
"""
