"""One brain's tables on the server, and every statement that is sent there.

A row of `facts` is one version of a fact. Each copy of the brain lists in `held` the rows of its
last commit, and a row goes when no copy holds it. So copies at different commits share what they
have in common, and take nothing from each other.
"""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from lucid.model import Fact, IndexSettings, LucidError
from lucid.search.vector_cache import WIDTH, Vectors
from lucid.shared_index.rows import COLUMNS, Keys, values_of

OTHER_MODEL = "its vectors are another model's: `lucid index --rebuild` replaces them"
_CONNECT_SECONDS = 2
_LONGEST_CAUSE = 200
NEAREST = 100  # the rows that one search takes from the vector index
_SAMPLE = 2000  # rows, whose mean vector stands for that of them all
_BUILD_KB_PER_ROW, _LEAST_BUILD_KB, _MOST_BUILD_KB = 2.5, 64 << 10, 2 << 20
_TABLES = ("state", "facts", "copies", "held", "erasures", "latest")

_SCHEMA = f"""
CREATE EXTENSION IF NOT EXISTS vector;
CREATE SCHEMA IF NOT EXISTS @;
CREATE TABLE IF NOT EXISTS @.state (version uuid NOT NULL, model text NOT NULL);
INSERT INTO @.state SELECT gen_random_uuid(), '' WHERE NOT EXISTS (SELECT FROM @.state);
UPDATE @.state SET version = gen_random_uuid();
CREATE TABLE IF NOT EXISTS @.facts (
    key bigint PRIMARY KEY, id text NOT NULL, store text NOT NULL, text text NOT NULL,
    kind text NOT NULL, topic text NOT NULL, harness text NOT NULL, session text NOT NULL,
    created date, updated date, embedding vector({WIDTH}));
ALTER TABLE @.facts ALTER embedding SET STORAGE PLAIN;
CREATE TABLE IF NOT EXISTS @.copies (
    copy text PRIMARY KEY, rev text NOT NULL, committed timestamptz NOT NULL,
    seen timestamptz NOT NULL);
CREATE TABLE IF NOT EXISTS @.held (key bigint, copy text, PRIMARY KEY (key, copy));
CREATE TABLE IF NOT EXISTS @.erasures (name text PRIMARY KEY, binding boolean NOT NULL);
CREATE OR REPLACE VIEW @.latest AS SELECT facts.* FROM @.facts JOIN @.held USING (key)
    WHERE copy = (SELECT copy FROM @.copies ORDER BY committed DESC, seen DESC LIMIT 1);
CREATE OR REPLACE FUNCTION @.changed() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN UPDATE @.state SET version = gen_random_uuid(); RETURN NULL; END';
CREATE OR REPLACE TRIGGER changed AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON @.facts
    EXECUTE FUNCTION @.changed();
"""
_COSINE = "-(embedding <#> %(query)b)"  # the vectors have length 1
_IS_UNHELD = "NOT EXISTS (SELECT FROM @.held WHERE held.key = facts.key)"


class UnreachableError(LucidError):
    """The server cannot be reached, or does not answer."""


class NoTableError(LucidError):
    """The server has not been given this brain yet."""


class State(NamedTuple):
    version: str  # it changes with every change to the rows, whoever makes it
    model: str
    knows_copy: bool


class Cosines(NamedTuple):
    keys: Keys
    values: Vectors


def _cause(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return " ".join(first_line.split())[:_LONGEST_CAUSE] or type(error).__name__


def require_driver() -> None:
    """Import the driver. Raise LucidError if it is not installed."""
    try:
        import pgvector.psycopg  # noqa: F401
    except ImportError:
        raise LucidError("it needs an extra: install lucid-brain[postgres]") from None


def _literal(keys: Keys) -> str:
    """Return the keys as an SQL array, which is far quicker than having the driver adapt them."""
    return f"{{{','.join(map(str, keys.tolist()))}}}"


class Table:
    """A connection to the tables, for one copy of the brain. Every failure is a LucidError."""

    def __init__(self, settings: IndexSettings, copy: str, wait_seconds: int = 0) -> None:
        """Connect. With `wait_seconds`, the server gives up any statement that takes longer."""
        require_driver()
        import psycopg

        self._schema, self._copy, self._has_vectors = settings.schema, copy, False
        given: dict[str, Any] = {"client_encoding": "utf8", "fallback_application_name": "lucid"}
        if "connect_timeout" not in settings.postgres and "PGCONNECT_TIMEOUT" not in os.environ:
            given["connect_timeout"] = _CONNECT_SECONDS
        try:
            self._connection = psycopg.connect(settings.postgres, autocommit=True, **given)
        except psycopg.Error as error:
            raise UnreachableError(_cause(error)) from None
        self._run(f"SET hnsw.ef_search = {NEAREST}; SET statement_timeout = '{wait_seconds}s'")

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def _failures(self) -> Iterator[None]:
        import psycopg

        try:
            yield
        except psycopg.errors.UndefinedTable:
            raise NoTableError("it does not have this brain yet") from None
        except psycopg.Error as error:
            failure = UnreachableError if self._connection.closed else LucidError
            raise failure(_cause(error)) from None

    def _run(self, statement: str, **values: object) -> list[Any]:
        """Run a statement, in which @ is the schema, and return its rows."""
        with self._failures():
            cursor = self._connection.execute(statement.replace("@", self._schema), values or None)
            return cursor.fetchall() if cursor.description else []

    def _learn_vectors(self) -> None:
        from pgvector.psycopg import register_vector

        if not self._has_vectors:
            with self._failures():
                register_vector(self._connection)
            self._has_vectors = True

    def state(self) -> State:
        known = "EXISTS (SELECT FROM @.copies WHERE copy = %(copy)s)"
        for row in self._run(f"SELECT version::text, model, {known} FROM @.state", copy=self._copy):
            return State(*row)
        raise NoTableError("it does not have this brain yet")

    def _keys(self, source: str, **values: object) -> Keys:
        statement = f"SELECT encode(string_agg(int8send(key), ''), 'hex') FROM {source}"
        [(listed,)] = self._run(statement, **values)
        return np.sort(np.frombuffer(bytes.fromhex(listed or ""), ">i8").astype(np.int64))

    def keys(self) -> Keys:
        """Return the keys of all rows, sorted."""
        return self._keys("@.facts")

    def mean_vector(self) -> Vectors:
        sample = f"SELECT embedding FROM @.facts ORDER BY key LIMIT {_SAMPLE}"
        [(mean,)] = self._run(f"SELECT avg(embedding)::real[] FROM ({sample}) AS sample")
        return np.array(mean or [0] * WIDTH, np.float32)

    def cosines(self, query: Vectors, keys: Keys, with_nearest: bool = False) -> Cosines:
        """Return the query's cosine with these rows and, if asked, with the nearest of all rows."""
        statement = f"SELECT key, {_COSINE} FROM @.facts WHERE key = ANY(%(keys)s::bigint[])"
        if with_nearest:
            nearest = f"ORDER BY embedding <#> %(query)b LIMIT {NEAREST}"
            statement += f" UNION ALL (SELECT key, {_COSINE} FROM @.facts {nearest})"
        return self._cosines(statement, query, keys)

    def nearest_among(self, query: Vectors, keys: Keys) -> Cosines:
        """Return the nearest of these rows. It reads them all, as the index cannot filter."""
        rows = f"SELECT key, {_COSINE} AS cosine FROM @.facts WHERE key = ANY(%(keys)s::bigint[])"
        return self._cosines(f"{rows} ORDER BY cosine DESC NULLS LAST LIMIT {NEAREST}", query, keys)

    def _cosines(self, statement: str, query: Vectors, keys: Keys) -> Cosines:
        self._learn_vectors()
        rows = self._run(statement, query=query, keys=_literal(keys))
        values = np.array([cosine or 0 for _, cosine in rows], np.float32)
        found = np.array([key for key, _ in rows], np.int64)
        return Cosines(found, np.nan_to_num(values).clip(-1, 1))

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Run the block as one transaction, while no other copy of the brain writes."""
        with self._failures(), self._connection.transaction():
            self._lock(self._schema)
            yield

    def _lock(self, name: str) -> None:
        self._run("SELECT pg_advisory_xact_lock(hashtext(%(name)s))", name=name)

    def create(self) -> None:
        """Make whichever of the tables are missing. Call this, and all below, inside `turn`."""
        found = ", ".join(f"to_regclass('@.{name}')" for name in _TABLES)
        if None in self._run(f"SELECT {found}")[0] or not self._run("SELECT 1 FROM @.state"):
            self._lock("lucid")  # two brains may want the extension at once
            self._run(_SCHEMA)

    def empty(self) -> None:
        """Delete all rows, but remember the erasures."""
        self._run("DROP INDEX IF EXISTS @.nearest; TRUNCATE @.facts, @.held, @.copies")
        self.set_model("")

    def set_model(self, model: str) -> None:
        self._run("UPDATE @.state SET model = %(model)s", model=model)

    def erasures(self) -> dict[str, bool]:
        """Return the erasures that were carried out here, and whether each binds every copy."""
        return dict(self._run("SELECT name, binding FROM @.erasures"))

    def erase_all_but(self, keys: Keys, names: Collection[str], binding: Collection[str]) -> None:
        """Delete every other row, whichever copy holds it, and record the erasures."""
        others = "NOT IN (SELECT unnest(%(keys)s::bigint[]))"
        self._run("SET LOCAL work_mem = '128MB'")  # so that the keys are hashed, and not scanned
        for table in ("facts", "held"):
            self._run(f"DELETE FROM @.{table} WHERE key {others}", keys=_literal(keys))
        self._run("DELETE FROM @.copies WHERE copy <> %(copy)s", copy=self._copy)
        self._run("DELETE FROM @.held WHERE copy <> %(copy)s", copy=self._copy)
        for name in names:
            self._run(
                "INSERT INTO @.erasures VALUES (%(name)s, %(binding)s) "
                "ON CONFLICT (name) DO UPDATE SET binding = erasures.binding OR %(binding)s",
                name=name,
                binding=name in binding,
            )

    def held(self) -> Keys:
        """Return the keys that this copy holds, sorted."""
        return self._keys("@.held WHERE copy = %(copy)s", copy=self._copy)

    def hold(self, taken: Keys, released: Keys, rev: str, committed: str) -> None:
        """Move this copy to a commit, and delete the rows that no copy holds any more."""
        self._run(
            "INSERT INTO @.copies VALUES (%(copy)s, %(rev)s, %(committed)s, now()) ON CONFLICT "
            "(copy) DO UPDATE SET rev = %(rev)s, committed = %(committed)s, seen = now()",
            copy=self._copy,
            rev=rev,
            committed=committed,
        )
        listed = "SELECT unnest(%(keys)s::bigint[])"
        self._run(f"INSERT INTO @.held {listed}, %(copy)s", keys=_literal(taken), copy=self._copy)
        if len(released):
            keys = _literal(released)
            mine = f"copy = %(copy)s AND key IN ({listed})"
            self._run(f"DELETE FROM @.held WHERE {mine}", keys=keys, copy=self._copy)
            self._run(f"DELETE FROM @.facts WHERE key IN ({listed}) AND {_IS_UNHELD}", keys=keys)
        if self._run("DELETE FROM @.copies WHERE seen < now() - interval '90 days' RETURNING 1"):
            self._run("DELETE FROM @.held WHERE copy NOT IN (SELECT copy FROM @.copies)")
            self._run(f"DELETE FROM @.facts WHERE {_IS_UNHELD}")

    def insert(self, keys: Keys, facts: Sequence[Fact], vectors: Sequence[Vectors | None]) -> None:
        """Add the rows, less any that another copy has added meanwhile."""
        self._learn_vectors()
        among = "@.facts WHERE key = ANY(%(keys)s::bigint[])"
        there = set(self._keys(among, keys=_literal(keys)).tolist())
        statement = f"COPY {self._schema}.facts (key, {', '.join(COLUMNS)}, embedding) FROM STDIN"
        with (
            self._failures(),
            self._connection.cursor() as cursor,
            cursor.copy(f"{statement} (FORMAT binary)") as copy,
        ):
            copy.set_types(["bigint", *COLUMNS.values(), "vector"])
            for key, fact, vector in zip(keys.tolist(), facts, vectors, strict=True):
                if key not in there:
                    copy.write_row((key, *values_of(fact), vector))

    def build_index(self, rows: int) -> None:
        """Build the vector index if there is none. After a first load, that is far quicker."""
        if self._run("SELECT to_regclass('@.nearest')")[0][0] is None:
            memory = min(_LEAST_BUILD_KB + int(rows * _BUILD_KB_PER_ROW), _MOST_BUILD_KB)
            self._run(
                f"SET LOCAL maintenance_work_mem = {memory};"
                # A parallel build needs more shared memory than a container has by default.
                "SET LOCAL max_parallel_maintenance_workers = 0;"
                "CREATE INDEX nearest ON @.facts USING hnsw (embedding vector_ip_ops);"
                "ANALYZE @.facts, @.held"
            )
