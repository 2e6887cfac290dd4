"""The tables of several servers as one database."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import dask
import dask.dataframe
import pandas
import pyarrow

from .._connection import Connection
from .._frame import Frame, to_pandas
from .._parameters import Parameters, bind
from .._session import Query
from . import _loading, _records
from ._server import Server
from ._source import check_key, open_source
from ._steps import Step, split

Take = Callable[[Connection, Query], Any]

_NAME_BYTES = 63


class Context:
    """servers are libpq's URIs or connection strings, in the same order every time.

    The work runs on Dask's current scheduler. A context holds no connection, and the servers remember
    how their tables are spread, so a later context finds them.
    """

    def __init__(self, servers: Iterable[str]) -> None:
        uris = [] if isinstance(servers, str) else list(servers)
        if not uris:
            raise ValueError("servers must be a list of at least one URI")
        self._servers = [Server(uri, shard, len(uris)) for shard, uri in enumerate(uris)]

    def create_table(self, name: str, data: Any, shard_by: str | None = None) -> None:
        """Create or replace a table, whose rows are spread by the column shard_by or else replicated.

        data is a Dask or pandas frame, an Arrow table, or the path or paths of Parquet files.
        """
        for identifier in name, shard_by or "":
            if len(identifier.encode()) > _NAME_BYTES:  # The servers would cut it, but not in their records.
                raise ValueError(f"{identifier!r} is longer than {_NAME_BYTES} bytes")
        source = open_source(data)
        if shard_by is not None:
            check_key(source.schema, shard_by)
        _loading.Load(self._servers, name, shard_by).run(source)

    def drop_table(self, name: str) -> None:
        for server in self._servers:
            server.run(partial(_loading.drop, table=name))

    def tables(self) -> dict[str, str | None]:
        """Return each table's shard key, or None if it is replicated."""
        return {name: record.shard_key for name, record in self._servers[0].run(_records.read).items()}

    def sql(self, query: str, parameters: Parameters = None) -> dask.dataframe.DataFrame:
        """Split a query now, and return the frame that runs it when it is computed."""
        steps = self._split(query, parameters)
        return self._frame(steps, _take_pandas, to_pandas(steps[-1].schema.empty_table()))

    def map_gpu(
        self,
        function: Callable[[Frame], pandas.DataFrame],
        query: str,
        parameters: Parameters = None,
        *,
        meta: Any,
    ) -> dask.dataframe.DataFrame:
        """Like sql, but each partition is what function makes of it, given as a frame on its server's GPU.

        meta describes function's result, as for Dask's map_partitions.
        """
        return self._frame(self._split(query, parameters), partial(_take_on_gpu, function), meta)

    def _split(self, query: str, parameters: Parameters) -> list[Step]:
        return self._servers[0].run(partial(split, Query(*bind(query, parameters))))

    def _frame(self, steps: list[Step], take: Take, meta: Any) -> dask.dataframe.DataFrame:
        results: dict[str, list[Any]] = {}
        for step in steps:
            inputs = {name: results[name] for name in step.inputs}
            run = partial(_run_step, step, take if step is steps[-1] else _take_arrow)
            servers = self._servers if step.on_shards else self._servers[:1]
            results[step.result] = [
                dask.delayed(partial(run, server), pure=False)(inputs) for server in servers
            ]
        with dask.config.set({"dataframe.convert-string": False}):  # It would turn intervals into text.
            frame: dask.dataframe.DataFrame = dask.dataframe.from_delayed(
                results[steps[-1].result], meta=meta, verify_meta=False
            )
        return frame


def _run_step(step: Step, take: Take, server: Server, inputs: Mapping[str, Sequence[pyarrow.Table]]) -> Any:
    return server.run_beside(partial(step.run, server, take, inputs))


def _take_arrow(con: Connection, query: Query) -> pyarrow.Table:
    return con._session.to_arrow(query)


def _take_pandas(con: Connection, query: Query) -> pandas.DataFrame:
    return to_pandas(_take_arrow(con, query))


def _take_on_gpu(function: Callable[[Frame], pandas.DataFrame], con: Connection, query: Query) -> Any:
    with con._session.to_gpu(query, con._session.gpu(instead="use sql")) as frame:
        return function(frame)
