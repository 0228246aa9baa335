"""What a person does to a brain. Each operation builds a change and hands it to the writer.

- `facts` adds, edits, moves, splits and removes facts, and `skills` edits and archives skills.
- `history` has the log, undo, redo and revert, and commits or discards outside edits.
  `revert_order` puts reverted facts in their old places, and `fact_history` follows one fact.
- `return_trip` gives a fact that moves back to a store the shape and place that it had there.
- `init` makes a folder a brain, with `first_files`. `demo` builds the sample brain.
- `allow` lets a brain reach files outside its folder.
"""
