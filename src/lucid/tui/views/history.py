"""The History view lists uncommitted outside edits and then every commit, as changes to facts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from rich.text import Text

from lucid.changes.diff import operation_key
from lucid.git.commits import Commit
from lucid.model import Change, Fact, FactEdit, FileEdit, Loss, LucidError, Operation
from lucid.review.loss import describe_loss
from lucid.review.lost_facts import is_outside, losing_commits
from lucid.services.deletions import Deleted
from lucid.text.visible import ago
from lucid.tui.dialogs.confirmations import take_back
from lucid.tui.dialogs.prompt_comparison import then_and_now
from lucid.tui.diffs import SIGN_STYLES, change_blocks
from lucid.tui.live import LiveBrain, Update
from lucid.tui.paint import (
    BLANK,
    Block,
    Blocks,
    advice,
    fitted,
    hint,
    matching,
    notice,
    safe,
    safe_line,
    spread,
)
from lucid.tui.views.view import View
from lucid.tui.widgets.rows import Heading

_PAGE = 100
_NEAR = 50  # rows on either side of the cursor whose losses are marked
_MOST_DELETED = 20
_UNTIL_TYPED = 0.15
_ROOM_FOR_AUTHOR = 48
_NO_CHANGE = Text("It changed no fact or skill: it only records a decision.", "muted")


@dataclass(frozen=True)
class EditRow:
    """One fact or file of a commit; or, with no commit, an outside edit."""

    operation: Operation
    commit: Commit | None = None


@dataclass(frozen=True)
class Withheld:
    subject: Fact | str


HistoryRow = Commit | EditRow | Withheld | Deleted


class HistoryView(View[HistoryRow]):
    title, row_noun = "History", "change"
    list_share, widest_list = 0.48, 80
    follows = (Update.STORES, Update.REPO_STATUS)
    placeholder = "Search deleted text, or filter by action, store, topic, author or date"

    def __init__(self, live: LiveBrain) -> None:
        super().__init__(live)
        self._commits: list[Commit] | None = None
        self._limit: int | None = _PAGE
        self._opened: dict[str, Change] = {}
        self._traced: Fact | None = None
        self._outdated = True  # no key acts on the list until it has been read again
        self._returning = False
        self._deleted: list[Deleted] = []
        self._losses: dict[str, list[str]] = {}  # by commit: the words that it left nowhere

    def reopen(self) -> None:
        """Put a cursor that was left on the newest change on what is newest now."""
        self._outdated, self._returning = True, self.list.cursor <= self._newest()

    def _newest(self) -> int:
        changes = (at for at, row in enumerate(self.list.rows) if isinstance(row, Commit | EditRow))
        return next(changes, 0)

    def trace(self, fact: Fact | None) -> None:
        """Narrow the view to one fact's commits, or widen it again."""
        self._traced, self._commits = fact, None
        self._outdated = self._returning = True
        self.clear_field()

    def catch_up(self) -> None:
        def take(commits: list[Commit]) -> None:
            self._commits, self._outdated = commits, False
            self._search_deleted()
            self.relist()
            if self._returning:
                self._returning = False
                self.list.go_to(self._newest())

        def failed(error: LucidError) -> None:
            take([])
            self.shell.show_error(error)

        history, fact = self.brain.history, self._traced
        read = partial(history.of_fact, fact.id) if fact else partial(history.log, self._limit)
        self.shell.jobs.read("log", read, take, failed, holds_keys=self._outdated)
        self.relist()

    def relist(self, from_top: bool = False) -> None:
        """List the rows, and leave the cursor on one that a key can act on."""
        was = self.list.current
        super().relist(from_top)
        if isinstance(self.list.current, Withheld) and not isinstance(was, Withheld):
            self.list.go_to(self._newest())

    def typed(self) -> None:
        self._deleted = []
        self._search_deleted(_UNTIL_TYPED)
        super().typed()
        if self._limit:
            self._limit = None
            self.catch_up()

    def _search_deleted(self, delay: float = 0) -> None:
        def take(hits: list[Deleted]) -> None:
            if wanted == self.wanted and hits != self._deleted:
                is_new = not self._deleted and self.list.cursor <= self._newest()
                self._deleted = hits
                self.relist(from_top=is_new)

        wanted = self.wanted
        if len(wanted) > 1 and not self._traced:
            search = partial(self.brain.history.search_deleted, wanted, _MOST_DELETED)
            self.shell.jobs.read("deleted", search, take, delay=delay)

    def _mark_losses(self) -> None:
        """Find out, in a worker, which of the commits near the cursor lost something."""

        def take(found: dict[str, list[str]]) -> None:
            self._losses |= {commit.rev: found.get(commit.rev, []) for commit in unjudged}
            if found:
                self.relist()

        near = self.list.rows[max(self.list.cursor - _NEAR, 0) : self.list.cursor + _NEAR]
        unjudged = [row for row in near if isinstance(row, Commit) and row.rev not in self._losses]
        if unjudged:
            judge = partial(losing_commits, self.brain.workspace, unjudged)
            self.shell.jobs.read("losses", judge, take, lambda _: None, _UNTIL_TYPED)

    def follow(self) -> None:
        super().follow()
        self._mark_losses()
        near_end = self.list.cursor > len(self.list.rows) - _PAGE // 2
        if near_end and not self._traced and len(self._commits or ()) == self._limit:
            self._limit *= 4
            self.catch_up()

    def rows(self) -> Sequence[HistoryRow | Heading]:
        commits, fact = self._commits or [], self._traced
        count = f"{len(commits):,}+" if len(commits) == self._limit else f"{len(commits):,}"
        self.list.label(Text("One fact's history" if fact else "History"), Text(count, "muted"))
        if self.wanted:
            commits = matching(self.wanted, commits, _words)
        rows: list[HistoryRow | Heading] = [] if self.wanted else list(self._outside())
        if self.wanted and self._deleted:
            rows.append(
                Heading(Text("Deleted text", "bad"), Text(f"{len(self._deleted)}", "muted"))
            )
            rows += self._deleted
        day = ""
        for commit in commits:
            if commit.date[:10] != day:
                day = commit.date[:10]
                rows.append(Heading(Text(day, "title"), Text(ago(day), "muted")))
            rows.append(commit)
            rows += (EditRow(operation, commit) for operation in self._opened.get(commit.rev, ()))
        return rows

    def _outside(self) -> Iterator[HistoryRow | Heading]:
        status = self.live.status
        if status is None:
            return
        traced = self._traced
        edits = [op for op in status.uncommitted if not traced or operation_key(op) == traced.id]
        if edits:
            yield Heading(Text("Uncommitted", "warning"), Text(f"{len(edits):,}", "muted"))
            yield from map(EditRow, edits)
        withheld: list[Fact | str] = [*status.withheld_facts, *status.withheld_files]
        if withheld and not traced:
            yield Heading(Text("Kept out of git", "bad"), Text(f"{len(withheld):,}", "muted"))
            yield from map(Withheld, withheld)

    def identify(self, row: HistoryRow) -> object:
        if isinstance(row, Commit):
            return row.rev
        if isinstance(row, Deleted):
            return "deleted", row.fact.text
        if isinstance(row, Withheld):
            return row.subject if isinstance(row.subject, str) else row.subject.id
        return row.commit and row.commit.rev, operation_key(row.operation)

    def draw(self, row: HistoryRow, width: int) -> Text:
        if isinstance(row, Withheld):
            text = row.subject if isinstance(row.subject, str) else row.subject.text
            return Text.assemble(("$ ", "bad"), safe_line(text))
        if isinstance(row, Deleted):
            return Text.assemble(("- ", "removed"), safe_line(row.fact.statement))
        if isinstance(row, EditRow):
            sign, text = _gist(row.operation)
            return Text.assemble(
                "  " if row.commit else "", (f"{sign} ", SIGN_STYLES[sign]), safe_line(text)
            )
        mark = ("lost ", "bad") if self._losses.get(row.rev) else ""
        line = Text.assemble((f"{row.date[11:16]} ", "muted"), mark, safe_line(row.summary))
        if width < _ROOM_FOR_AUTHOR:
            return line
        return spread(line, fitted(safe_line(row.author, "accent"), 10), width)

    def describe(self, row: HistoryRow) -> Blocks:
        if isinstance(row, Withheld):
            self.pane.label(Text("Kept out of git"))
            return partial(_withheld_blocks, row.subject)
        if isinstance(row, Deleted):
            self.pane.label(Text("Deleted text"), Text(row.rev[:8], "muted"))
            change = (FactEdit(row.fact, row.now),)
            return self.later(row, partial(change_blocks, change), partial(_deleted_blocks, row))
        commit = row if isinstance(row, Commit) else row.commit
        if commit is None:
            self.pane.label(Text("Uncommitted"))
            head: Blocks = _outside_blocks
        else:
            self.pane.label(Text("Commit"), Text(commit.rev[:8], "muted"))
            head = partial(_commit_blocks, commit, self._losses.get(commit.rev, []))
        more = "enter lists each fact and file." if row is commit else "the file is long."
        blocks = partial(change_blocks, more=more, snapshot=self.live.snapshot)
        return self.later(row, lambda: blocks(self._change(row)) or [_NO_CHANGE], head)

    def _change(self, row: Commit | EditRow) -> Change:
        if isinstance(row, EditRow):
            return (row.operation,)
        history = self.brain.history
        return history.edit_of(row, self._traced) if self._traced else history.change_of(row)

    def edits_of(self, row: HistoryRow) -> list[FactEdit]:
        if isinstance(row, Withheld):
            return []
        if isinstance(row, Deleted):
            return [FactEdit(row.fact, row.now)]
        commit = row if isinstance(row, Commit) else row.commit
        if commit and not is_outside(commit, self.live.settings):
            return []
        return [edit for edit in self._change(row) if isinstance(edit, FactEdit)]

    def empty(self) -> Iterable[Block]:
        if self._commits is None:
            return advice("Reading the history…")
        if self.wanted:
            return self.no_match()
        if self._traced:
            return advice("No commit holds this fact yet.", ("escape", "Show all of history"))
        return advice("No history yet: the first change starts it.", ("1", "Go to Facts"))

    def relabel(self, action: str, label: str) -> str:
        row = self.list.current
        outside = isinstance(row, EditRow) and row.commit is None
        if isinstance(row, Deleted):
            return {"reject": "restore", "open": "", "compare": "", "accept": ""}.get(action, label)
        if action == "back":
            return "all history" if self._traced else ""
        if action in ("accept", "commit_all"):
            return (label or "commit all") if outside else ""
        if outside:
            return {"reject": "discard", "open": "", "compare": ""}.get(action, label)
        return label

    @property
    def fact(self) -> Fact:
        row = self.row
        if isinstance(row, Deleted):
            return row.fact
        if isinstance(row, Withheld) and isinstance(row.subject, Fact):
            return row.subject
        if isinstance(row, EditRow) and isinstance(row.operation, FactEdit):
            return row.operation.fact
        if self._traced:
            return self._traced
        raise LucidError("the cursor is not on a fact: enter lists those of a commit")

    @property
    def _commit(self) -> Commit:
        row = self.row
        commit = row.commit if isinstance(row, EditRow) else row
        if not isinstance(commit, Commit):
            raise LucidError("the cursor is not on a commit")
        return commit

    def do_back(self) -> None:
        if self._traced and not (self.wanted or self.pane.active):
            self.trace(None)
        else:
            super().do_back()

    def do_open(self) -> None:
        def opened(change: Change) -> None:
            edits = tuple(op for op in change if isinstance(op, FactEdit | FileEdit))
            self._opened[commit.rev] = edits
            self.relist()

        commit = self._commit
        if self._opened.pop(commit.rev, None) is None:
            self.shell.jobs.read("open", partial(self._change, commit), opened, holds_keys=True)
        else:
            self.list.select(commit.rev)
            self.relist()

    def do_accept(self) -> None:
        row = self.row
        if not isinstance(row, EditRow) or row.commit:
            raise LucidError("only an uncommitted edit can be committed")
        self.live.write(partial(self.brain.history.commit, [operation_key(row.operation)]))

    def do_commit_all(self) -> None:
        self.live.write(self.brain.history.commit)

    def do_reject(self) -> None:
        history, row = self.brain.history, self.row
        only = [operation_key(row.operation)] if isinstance(row, EditRow) else None
        if isinstance(row, Deleted):
            self.live.write(partial(history.restore, row))
        elif isinstance(row, EditRow) and row.commit is None:
            self.live.write(partial(history.discard, only))
        else:
            only = only or ([self._traced.id] if self._traced else None)
            take_back(self.live, "revert", partial(history.revert, self._commit.rev, only))

    def do_compare(self) -> None:
        commit = self._commit
        then_and_now(self.live, f"{commit.date[:10]} ({commit.rev[:8]})", commit.rev)


def _words(commit: Commit) -> str:
    return f"{commit.summary} {commit.author} {commit.session} {commit.date} {commit.rev}"


def _gist(operation: Operation) -> tuple[str, str]:
    if not isinstance(operation, FactEdit | FileEdit):
        return "~", f"the spacing of {operation_key(operation)}"
    sign = "~" if operation.before and operation.after else "+" if operation.after else "-"
    return sign, operation.path if isinstance(operation, FileEdit) else operation.fact.text


def _byline(who: str, date: str) -> Text:
    when = f"  {date[:10]} {date[11:16]}, {ago(date)}"
    return Text.assemble(safe_line(who, "accent"), (when, "muted"))


def _commit_blocks(commit: Commit, lost: Sequence[str]) -> Iterator[Block]:
    yield safe(commit.summary, "bold")
    yield _byline(" · ".join(filter(None, (commit.author, commit.session))), commit.date)
    if lost:
        yield notice(describe_loss(Loss(tuple(lost))).replace("Loses", "Lost", 1))
    yield BLANK


def _deleted_blocks(hit: Deleted) -> Iterator[Block]:
    yield _byline(hit.author, hit.date)
    yield hint("r", "restores it, beside today's wording" if hit.now else "restores it")
    yield BLANK


def _outside_blocks() -> list[Block]:
    return [Text("Another program wrote this. A discard can be undone.", "muted"), BLANK]


def _withheld_blocks(subject: Fact | str) -> list[Block]:
    why = "It holds what looks like a credential, so git has no copy. Review offers ways out."
    return [safe(subject if isinstance(subject, str) else subject.text), BLANK, notice(why)]
