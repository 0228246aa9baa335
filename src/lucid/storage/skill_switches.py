"""Marks that record each time that a skill was disabled or enabled.

An agent keeps that state in settings of its own, which hold keys and so stay out of git. A mark
stands for the edit there: setting it makes the edit, and clearing it, as an undo does, takes the
edit back.
"""

import re
from collections.abc import Iterable, Mapping

from lucid.model import Change, MarkEdit, today

SWITCH_PREFIX = "skill-switch:"
_SWITCH = re.compile(SWITCH_PREFIX + r"(?P<serial>\d{1,9}):(?P<state>on|off):(?P<name>.+)")


def _switches(keys: Iterable[str]) -> list[re.Match[str]]:
    """Return the switches among the marks, oldest first."""
    found = filter(None, map(_SWITCH.fullmatch, keys))
    return sorted(found, key=lambda switch: (int(switch["serial"]), switch[0]))


def switching(names: Iterable[str], enabled: bool, marks: Mapping[str, str]) -> Change:
    """Return the change that enables or disables the skills."""
    serial = max((int(switch["serial"]) for switch in _switches(marks)), default=0) + 1
    state = "on" if enabled else "off"
    return tuple(MarkEdit(f"{SWITCH_PREFIX}{serial}:{state}:{name}", today()) for name in names)


def switched_by(change: Change) -> dict[str, bool]:
    """Return, by name, each skill that the change enables (True) or disables (False)."""
    values = {edit.key: edit.value for edit in change if isinstance(edit, MarkEdit)}
    switches = _switches(values)
    cleared = [switch for switch in reversed(switches) if values[switch[0]] is None]
    made = [switch for switch in switches if values[switch[0]] is not None]
    states = {switch["name"]: switch["state"] == "off" for switch in cleared}
    return states | {switch["name"]: switch["state"] == "on" for switch in made}


def switched_off(marks: Mapping[str, str]) -> set[str]:
    """Return the names of the skills whose last switch was to disable them."""
    states = {switch["name"]: switch["state"] for switch in _switches(marks)}
    return {name for name, state in states.items() if state == "off"}
