"""What a person does to a brain. Each operation builds a change and hands it to the writer.

- `facts` adds, edits, moves, splits and removes facts, and `skills` edits and archives skills.
- `history` has the log, undo, redo and revert, and commits or discards outside edits.
  `revert_order` puts reverted facts in their old places, and `fact_history` follows one fact.
- `init` makes a folder a brain, and `demo` builds the sample brain.
- `allow` lets a brain reach files outside its folder.
"""
