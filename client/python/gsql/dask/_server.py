"""One of a context's servers, and the workers beside it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

import distributed
import psycopg
from psycopg.conninfo import conninfo_to_dict

from .. import _descriptor
from .._connection import Connection, complete_conninfo

T = TypeVar("T")

_CONNECT_SECONDS = 10
_LOST_CONNECTION, _SHUTDOWN = "08", "57P"


class ShardError(psycopg.OperationalError):
    """A server is down, or does not hold the rows that it should."""


@dataclass(frozen=True)
class Server:
    uri: str = field(repr=False)  # It may hold a password.
    shard: int
    shards: int

    def __str__(self) -> str:
        address = conninfo_to_dict(complete_conninfo(self.uri))
        return f"shard {self.shard} ({address.get('host')}:{address.get('port')})"

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """Yield a connection whose errors name this server."""
        try:
            with Connection(complete_conninfo(self.uri, connect_timeout=_CONNECT_SECONDS)) as con:
                yield con
        except ShardError:
            raise
        except psycopg.Error as error:
            state = error.sqlstate or _LOST_CONNECTION
            if isinstance(error, psycopg.OperationalError) and state.startswith(
                (_LOST_CONNECTION, _SHUTDOWN)
            ):
                raise ShardError(f"{self} is unavailable: {error}") from error
            error.add_note(f"On {self}.")
            raise

    def run(self, work: Callable[[Connection], T]) -> T:
        with self.connect() as con:
            return work(con)

    def run_beside(self, work: Callable[[Connection], T]) -> T:
        """Like run, but on a worker that can share the server's memory, if there is one.

        That is decided here and not in the graph, because workers come and go before it is computed.
        """
        with self.connect() as con:
            server = con._session.server
            if server.reachable or not _is_worker():
                return work(con)
        with distributed.worker_client() as client:
            answers = client.run(_can_reach, server.socket_path, on_error="ignore")
            if beside := [worker for worker, reaches in answers.items() if reaches]:
                task = client.submit(self.run, work, workers=beside, allow_other_workers=True, pure=False)
                result: T = task.result()
                return result
        return self.run(work)


def _can_reach(socket_path: str | None) -> bool:
    return _descriptor.can_reach(socket_path)


def _is_worker() -> bool:
    try:
        distributed.get_worker()
    except ValueError:
        return False
    return True
