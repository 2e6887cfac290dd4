"""Asks a server for a query's steps, and runs one."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import pyarrow

from .._connection import Connection
from .._session import Query
from . import _records
from ._loading import create_from
from ._server import Server

T = TypeVar("T")


@dataclass(frozen=True)
class Step:
    query: Query
    on_shards: bool
    loads: dict[str, str]  # Of each table that it reads.
    inputs: list[str]
    result: str
    schema: pyarrow.Schema

    def run(
        self,
        server: Server,
        take: Callable[[Connection, Query], T],
        inputs: Mapping[str, Sequence[pyarrow.Table]],
        con: Connection,
    ) -> T:
        """Leave the transaction open: disconnecting drops the inputs before they reach the disk."""
        con.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
        _records.check(con, server, self.loads)
        for name, tables in inputs.items():
            create_from(con, "TEMPORARY TABLE", name, tables)
        return take(con, self.query)


def split(query: Query, con: Connection) -> list[Step]:
    records = _records.read(con)
    shard_keys = json.dumps({table: record.shard_key for table, record in records.items()})
    return [
        Step(
            query._replace(step=row["token"]),
            row["on_shards"],
            {table: records[table].load for table in json.loads(row["tables"])},
            json.loads(row["inputs"]),
            row["result"],
            pyarrow.ipc.open_stream(row["arrow_schema"]).schema,
        )
        for row in con._session.call("gsql_split", query, shard_keys=shard_keys)
    ]
