"""What a frame and its columns share."""

import os
from collections.abc import Callable

import psycopg

from ._layout import Layout
from ._memory import Device, Memory


class Result:
    """The frame's own reference to its memory, which close drops.

    A traceback keeps local variables alive, and with them a lease. So code that may refuse a request
    does that before it asks for the memory.
    """

    def __init__(
        self, layout: Layout, device: Device, memory: Memory, settle: Callable[[], None] = lambda: None
    ) -> None:
        self.layout, self.device = layout, device
        self._memory: Memory | None = memory
        self._settle = settle  # Waits until the server has seen the releases made so far.
        self._pid = os.getpid()

    @property
    def closed(self) -> bool:
        return self._memory is None or self._pid != os.getpid()

    def memory(self) -> Memory:
        if self._pid != os.getpid():
            raise psycopg.InterfaceError("the frame belongs to the process that this one was forked from")
        if (memory := self._memory) is None:
            raise psycopg.InterfaceError("the frame is closed")
        return memory

    def close(self) -> None:
        if self._pid == os.getpid():
            self._memory = None
            self._settle()
