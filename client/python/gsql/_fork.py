"""Keeps a forked child away from its parent's sockets.

The server frees a lease when the socket that holds it ends. A child with a copy of that socket could
write to it, and would keep it open after the parent had died.
"""

import os
import weakref
from contextlib import suppress
from typing import Protocol, TypeVar

import psycopg


class _Socket(Protocol):
    def fileno(self) -> int: ...


_S = TypeVar("_S", bound=_Socket)
_private: weakref.WeakSet[_Socket] = weakref.WeakSet()


def keep_from_children(socket: _S) -> _S:
    _private.add(socket)
    return socket


def _disconnect_child() -> None:
    # The numbers stay taken, because the objects that own them will close them one day.
    with open(os.devnull, "r+b") as nothing:
        for socket in _private:
            with suppress(OSError, psycopg.Error):  # It is closed already.
                os.dup2(nothing.fileno(), socket.fileno(), inheritable=False)
    _private.clear()


os.register_at_fork(after_in_child=_disconnect_child)
