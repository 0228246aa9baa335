"""Commands that show what agents are told: the files, their facts and the passages between."""

import sys
from collections.abc import Container, Sequence
from dataclasses import replace
from typing import Any

import click

from lucid.brain import Brain
from lucid.cli.common import fact_ids, harness_names, json_option, open_brain, store_names
from lucid.cli.output import fact_json, name_unread_stores, print_json, print_styled
from lucid.cli.progress import watched_search
from lucid.model import KINDS, Fact, labelled
from lucid.storage.passages import PASSAGE_KINDS, is_passage
from lucid.text.visible import counted, one_line, with_tilde
from lucid.workspace.contents import Contents
from lucid.workspace.inventory import ListedFile, store_files

_WIDEST_NAME = 48  # a longer one has a line to itself, above the rest of its row


def _contents(brain: Brain, stores_only: bool = False, to_search: bool = False) -> Contents:
    snapshot = brain.context.searchable() if to_search else brain.snapshot()
    files = store_files(brain.workspace, snapshot, brain.settings) if stores_only else None
    return Contents(brain.workspace, snapshot, files)


def _row(entry: Fact, place: str, contents: Contents, part: Fact | None = None) -> str:
    """Return an entry's line. With `part`, it shows that paragraph of the entry."""
    from lucid.text.credentials import masked_text
    from lucid.text.secrets import mask

    labels = (contents.title(entry), *part.context) if part else entry.context
    shown = labelled([mask(label) for label in labels], masked_text(part or entry))
    return f"{(part or entry).id}  {place}  {entry.kind:<10}  {one_line(shown)}\n"


def _place(entry: Fact, contents: Contents) -> str:
    return one_line(with_tilde(str(contents.locate(entry))))


def _heading(file: ListedFile) -> str:
    cost = f"{file.chars:,} chars" if file.chars else ""
    details = " · ".join(filter(None, (file.scope, ", ".join(file.agents), file.when, cost)))
    return f"{click.style(one_line(file.label), bold=True)}  {one_line(details)}\n"


@click.command("list")
@click.option("--store", shell_complete=store_names, help="Only this store's, or this file's.")
@click.option("--kind", type=click.Choice((*KINDS, *PASSAGE_KINDS)), help="Only of this kind.")
@click.option("--topic", help="Only on this topic.")
@click.option("--all", "everything", is_flag=True, help="In JSON too, list what is no fact.")
@json_option
def list_facts(
    store: str | None, kind: str | None, topic: str | None, everything: bool, as_json: bool
) -> None:
    """List facts, and the code blocks, tables and notes around them, file by file."""
    with_passages = everything or not as_json or kind in PASSAGE_KINDS
    contents = _contents(open_brain(), stores_only=not (with_passages or store))
    files = [contents.file_named(store)] if store else list(contents.documents.values())
    snapshot = contents.snapshot

    def listed(file: ListedFile) -> list[Fact]:
        entries = contents.entries(file)
        if file.store and not with_passages:
            entries = [entry for entry in entries if not is_passage(entry)]
        return [e for e in entries if kind in (None, e.kind) and topic in (None, e.topic)]

    if as_json:
        print_json([fact_json(entry, contents) for file in files for entry in listed(file)])
    else:
        print_styled("".join(_group(file, listed(file), contents) for file in files))
    stores = {file.store: snapshot.stores[file.store] for file in files if file.store}
    name_unread_stores(replace(snapshot, stores=stores))


def _group(file: ListedFile, entries: Sequence[Fact], contents: Contents) -> str:
    """Return a file's rows: under a heading on a terminal, and each with its place in a pipe."""
    if not sys.stdout.isatty():
        return "".join(_row(entry, _place(entry, contents), contents) for entry in entries)
    rows = []
    for entry in entries:
        location = contents.locate(entry)
        place = f"{location.line:>4}" if location.path == file.path else location.path.name
        rows.append(_row(entry, one_line(place), contents))
    return f"{_heading(file)}{''.join(rows)}\n" if rows else ""


@click.command()
@json_option
def files(as_json: bool) -> None:
    """List every file that agents are told: its scope, who loads it, when, and what it costs."""
    brain = open_brain()
    contents = _contents(brain)
    stores = contents.snapshot.stores
    listed = [f for f in contents.files if not f.store or stores[f.store].files]
    if as_json:
        print_json([_file_json(file, contents) for file in listed])
    else:
        # Lucid's own layout picks among a file's facts, so only `lucid prompt` knows its size.
        natives = {
            harness.layout for harness in brain.settings.harnesses.values() if harness.native
        }
        print_styled(_table(listed) + _totals(listed, natives))
    name_unread_stores(contents.snapshot)


def _file_json(file: ListedFile, contents: Contents) -> dict[str, Any]:
    store = contents.snapshot.stores.get(file.store)
    return {
        "file": file.name,
        "store": file.store or None,
        "kind": file.kind,
        "scope": file.scope,
        "when": file.when,
        "chars": file.chars,
        "facts": len(store.facts) if store else 0,
        "loads": [load._asdict() for load in file.loads],
    }


def _table(listed: Sequence[ListedFile]) -> str:
    rows = [("file", "scope", "when", "chars", "loaded by")]
    for file in listed:
        rows.append((one_line(file.label), file.scope, file.when, f"{file.chars:,}", _who(file)))
    width = max(len(name) for name, *_ in rows if len(name) <= _WIDEST_NAME)
    lines = []
    for name, scope, when, chars, who in rows:
        lead = name.ljust(width) if len(name) <= width else f"{name}\n{' ' * width}"
        lines.append(f"{lead}  {scope:<7}  {when:<9}  {chars:>7}  {who}".rstrip() + "\n")
    return click.style(lines[0], bold=True) + "".join(lines[1:])


def _who(file: ListedFile) -> str:
    """Return those that load the file and those that pass it over, each with its reason."""
    parts = []
    for (when, why), agents in file.ways.items():
        names = ("not " if when == "never" else "") + ", ".join(agents)
        parts.append(f"{names} ({why})" if why else names)
    return one_line("; ".join(parts))


def _totals(listed: Sequence[ListedFile], agents: Container[str]) -> str:
    """Return a line for each of the agents, on what all the files add to each of its prompts."""
    costs: dict[str, list[int]] = {}
    for load in (load for file in listed for load in file.loads if load.chars):
        if load.agent in agents:
            costs.setdefault(load.agent, []).append(load.chars)
    lines = (
        f"{one_line(agent)}: {sum(sizes):,} chars of every prompt, from "
        f"{counted(len(sizes), 'file')}\n"
        for agent, sizes in costs.items()
    )
    return "\n" + "".join(lines) if costs else ""


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--limit", default=10, type=click.IntRange(1), help="At most this many.")
@click.option("--harness", shell_complete=harness_names, help="Only what this harness may read.")
@click.option("--conversations", is_flag=True, help="Search what was said, and not the memory.")
@click.option("--deleted", is_flag=True, help="Search the facts and wordings that are gone.")
@json_option
def search(
    text: tuple[str, ...],
    limit: int,
    harness: str | None,
    conversations: bool,
    deleted: bool,
    as_json: bool,
) -> None:
    """Find facts, best first. TEXT may hold topic:, kind:, source:, store:, since:, until:."""
    from lucid.search.full_search import Hit, search_everything

    brain, query = open_brain(), " ".join(text)
    if deleted:
        from lucid.cli.history import print_deleted

        if harness or conversations:
            raise click.UsageError("--deleted goes with neither --harness nor --conversations")
        print_deleted(brain, query, limit, as_json)
        return
    if conversations:
        from lucid.cli.conversations import print_search

        if harness:
            raise click.UsageError("no harness may read conversations: leave out --harness")
        print_search(brain, query, limit, as_json)
        return
    contents = _contents(brain, stores_only=bool(harness), to_search=True)
    with watched_search():
        if harness:
            hits = [Hit(fact) for fact in brain.search(query, limit, harness)]
        else:
            hits = search_everything(brain.context.engine, contents, query, limit)
    if as_json:
        print_json([_hit_json(hit.entry, hit.paragraph, contents) for hit in hits])
    else:
        for hit in hits:
            place = _place(hit.paragraph or hit.entry, contents)
            click.echo(_row(hit.entry, place, contents, hit.paragraph), nl=False)
    name_unread_stores(contents.snapshot)


def _hit_json(entry: Fact, paragraph: Fact | None, contents: Contents) -> dict[str, Any]:
    fields = fact_json(entry, contents)
    if paragraph:
        line = contents.locate(paragraph).line
        fields["paragraph"] = {"id": paragraph.id, "text": paragraph.text, "line": line}
    return fields


@click.command()
@click.argument("fact_id", metavar="ID", shell_complete=fact_ids)
@json_option
def show(fact_id: str, as_json: bool) -> None:
    """Show one fact or passage, with its metadata."""
    contents = _contents(open_brain())
    fact = contents.find(fact_id)
    fields = fact_json(fact, contents)
    if as_json:
        print_json([fields])
        return
    from lucid.changes.display import shown, shown_fact

    del fields["text"]
    click.echo(shown_fact(fact) + "\n")
    for name, value in fields.items():
        if value:
            click.echo(
                f"{name:<11}{shown(' '.join(value) if type(value) is tuple else str(value))}"
            )
