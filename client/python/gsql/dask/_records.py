"""The table gsql_shards, in which each server notes which rows of which load it holds."""

from collections.abc import Mapping
from typing import NamedTuple

from .._connection import Connection
from ._server import Server, ShardError


class Record(NamedTuple):
    shard_key: str | None  # None if the table is replicated.
    shard: int
    shards: int
    load: str


def read(con: Connection) -> dict[str, Record]:
    if "gsql_shards" not in con.get_tables():
        return {}
    rows = con.execute("SELECT table_name, shard_key, shard, shards, load FROM gsql_shards")
    return {name: Record(*rest) for name, *rest in rows}


def write(con: Connection, table: str, record: Record | None) -> None:
    con.execute(
        "CREATE TABLE IF NOT EXISTS gsql_shards"
        " (table_name text PRIMARY KEY, shard_key text, shard integer, shards integer, load text)"
    )
    con.execute("DELETE FROM gsql_shards WHERE table_name = $1", [table])
    if record:
        con.execute("INSERT INTO gsql_shards VALUES ($1, $2, $3, $4, $5)", [table, *record])


def check(con: Connection, server: Server, loads: Mapping[str, str]) -> None:
    """Raise unless the server has its share of the given load of each table."""
    records = read(con)
    for table, load in loads.items():
        record = records.get(table)
        if record is None or record.load != load:
            raise ShardError(
                f"{server} does not hold the load of {table!r} that the query was made for: "
                "call sql again if the table has been replaced, and create_table again if that failed"
            )
        if record.shard_key is not None and (record.shard, record.shards) != (server.shard, server.shards):
            raise ShardError(
                f"{server}, of {server.shards}, holds {table!r} as shard {record.shard} of {record.shards}: "
                "name the servers that it was loaded into, in the same order"
            )
