"""Changes as values: comparing snapshots, and applying the difference. Nothing here writes.

`diff` turns two snapshots into a change. `apply` puts a change on a snapshot, finds its conflicts,
and holds the three-way merge of one fact. `codec` converts changes and proposals to and from the
data that is stored, and `merge` makes one fact of several. `display` shows a change as text,
`emphasis` marks what matters in that text, and `size` counts the characters that a change frees.
"""
