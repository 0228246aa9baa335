"""The one table of actions. It feeds the keys, the footer, help, the palette and docs/keys.md.

An action is carried out by the method `do_<name>` of the view, or else of what holds the view.
"""

from collections.abc import Iterator
from dataclasses import dataclass

VIEWS = ("Overview", "Facts", "Skills", "Review", "History", "Prompt")
MOVING, EVERYWHERE = "Moving", "Everywhere"
LEAVING = ("escape", "ctrl+c")  # the keys that close a dialog or a filter
MOVING_WHILE_TYPING = ("up", "down", "pageup", "pagedown")


@dataclass(frozen=True)
class Action:
    group: str  # a view, MOVING or EVERYWHERE
    name: str
    keys: tuple[str, ...]
    help: str
    label: str = ""  # in the footer, which leaves out those with none


def _group(group: str, *rows: tuple[str, ...]) -> Iterator[Action]:
    return (Action(group, name, tuple(keys.split()), *words) for name, keys, *words in rows)


ACTIONS = (
    *_group(
        "Overview",
        ("go", "enter", "Go to what the line tells of, or open that memory", "go"),
        ("why", "w", "Read the conversation that did it", "why"),
        ("compare", "=", "Compare with that memory, or with all of this one's kind", "compare"),
    ),
    *_group(
        "Facts",
        ("new", "n", "Add a fact", "new"),
        ("edit", "e enter", "Edit the fact or passage", "edit"),
        ("edit_outside", "E", "Edit it, or the folded file, in $EDITOR"),
        ("unfold", "right l", "Open the folded file, or list a topic file's paragraphs", "open"),
        ("fold", "left h", "Fold the file"),
        ("fold_all", "f", "Fold every file into a table, or open them all", "files"),
        ("scope", ">", "Move to another scope: user, project or local", "scope"),
        ("delete", "d delete", "Delete", "delete"),
        ("archive", "A", "Move to the archive, or back from it", "archive"),
        ("trace", "H", "Show the fact's own history", "history"),
        ("why", "w", "Read the conversation that taught it", "why"),
        ("mark", "space", "Mark the fact, to act on several at once", "mark"),
        ("mark_all", "*", "Mark every fact that is shown"),
        ("merge", "&", "Merge the marked facts into one that you write", "merge"),
        ("room", "R", "Make room: get a store down to a target", "room"),
        ("move", "m", "Move to another store", "move"),
        ("to_skill", "s", "Move into a skill"),
        ("topic", "t", "Set the topic", "topic"),
        ("kind", "i", "Set the kind", "kind"),
        ("pin", "p", "Pin or unpin", "pin"),
        ("expiry", "@", "Set or clear the expiry"),
        ("promote", "K shift+up", "Raise the priority"),
        ("demote", "J shift+down", "Lower the priority"),
        ("to_top", "^", "Move to the top of the store"),
        ("split", "|", "Split into atomic facts", "split"),
        ("order", "o", "Order by priority, topic or size", "order"),
        ("wrap", "z", "Give each fact one line, or wrap them again"),
        ("copy", "y", "Copy the text"),
        ("forget", "X", "Erase the fact and all its history, for good"),
    ),
    *_group(
        "Skills",
        ("new", "n", "Create a skill", "new"),
        ("edit", "e", "Edit the skill", "edit"),
        ("edit_outside", "E", "Edit the skill in $EDITOR"),
        ("disable", "d", "Disable the skill in the agent's settings, or enable it", "disable"),
        ("archive", "A", "Archive the skill, or restore it", "archive"),
        ("mark", "space", "Mark the skill or the category, to act on several at once", "mark"),
        ("mark_all", "*", "Mark every skill that is shown", "all"),
        ("order", "o", "Order by category, cost, uses, last use or name", "order"),
        ("open", "enter", "Fold or unfold the category, or read the skill", "open"),
        ("copy", "y", "Copy the skill"),
    ),
    *_group(
        "Review",
        ("accept", "a", "Accept the proposal", "accept"),
        ("reject", "r", "Reject it, until its facts change", "reject"),
        ("why", "w", "Read the conversation behind it", "why"),
        ("edit", "e", "Edit first; for a contradiction, write the truth", "edit first"),
        ("room", "R", "Make room: get a store down to a target", "room"),
        ("ask", "A", "Ask your own agent or model for proposals, or cancel that", "ask"),
        ("choose", "z x c v", "Accept its first, second, third or fourth choice"),
        ("previous", "left h", "Look at its previous choice"),
        ("next", "right l", "Look at its next choice"),
        ("open", "enter", "List the facts of a group"),
        ("mark", "space", "Leave a fact out of its group, or put it back"),
        ("skip", "s", "Skip it for now", "skip"),
        ("compare", "=", "Show what accepting does to the prompt", "prompt"),
    ),
    *_group(
        "History",
        ("accept", "a", "Commit the outside edit", "commit"),
        ("commit_all", "C", "Commit every outside edit"),
        ("reject", "r", "Revert the commit or one fact of it; discard the outside edit", "revert"),
        ("open", "enter", "List the facts of the commit", "open"),
        ("trace", "H", "Show the fact's own history"),
        ("why", "w", "Read the conversation that did it", "why"),
        ("compare", "=", "Compare that commit's prompt with today's", "prompt then"),
        ("forget", "X", "Erase the fact and all its history, for good"),
    ),
    *_group(
        "Prompt",
        ("previous", "left h", "Previous harness"),
        ("next", "right l", "Next harness", "harness"),
        ("task", "enter", "Type a task", "task"),
        ("compare", "=", "Compare with another harness, a branch or an older commit", "compare"),
        ("copy", "y", "Copy the prompt", "copy"),
        ("save", "w", "Write the prompt to a file", "save"),
    ),
    *_group(
        EVERYWHERE,
        ("view", "0 1 2 3 4 5", "Go to Overview, Facts, Skills, Review, History or Prompt"),
        ("undo", "u", "Undo", "undo"),
        ("redo", "U ctrl+r", "Redo"),
        ("filter", "/", "Filter the list; in Prompt, type a task", "filter"),
        ("conversations", "W", "Search the conversations"),
        ("dream", "D", "Dream now, or cancel the dream"),
        ("branches", "b", "Branches: create, switch, compare, merge, drop"),
        ("connect", "L", "Connect an agent to this brain"),
        ("sync", "S", "Sync with the remote"),
        ("brains", "O", "Open another brain"),
        ("theme", "T", "Choose a theme"),
        ("messages", "M", "Show earlier messages"),
        ("palette", ": ctrl+p", "Command palette"),
        ("help", "?", "Help", "help"),
        ("suspend", "ctrl+z", "Go to the shell, until `fg`"),
        ("quit", "q ctrl+c ctrl+q", "Quit"),
    ),
    *_group(
        MOVING,
        ("down", "down j", "Down"),
        ("up", "up k", "Up"),
        ("page_down", "pagedown", "A page down"),
        ("page_up", "pageup", "A page up"),
        ("first", "home g", "To the top"),
        ("last", "end G", "To the bottom"),
        ("pane", "tab shift+tab", "Between the list and the pane beside it"),
        ("pane_down", "ctrl+d", "Scroll the pane down"),
        ("pane_up", "ctrl+u", "Scroll the pane up"),
        ("zoom", "+", "Give the pane the whole width, or give it back"),
        ("back", "escape", "Clear the marks or the filter; go back"),
    ),
)
_KEY_NAMES = {"left": "←", "right": "→", "up": "↑", "down": "↓", "escape": "esc"}


def actions_in(view: str) -> list[Action]:
    return [action for action in ACTIONS if action.group in (view, EVERYWHERE, MOVING)]


def action_for(view: str, key: str) -> Action | None:
    return next((action for action in actions_in(view) if key in action.keys), None)


def key_name(key: str) -> str:
    return "+".join(_KEY_NAMES.get(part, part) for part in key.split("+"))
