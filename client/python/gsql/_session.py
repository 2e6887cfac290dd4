"""The SQL connection, and the ways a result gets from it into this process."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple

import psycopg
import pyarrow
from psycopg.pq import TransactionStatus
from psycopg.rows import dict_row

from . import _descriptor
from ._cuda import CudaError
from ._fork import keep_from_children
from ._frame import Frame, unleased_frame
from ._gpu import Gpu, find_gpu
from ._host import Host
from ._keeper import Keeper
from ._layout import Layout
from ._memory import Device, Memory
from ._result import Result

Row = dict[str, Any]
Delivery = Literal["descriptor", "handle"]


class Query(NamedTuple):
    text: str
    values: list[object]
    max_rows: int = -1  # Negative for all.
    step: str | None = None  # A token from gsql_split, to run only that step.


class Server(NamedTuple):
    device_uuid: str | None
    socket_path: str | None
    reachable: bool  # Whether this process can connect to socket_path.


def _literal(value: str | int) -> str:
    """The server's strings always conform, so a backslash is an ordinary character."""
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else f"{value:d}"


class Session:
    """What a Connection owns. It has no reference back, so that the connection can be collected."""

    def __init__(self, conninfo: str) -> None:
        self._conninfo, self._pid = conninfo, os.getpid()
        self._sql = self._connect()
        self._closed = False
        self._keeper: Keeper | None = None
        self._keeper_lock = threading.Lock()

    @property
    def closed(self) -> bool:
        return self._closed or self._pid != os.getpid() or self._sql.closed

    @property
    def sql(self) -> psycopg.Connection[Any]:
        if self._pid != os.getpid():
            raise psycopg.InterfaceError("a forked child must make a connection of its own")
        if self._closed:
            raise psycopg.InterfaceError("the connection is closed")
        return self._sql

    def close(self) -> None:
        """Disconnect, once no handle lease needs the connection. This is safe in a finalizer."""
        self._closed = True
        if self._keeper:
            self._keeper.retire()
        else:
            self._sql.close()

    def abandon_transaction(self) -> None:
        """Do what disconnecting would, since that may be put off."""
        in_block = TransactionStatus.INTRANS, TransactionStatus.INERROR
        if not self.closed and self._sql.info.transaction_status in in_block:
            with suppress(psycopg.Error):
                self._sql.rollback()

    def rows(self, text: str, values: list[object] | None = None) -> list[Row]:
        with psycopg.RawCursor(self.sql, row_factory=dict_row) as cursor:
            return cursor.execute(text.encode(), values, binary=True).fetchall()

    @cached_property
    def server(self) -> Server:
        [row] = self.rows("SELECT device_uuid, socket_path FROM gsql_server")
        return Server(row["device_uuid"], row["socket_path"], _descriptor.can_reach(row["socket_path"]))

    def gpu(self, instead: str) -> Gpu:
        """Return the server's GPU, or say why this process cannot share it."""
        if self.server.device_uuid is None:
            raise psycopg.NotSupportedError(f"the server has no GPU: {instead}")
        try:
            return find_gpu(self.server.device_uuid)
        except CudaError as error:
            raise psycopg.NotSupportedError(
                f"GPU memory can be shared only on the server's host, by a process that sees its GPU "
                f"({error}): {instead}"
            ) from error

    def to_gpu(self, query: Query, gpu: Gpu, delivery: Delivery | None = None) -> Frame:
        if delivery == "handle" or delivery is None and not self.server.reachable:
            return self._by_handle(query, gpu)
        try:
            return self._by_descriptor("gsql_export_gpu_descriptor", query, gpu)
        except psycopg.errors.FeatureNotSupported:  # Not every GPU has memory that a descriptor can name.
            if delivery or self.sql.info.transaction_status != TransactionStatus.IDLE:
                raise
        return self._by_handle(query, gpu)

    def to_host(self, query: Query) -> Frame:
        return self._by_descriptor("gsql_export_host", query, Host())

    def to_arrow(self, query: Query) -> pyarrow.Table:
        if self.server.reachable:
            with self.to_host(query) as frame:
                return frame.to_arrow()
        stream = b"".join(row["data"] for row in self._export("gsql_export_arrow", query))
        return pyarrow.ipc.open_stream(stream).read_all()

    def call(self, function: str, query: Query, **options: str | int | None) -> list[Row]:
        """Call a table function that takes a query, its values, and those options that are not None."""
        # As a literal, the text tells the server the types of the parameters.
        arguments = [_literal(query.text), *(f"${i + 1}" for i in range(len(query.values)))]
        arguments += [f"{name} => {_literal(value)}" for name, value in options.items() if value is not None]
        return self.rows(f"SELECT * FROM {function}({', '.join(arguments)})", query.values)

    def _by_descriptor(self, function: str, query: Query, device: Device) -> Frame:
        if not self.server.reachable:
            raise psycopg.NotSupportedError(
                f"cannot connect to the server's socket {self.server.socket_path}: "
                "this process is on another host, in another container, or lacks the permission"
            )
        with self._lease(function, query) as (lease, layout):
            if not layout.rows:
                return self._empty_frame(lease, layout, device)
            memory = _descriptor.claim(lease["socket_path"], lease["ticket"], device, lease["size_bytes"])
            return Frame(Result(layout, device, memory), lease["lease_id"])

    def _by_handle(self, query: Query, gpu: Gpu) -> Frame:
        keeper = self._start_keeper()
        keeper.settle()  # What the garbage collector released no longer counts against the quota.
        with self._lease("gsql_export_gpu", query) as (lease, layout):
            if not layout.rows:
                return self._empty_frame(lease, layout, gpu)
            region = gpu.map_handle(lease["ipc_handle"], lease["size_bytes"])
        keeper.keep(lease["lease_id"], lease["expires_at"])
        release = partial(keeper.release, lease["lease_id"])
        memory = Memory(region, release)
        if self._closed:  # Another thread may have disconnected before the keeper knew of this lease.
            del memory
            raise psycopg.InterfaceError("the connection is closed")
        return Frame(Result(layout, gpu, memory, keeper.settle), lease["lease_id"])

    def _connect(self) -> psycopg.Connection[Any]:
        # The server plans every execution, so preparing would save nothing.
        return keep_from_children(psycopg.connect(self._conninfo, autocommit=True, prepare_threshold=None))

    def _start_keeper(self) -> Keeper:
        with self._keeper_lock:
            holder = self.sql
            self._keeper = self._keeper or Keeper(holder, self._connect)
            return self._keeper

    def _export(self, function: str, query: Query) -> list[Row]:
        max_rows = query.max_rows if query.max_rows >= 0 else None
        return self.call(function, query, step=query.step, max_rows=max_rows)

    @contextmanager
    def _lease(self, function: str, query: Query) -> Iterator[tuple[Row, Layout]]:
        """Export a query, and close its lease if it cannot be mapped."""
        [lease] = self._export(function, query)
        try:
            yield lease, Layout.of_lease(lease)
        except BaseException:
            with suppress(psycopg.Error):
                self._close_lease(lease)
            raise

    def _empty_frame(self, lease: Row, layout: Layout, device: Device) -> Frame:
        self._close_lease(lease)
        return unleased_frame(layout, device)

    def _close_lease(self, lease: Row) -> None:
        self.rows("SELECT gsql_lease_close($1)", [lease["lease_id"]])
