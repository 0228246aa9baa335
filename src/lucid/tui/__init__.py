"""The terminal app, which is built on Textual.

- `app` starts it. `shell` delivers keys in order, and holds the dialogs and the message line.
- `actions` is the one table of keys. `workbench` holds the open brain's header and views.
- `live` keeps the open brain in step with its files. `jobs` runs reads and writes in threads,
  and `dreamer`, `origins` and `other_memories` do the heavy reading in processes of their own.
- `views/` has the views, `dialogs/` what opens over them, and `widgets/` their parts.
- `paint`, `diffs` and `header` draw text; `themes` and `app.tcss` give it colours and layout.
"""

import os

# Textual reads this once, as it is imported. Its own 100 ms join esc to a quick typist's next key.
os.environ.setdefault("ESCDELAY", "25")
