"""Connections and cursors, with the calls that pymapd users know."""

import os
import re
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any, Literal, NamedTuple, Self

import pandas
import psycopg
import pyarrow
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.rows import TupleRow

from . import _load
from ._frame import Frame, to_pandas
from ._memory import when_collected
from ._parameters import Parameters, bind
from ._session import Delivery, Query, Session

# What a server started without flags answers to, and the variables that libpq reads in its place.
_DEFAULTS = {
    "host": ("127.0.0.1", "PGHOST"),
    "port": ("5433", "PGPORT"),
    "user": ("gsql", "PGUSER"),
    "dbname": ("gsql", "PGDATABASE"),
}


def connect(
    uri: str | None = None,
    user: str | None = None,
    password: str | None = None,
    host: str | None = None,
    port: int | None = None,
    dbname: str | None = None,
    **options: str | int,
) -> "Connection":
    """Connect to gsqld. uri and options are libpq's, and the defaults suit a local server."""
    given = make_conninfo(
        uri or "", user=user, password=password, host=host, port=port, dbname=dbname, **options
    )
    return Connection(complete_conninfo(given))


def complete_conninfo(given: str, **more_defaults: str | int) -> str:
    defaults = {key: value for key, (value, variable) in _DEFAULTS.items() if variable not in os.environ}
    return make_conninfo("", **{**defaults, **more_defaults, **conninfo_to_dict(given)})


class ColumnDetails(NamedTuple):
    name: str
    type: str
    nullable: bool
    precision: int  # Of numeric(p,s), or the length of varchar(n) or char(n). Otherwise 0.
    scale: int


class Connection:
    """A session in which each statement commits by itself, outside transaction() and BEGIN.

    Threads may share it, but its statements run one at a time. Frames and arrays may outlive it.
    """

    def __init__(self, conninfo: str) -> None:
        self._session = Session(conninfo)
        self._disconnect = when_collected(self, self._session.close)

    @property
    def closed(self) -> bool:
        return self._session.closed

    def close(self) -> None:
        self._session.abandon_transaction()
        self._disconnect()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def cursor(self) -> "Cursor":
        return Cursor(self, self._session)

    def execute(self, operation: str, parameters: Parameters = None) -> "Cursor":
        return self.cursor().execute(operation, parameters)

    def transaction(self) -> AbstractContextManager[object]:
        """Return a block that commits at its end, or rolls back if it raises. Blocks may nest."""
        return self._session.sql.transaction()

    def commit(self) -> None:
        self._session.sql.commit()

    def rollback(self) -> None:
        self._session.sql.rollback()

    def select_ipc_gpu(
        self,
        operation: str,
        parameters: Parameters = None,
        device_id: int | None = None,
        first_n: int = -1,
        release_memory: bool = True,
        *,
        delivery: Delivery | None = None,
    ) -> Frame:
        """Run a query, and map its result where it lies on the server's GPU.

        device_id, if given, must be this process's number for that GPU. release_memory has no effect:
        memory goes back when nothing uses it. delivery is by descriptor if the server's socket can be
        reached, and otherwise by handle.
        """
        if delivery not in (None, "descriptor", "handle"):
            raise ValueError(f"delivery must be 'descriptor' or 'handle', not {delivery!r}")
        query = Query(*bind(operation, parameters), first_n)
        gpu = self._session.gpu(instead="use select_ipc")
        if device_id not in (None, gpu.ordinal):
            raise ValueError(f"the server's GPU is device {gpu.ordinal} here, not device {device_id}")
        return self._session.to_gpu(query, gpu, delivery)

    def select_ipc_host(self, operation: str, parameters: Parameters = None, first_n: int = -1) -> Frame:
        """Like select_ipc_gpu, but in shared host memory. The server needs no GPU."""
        return self._session.to_host(Query(*bind(operation, parameters), first_n))

    def select_arrow(self, operation: str, parameters: Parameters = None, first_n: int = -1) -> pyarrow.Table:
        """Return a table over shared memory or, from another host, one sent over the connection."""
        return self._session.to_arrow(Query(*bind(operation, parameters), first_n))

    def select_ipc(
        self, operation: str, parameters: Parameters = None, first_n: int = -1, release_memory: bool = True
    ) -> pandas.DataFrame:
        """Return select_arrow's table as a pandas frame over the same memory."""
        return to_pandas(self.select_arrow(operation, parameters, first_n))

    def deallocate_ipc_gpu(self, df: Frame, device_id: int | None = None) -> None:
        df.close()

    def deallocate_ipc(self, df: pandas.DataFrame, device_id: int | None = None) -> None:
        """Move df to private memory, since pandas cannot close it. Dropping df is cheaper."""
        for i, dtype in enumerate(df.dtypes):
            if isinstance(dtype, pandas.ArrowDtype) and len(df):
                chunks = pyarrow.chunked_array(df.iloc[:, i].array.__arrow_array__()).chunks
                df.isetitem(i, pandas.arrays.ArrowExtensionArray(pyarrow.concat_arrays(chunks)))

    def load_table(
        self,
        table_name: str,
        data: Any,
        method: str = "infer",
        preserve_index: bool = False,
        create: bool | Literal["infer"] = "infer",
    ) -> None:
        """Append all of data or none of it, matching columns by name. method has no effect.

        data is a pandas frame, anything that pyarrow.table takes, or a dict of GPU arrays. With
        create="infer", the table is created if it does not exist. A value that its column's type
        would round or truncate raises DataError.
        """
        if create not in (True, False, "infer"):
            raise ValueError(f"create must be True, False or 'infer', not {create!r}")
        if _load.is_on_gpu(data):
            gpu = self._session.gpu(instead="load a pandas frame or an Arrow table")
            names, relations = list(data), _load.gpu_relations(gpu, data)
            select_list = "*"
        else:
            table = _load.to_arrow(data, preserve_index)
            names, relations = table.column_names, _load.arrow_relations(table)
            select_list = _load.build_select_list(data, table.schema)
        target = _load.quote_identifier(table_name)
        with self.transaction():
            if create == "infer":
                create = table_name not in self.get_tables()
            for relation in relations:
                if create:
                    self.execute(*relation.build_create("TABLE", target, select_list))
                else:
                    self.execute(*relation.build_insert(target, names))
                create = False

    def get_tables(self) -> list[str]:
        """Return the names of the tables and views."""
        return [name for (name,) in self.execute("SELECT name FROM gsql_tables ORDER BY name")]

    def get_table_details(self, table_name: str) -> list[ColumnDetails]:
        listing = "SELECT name, type, nullable FROM gsql_columns WHERE table_name = $1 ORDER BY position"
        details = []
        for name, type_name, nullable in self.execute(listing, [table_name]):
            precision, scale, *_ = *map(int, re.findall(r"(?<=[(,])\d+", type_name)), 0, 0
            details.append(ColumnDetails(name, type_name, nullable, precision, scale))
        if not details and table_name not in self.get_tables():
            raise psycopg.errors.UndefinedTable(f'relation "{table_name}" does not exist')
        return details


class Cursor(psycopg.RawCursor[TupleRow]):
    """psycopg's cursor, with :name parameters."""

    def __init__(self, owner: Connection, session: Session) -> None:
        super().__init__(session.sql)
        self._owner = owner  # It disconnects when it is collected.

    def execute(self, operation: str, parameters: Parameters = None) -> Self:  # type: ignore[override]
        self._require_open()
        text, values = bind(operation, parameters)
        return super().execute(text.encode(), values or None)

    def executemany(self, operation: str, parameters: Iterable[Parameters]) -> None:  # type: ignore[override]
        self._require_open()
        if bound := [bind(operation, one) for one in parameters]:
            super().executemany(bound[0][0].encode(), [values for _, values in bound])

    def _require_open(self) -> None:
        if self._owner.closed:
            raise psycopg.InterfaceError("the connection is closed")
