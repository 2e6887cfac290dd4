"""Memory that lasts as long as something refers to it, and what is asked of the device that has it."""

import os
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, Protocol

import psycopg
import pyarrow

# DLPack and Arrow give devices the same numbers.
CPU, CUDA = 1, 2


def when_collected(owner: object, *steps: Callable[[], object]) -> Callable[[], object]:
    """Take the steps once, when owner is collected or the returned function is called.

    That can be on any thread and in the middle of any code, so a step must take no lock. It is never in
    a forked child, nor at exit, when other threads may still be reading and the kernel frees everything.
    """
    finalizer = weakref.finalize(owner, _take_steps, os.getpid(), steps)
    finalizer.atexit = False  # type: ignore[misc]  # It is a property, which the stub lacks.
    return finalizer


def _take_steps(pid: int, steps: tuple[Callable[[], object], ...]) -> None:
    if pid == os.getpid():
        for step in steps:
            with suppress(OSError, psycopg.Error):  # The server or the CUDA context is gone.
                step()


class Region(NamedTuple):
    """Memory that its receiver must free."""

    address: int
    size: int
    free: Callable[[], object]


class Memory:
    """A region that is freed, and whose lease is then released, with the last reference to this object.

    A frame is one such reference, and every array made from it is another.
    """

    def __init__(self, region: Region, *release: Callable[[], object]) -> None:
        self.address, self.size = region.address, region.size
        when_collected(self, region.free, *release)


class Expansion(NamedTuple):
    """How to turn Arrow buffers into a plain array."""

    values: int
    validity: int  # 0 if there are no NULLs
    rows: int
    packed: bool  # The values are bits, which become bytes.
    fill: bytes  # One element, for each NULL.


class Device(Protocol):
    """The host or a GPU. Any thread may call a method, which has finished its work when it returns."""

    kind: int
    ordinal: int

    def allocate(self, size: int) -> Region:
        """Return zeroed memory."""

    def map_descriptor(self, descriptor: int, size: int) -> Region:
        """Map what the server sent. The caller closes the descriptor."""

    def read(self, memory: Memory, offset: int, size: int) -> pyarrow.Buffer:
        """Return bytes that the host can read, which may refer to memory."""

    def write(self, address: int, data: pyarrow.Buffer) -> None: ...

    def expand(self, address: int, source: Expansion) -> None: ...
