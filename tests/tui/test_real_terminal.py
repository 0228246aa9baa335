"""The app as a person starts it: `lucid`, in tmux, with keys that arrive as bytes."""

import os
import shlex
import shutil
import subprocess
import tempfile
import time

import pytest

from tests.support import LUCID, texts, write_store

_PATIENCE = 30


class Tmux:
    def __init__(self, socket):
        self._command = ["tmux", "-u", "-f", os.devnull, "-S", socket]
        # These two would fix the app's size, and readline sets them behind `os.environ`.
        self._env = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")}

    def __call__(self, *arguments):
        return subprocess.check_output(
            [*self._command, *arguments], env=self._env, encoding="utf-8"
        )

    def shows(self, text):
        """Wait for `text`, and return the screen that holds it."""
        deadline = time.monotonic() + _PATIENCE
        while text not in (screen := self("capture-pane", "-p")):
            assert time.monotonic() < deadline, f"{text!r} never showed:\n{screen}"
            time.sleep(0.05)
        return screen


@pytest.fixture
def tmux():
    if not shutil.which("tmux"):
        assert not os.environ.get("CI"), "CI must test in a real terminal"
        pytest.skip("install tmux to test in a real terminal")
    with tempfile.TemporaryDirectory() as folder:  # pytest's own are too long for a socket's name
        terminal = Tmux(f"{folder}/socket")
        yield terminal
        terminal("kill-server")


def test_a_session_from_the_first_frame_to_the_shell(make_brain, tmux):
    brain = make_brain(MEMORY=["Tea is taken with milk", "The bins go out on Monday"])
    lucid = shlex.join([*LUCID, "--brain", str(brain.root)])
    tmux("new-session", "-d", "-x80", "-y24", "sh", "-c", f'{lucid}; echo "ended with $?"; read _')
    tmux.shows("What each prompt costs")
    tmux("send-keys", "1")
    tmux.shows("╭─ Facts")
    tmux.shows("The bins go out on Monday")

    # One burst moves, opens the editor, corrects a word, saves, and pins what was saved.
    tmux("send-keys", "j", "e", *["BSpace"] * 6, "Frix", "BSpace", "day ☕", "Enter", "p")
    tmux.shows("pinned")
    assert texts(brain) == ["Tea is taken with milk", "The bins go out on Friday ☕"]
    assert [fact.pinned for fact in brain.facts] == [False, True]

    write_store(brain.root, "USER", ["Lives by the harbour", "Lives by the harbour"])
    tmux.shows("Lives by the harbour")
    tmux.shows("Review · 1")  # the dream process has answered

    tmux("send-keys", "?")
    tmux.shows("or the folded file, in $EDITOR")
    tmux("send-keys", "Escape")
    tmux.shows("Tea is taken with milk")
    tmux("resize-window", "-x140", "-y40")
    tmux.shows("| split")  # only a wide footer has room for it

    tmux("send-keys", "q")
    tmux.shows("ended with 0")
    modes = tmux("display-message", "-p", "#{alternate_on} #{mouse_any_flag} #{cursor_flag}")
    assert modes.split() == ["0", "0", "1"]  # the shell has its screen, mouse and cursor back
