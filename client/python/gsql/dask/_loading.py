"""Loads a table beside the one that it replaces, so that a task may run twice and a load may fail."""

import hashlib
import uuid
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import dask
import psycopg
import pyarrow
from psycopg.sql import Identifier

from .._connection import Connection
from .._load import arrow_relations
from . import _records
from ._server import Server, ShardError
from ._source import Source, shard_numbers

# What a task meets if another run of it has committed first. _publish counts the pieces in any case.
_WRITTEN_ALREADY = psycopg.errors.UniqueViolation, psycopg.errors.SerializationFailure


def create_from(con: Connection, kind: str, name: str, tables: Sequence[pyarrow.Table]) -> None:
    """Create a TABLE or a TEMPORARY TABLE with the rows of all the tables."""
    relations = (relation for table in tables for relation in arrow_relations(table))
    con.execute(*next(relations).build_create(kind, name))
    for relation in relations:
        con.execute(*relation.build_insert(name, tables[0].column_names))


def drop(con: Connection, table: str) -> None:
    with con.transaction():
        con.execute(f"DROP TABLE IF EXISTS {Identifier(table).as_string()}")
        _records.write(con, table, None)


class Load:
    def __init__(self, servers: Sequence[Server], table: str, shard_key: str | None) -> None:
        self._servers, self._table, self._shard_key = servers, table, shard_key
        self._id = uuid.uuid4().hex[:16]
        self._prefix = f"gsql_load_{hashlib.sha256(table.encode()).hexdigest()[:16]}_"
        # A task of an earlier load that still runs cannot write here.
        self._rows, self._pieces = f"{self._prefix}{self._id}_rows", f"{self._prefix}{self._id}_pieces"

    def run(self, source: Source) -> None:
        try:
            for server in self._servers:
                server.run(partial(self._prepare, source.schema))
            write = dask.delayed(partial(self._write, source.schema), pure=False)
            dask.compute(*(write(number, piece) for number, piece in enumerate(source.pieces)))
            for server in self._servers:
                server.run(partial(self._publish, server, len(source.pieces)))
        except BaseException:
            for server in self._servers:
                with suppress(psycopg.Error):
                    server.run(self._drop_leftovers)
            raise

    def _drop_leftovers(self, con: Connection) -> None:
        for name in con.get_tables():
            if name.startswith(self._prefix):
                con.execute(f"DROP TABLE {Identifier(name).as_string()}")

    def _prepare(self, schema: pyarrow.Schema, con: Connection) -> None:
        with con.transaction():
            if self._rows in con.get_tables():
                raise ValueError("two of the context's servers are the same one")
            self._drop_leftovers(con)
            create_from(con, "TABLE", self._rows, [schema.empty_table()])
            con.execute(f"CREATE TABLE {self._pieces} (piece bigint PRIMARY KEY)")

    def _write(self, schema: pyarrow.Schema, number: int, piece: pyarrow.Table) -> None:
        piece = piece.cast(schema)
        shards = (
            None if self._shard_key is None else shard_numbers(piece[self._shard_key], len(self._servers))
        )
        for server in self._servers:
            share = piece if shards is None else piece.filter(shards == server.shard)
            with server.connect() as con, suppress(*_WRITTEN_ALREADY), con.transaction():
                con.execute(f"INSERT INTO {self._pieces} VALUES ($1)", [number])
                con.load_table(self._rows, share, create=False)

    def _publish(self, server: Server, pieces: int, con: Connection) -> None:
        with con.transaction():
            [(written,)] = con.execute(f"SELECT count(*) FROM {self._pieces}")
            if written != pieces:
                raise ShardError(f"{server} has {written} of the {pieces} pieces of {self._table!r}")
            name = Identifier(self._table).as_string()
            con.execute(f"DROP TABLE {self._pieces}")
            con.execute(f"DROP TABLE IF EXISTS {name}")
            con.execute(f"ALTER TABLE {self._rows} RENAME TO {name}")
            record = _records.Record(self._shard_key, server.shard, server.shards, self._id)
            _records.write(con, self._table, record)
