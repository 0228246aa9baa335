"""The process that `background.start_update` starts. Its standard input is the update's lock."""

import fcntl
import os
import sys
from contextlib import suppress
from pathlib import Path

from lucid.model import LucidError
from lucid.shared_index.background import commit_stamp, update_if_due
from lucid.shared_index.packs import Packs
from lucid.shared_index.update import send_commit
from lucid.workspace.loader import Workspace

os.nice(10)
workspace = Workspace(Path(sys.argv[1]))
began_at = commit_stamp(workspace)
with suppress(LucidError):  # the next search says what is wrong
    Packs(workspace).snapshot()
    send_commit(workspace)
fcntl.flock(sys.stdin, fcntl.LOCK_UN)
if commit_stamp(workspace) != began_at:
    update_if_due(workspace)
