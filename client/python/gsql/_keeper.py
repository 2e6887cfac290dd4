"""Leases that are delivered as a CUDA handle, and held by the SQL connection that made them."""

import math
import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

import psycopg

# A lease is renewed when this share of its remaining time has passed.
_RENEW_AFTER = 1 / 3
_SETTLE_SECONDS = 30


class Keeper:
    """Renews and closes leases, and keeps the connection that holds them open while there are any.

    It has a thread and a connection of its own, so that neither a long query nor an aborted transaction
    delays it. Other threads reach it through a SimpleQueue, which is safe to use from a finalizer.
    """

    def __init__(
        self, holder: psycopg.Connection[Any], connect: Callable[[], psycopg.Connection[Any]]
    ) -> None:
        self._holder, self._connect, self._own = holder, connect, connect()
        self._tasks: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._due: dict[str, float] = {}
        self._retired = False
        self._thread = threading.Thread(target=self._work, name="gsql lease keeper", daemon=True)
        self._thread.start()

    def keep(self, lease_id: str, expires_at: datetime) -> None:
        self._tasks.put(partial(self._schedule, lease_id, expires_at))

    def release(self, lease_id: str) -> None:
        self._tasks.put(partial(self._close, lease_id))

    def retire(self) -> None:
        """Close both connections once every lease is released."""
        self._tasks.put(partial(setattr, self, "_retired", True))

    def settle(self) -> None:
        """Wait until what was asked for so far is done."""
        if threading.current_thread() is self._thread:  # The garbage collector runs here too.
            return
        done = threading.Event()
        self._tasks.put(done.set)
        if self._due or not self._retired:  # Otherwise the thread has done its last task.
            done.wait(_SETTLE_SECONDS)

    def _work(self) -> None:
        while self._due or not self._retired:
            wait = min(self._due.values(), default=math.inf) - time.monotonic()
            if wait <= 0:
                self._renew(min(self._due, key=self._due.__getitem__))
            with suppress(queue.Empty):
                self._tasks.get(timeout=min(max(wait, 0), threading.TIMEOUT_MAX))()
        self._own.close()
        self._holder.close()
        while not self._tasks.empty():
            self._tasks.get()()

    def _schedule(self, lease_id: str, expires_at: datetime) -> None:
        self._due[lease_id] = time.monotonic() + (expires_at.timestamp() - time.time()) * _RENEW_AFTER

    def _renew(self, lease_id: str) -> None:
        try:
            self._schedule(lease_id, self._call("SELECT gsql_lease_renew(%s)", lease_id))
        except psycopg.Error:  # The lease was ended, or the server is gone.
            self._due[lease_id] = math.inf

    def _close(self, lease_id: str) -> None:
        with suppress(psycopg.Error):
            self._call("SELECT gsql_lease_close(%s)", lease_id)
        del self._due[lease_id]

    def _call(self, statement: str, lease_id: str) -> Any:
        try:
            [(answer,)] = self._own.execute(statement, [lease_id])
        except psycopg.Error:
            if not self._own.closed:
                raise
            self._own = self._connect()  # It looks idle, so an administrator may have ended it.
            [(answer,)] = self._own.execute(statement, [lease_id])
        return answer
