"""Claude Code's memory folder: a topic file for each fact, and an index that orders them."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from lucid.model import Change, Fact, Reshape, Store, StoreSpec
from lucid.storage.disk import decode, encoded_like
from lucid.storage.folder import SINGLE_FILES, Source
from lucid.storage.formats import memory_index as index
from lucid.storage.formats.base import Entry, Excerpt, Files, Format, Position
from lucid.storage.formats.excerpts import excerpts_of
from lucid.storage.formats.front_matter import is_yaml, mended
from lucid.storage.formats.memory_index import INDEX_FILE
from lucid.storage.formats.outline import outline_of
from lucid.storage.formats.topic import Topic
from lucid.storage.formats.topic_file import TopicFile, relinking

_CONFLICT = re.compile(
    r"sync-conflict|conflicted copy|\(conflict|[-_.]conflict[-_.]\d", re.IGNORECASE
)
# As in "note 2", "note (1)", "note copy", "note.bak" and "note-LAPTOP".
_COPY_SUFFIX = re.compile(r"(?:[ .].*|-[A-Z][A-Z0-9-]{3,}|[-_](?:copy|backup|bak|old))\Z")
# Agents load files of these names whole, as their instructions.
_RESERVED = {"memory.md", "soul.md", "claude.md", "agents.md", "user.md"}


def path_of(spec: StoreSpec, name: str) -> str:
    return name if spec.path == "." else f"{spec.path}/{name}"


def index_of(spec: StoreSpec, files: Files) -> str:
    """Return the text of the store's index."""
    path = path_of(spec, INDEX_FILE)
    return decode(files.get(path, b""), path)


def topics_of(spec: StoreSpec, files: Files) -> dict[str, Topic]:
    """Return the topics by file name: those in the index, in its order, then the rest."""
    rows = index.rows_of(index_of(spec, files))
    own = index.own_rows(rows)
    shared = {name: row.source for row in reversed(rows) for name in row.files}
    paths = {posixpath.basename(path): path for path in sorted(files)}
    mentioned = (
        name for at, row in enumerate(rows) for name in row.files if own.get(name, at) == at
    )
    topics = {}
    for name in dict.fromkeys((*mentioned, *paths)):
        if name in paths and name != INDEX_FILE:
            file = TopicFile.of(name, decode(files[paths[name]], paths[name]))
            if file.text and name in own:
                topics[name] = Topic(file, rows[own[name]].source)
            elif file.text:
                topics[name] = Topic(file, "", index.entry_of(shared.get(name, ""), name))
    return topics


def _files_for(facts: Sequence[Fact], old: dict[str, Topic], files: Files) -> list[Topic]:
    """Return the topic file that each fact is to be."""
    unclaimed = dict(old)
    noted = [Topic.read(fact) for fact in facts]
    claimed: dict[int, Topic] = {}
    for exactly in (True, False):
        for at, (fact, note) in enumerate(zip(facts, noted, strict=True)):
            was = unclaimed.get(note.file.name) if note and at not in claimed else None
            if was and (was.file.text == fact.text or not exactly):
                claimed[at] = unclaimed.pop(was.file.name)
    by_text = {topic.file.text: topic for topic in unclaimed.values()}
    taken = _RESERVED | {posixpath.basename(path).lower() for path in files}
    topics = []
    for at, (fact, note) in enumerate(zip(facts, noted, strict=True)):
        if was := claimed.get(at) or by_text.pop(fact.text, None):
            topic = was if was.file.text == fact.text else was.edited(note, fact.text)
        elif note and note.file.name.lower() not in taken and note.file.text == fact.text:
            topic = note
        else:
            topic = Topic(TopicFile.new(fact.text, fact.kind, taken), "")
        taken.add(topic.file.name.lower())
        topics.append(topic._replace(file=topic.file.with_kind(fact.kind)))
    return topics


class Claude(Format):
    holds_prose = True

    def paths(self, spec: StoreSpec, source: Source) -> list[str]:
        names = (n for n in source.names(spec.path) if n.endswith(".md") and n[0] != ".")
        return [path for name in names if (path := path_of(spec, name)) not in SINGLE_FILES]

    def main_path(self, spec: StoreSpec) -> str:
        return path_of(spec, INDEX_FILE)

    def patterns(self, spec: StoreSpec) -> list[str]:
        return [path_of(spec, "*.md")]

    def parse(self, spec: StoreSpec, files: Files) -> list[Entry]:
        topics = topics_of(spec, files).values()
        return [Entry(topic.file.text, topic.form, topic.fields) for topic in topics]

    def render(self, spec: StoreSpec, files: Files, facts: Sequence[Fact]) -> Files:
        old = topics_of(spec, files)
        new = {topic.file.name: topic for topic in _files_for(facts, old, files)}
        result = dict(files)
        for name in old.keys() - new.keys():
            del result[path_of(spec, name)]
        edited = {name for name, topic in new.items() if topic != old.get(name)}
        for name in edited:
            path, file = path_of(spec, name), new[name].file
            result[path] = encoded_like(files.get(path, b""), file.header + file.body)
        rows = {name: topic.row or index.new_row(topic.file) for name, topic in new.items()}
        content = index_of(spec, files)
        is_plain = (not fact.context for fact in facts)
        unrelated = {
            name
            for (name, topic), plain in zip(new.items(), is_plain, strict=True)
            if plain and name not in old and not topic.row
        }
        reindexed = index.reindexed(content, list(old), rows, edited, unrelated)
        for name in edited & old.keys():
            if old[name].file.text != new[name].file.text:
                reindexed = index.after_edit(
                    reindexed, name, old[name].file.text, new[name].file.text
                )
        if reindexed != content:
            result |= _with_index(spec, files, reindexed)
        return result

    def positions(self, spec: StoreSpec, files: Files) -> list[Position]:
        topics = topics_of(spec, files).values()
        return [Position(path_of(spec, topic.file.name), topic.file.first_line) for topic in topics]

    def excerpts(self, spec: StoreSpec, files: Files) -> list[Excerpt]:
        """Return what the index says besides each topic file's own row."""
        content = index_of(spec, files)
        of_topics = index.lines_of_own_rows(content, topics_of(spec, files))
        return excerpts_of(path_of(spec, INDEX_FILE), outline_of(content), less=of_topics)

    def file_refusal(self, spec: StoreSpec, path: str) -> str | None:
        if spec.path == "." and path.startswith("skills/"):
            return (
                "Claude Code takes every Markdown file in its memory folder for a memory: "
                "keep skills in another brain"
            )
        return None

    def title(self, fact: Fact) -> str:
        topic = Topic.read(fact)
        return topic.title if topic else ""

    def summary(self, fact: Fact) -> str:
        """Return the note's description, and its hook in the index."""
        topic = Topic.read(fact)
        return f"{topic.file.description}\n{index.hook_in(topic.row)}" if topic else ""

    def file_name(self, fact: Fact) -> str:
        topic = Topic.read(fact)
        return topic.file.name if topic else ""

    def follow_ups(self, before: Store, after: Store) -> Change:
        """Point links to a fact that goes at its successor, or make them plain words."""
        arrived = super().follow_ups(before, after)
        staying = {fact.id for fact in after.facts}
        leaving = [(f.id, Topic.read(f)) for f in before.facts if f.id not in staying]
        if not leaving:
            return arrived
        topics = _files_for(after.facts, topics_of(before.spec, before.files), before.files)
        successors = {
            gone: (fact.id, topic.file.link_name)
            for fact, topic in zip(after.facts, topics, strict=True)
            for gone in fact.supersedes
        }
        alive = {name for topic in topics for name in topic.file.link_names}
        heirs = {
            name: successors.get(gone)
            for gone, topic in leaving
            if topic
            for name in topic.file.link_names - alive
        }
        return (*arrived, *relinking(after.facts, heirs))

    def repairs(self, store: Store) -> Iterator[tuple[str, Change]]:
        spec, files = store.spec, store.files
        content, topics = index_of(spec, files), topics_of(spec, files)
        rows = index.rows_of(content)
        listed = {name for row in rows for name in row.files}

        def reshape(text: str) -> Change:
            return (Reshape(spec.name, files, {**files, **_with_index(spec, files, text)}),)

        indexed = [name for name in topics if name in listed]
        if orphans := _orphans(topics, indexed):
            wanted = {name: index.new_row(topics[name].file) for name in (*indexed, *orphans)}
            yield (
                f"{INDEX_FILE} has no line for {', '.join(orphans)}, and Claude Code loads "
                "only the index.",
                reshape(index.reindexed(content, indexed, wanted, set())),
            )
        if dead := {name for name in listed if path_of(spec, name) not in files}:
            left = [row.source for row in index.without_links(rows, dead)]
            yield (
                f"{INDEX_FILE} has dead links: there is no {', '.join(sorted(dead))}.",
                reshape(index.joined(left, content)),
            )
        for name, topic in topics.items():
            if topic.file.header and not is_yaml(topic.file.header):
                yield _header_repair(store, name, topic.file)


def _orphans(topics: dict[str, Topic], indexed: Sequence[str]) -> list[str]:
    """Return the files that the index lacks, less the copies that a syncer or an editor left."""
    stems = {name.removesuffix(".md") for name in (*topics, INDEX_FILE)}
    known = {
        key for name in indexed for key in (topics[name].file.text, topics[name].file.link_name)
    }
    orphans = []
    for name, topic in topics.items():
        file = topic.file
        original = _COPY_SUFFIX.sub("", name.removesuffix(".md"))
        is_copy = f"{original}.md" != name and original in stems
        is_index = 2 * sum(map(bool, map(index.linked_files, file.text.splitlines()))) > len(
            file.text.splitlines()
        )
        is_known = file.text in known or file.link_name in known
        if not (is_copy or is_known or _CONFLICT.search(name) or (is_index and not file.header)):
            orphans.append(name)
    return orphans


def _header_repair(store: Store, name: str, file: TopicFile) -> tuple[str, Change]:
    reason = f"The header of {name} is not valid YAML, so Claude Code may not see its description."
    header = mended(file.header)
    if header is None:
        return f"{reason} Mend it in an editor.", ()
    path = path_of(store.spec, name)
    data = encoded_like(store.files[path], header + file.body)
    change = (Reshape(store.spec.name, store.files, {**store.files, path: data}),)
    return f"{reason} Quotation marks mend it, and no word changes.", change


def _with_index(spec: StoreSpec, files: Files, content: str) -> Files:
    path = path_of(spec, INDEX_FILE)
    return {path: encoded_like(files.get(path, b""), content)}


FORMAT = Claude()
