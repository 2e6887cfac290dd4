"""Leases that are delivered as a file descriptor, and held by the Unix socket that it came over."""

import os
import socket
from contextlib import ExitStack
from functools import partial

import psycopg

from ._fork import keep_from_children
from ._memory import Device, Memory

_TIMEOUT_SECONDS = 30
_ANSWER_BYTES = 4096


def can_reach(path: str | None) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        try:
            return path is not None and probe.connect_ex(path) == 0
        except OSError:  # The path is too long for this host.
            return False


def claim(path: str, ticket: str, device: Device, size: int) -> Memory:
    with ExitStack() as undo:
        holder = undo.enter_context(keep_from_children(socket.socket(socket.AF_UNIX)))
        holder.connect(path)  # With a timeout set, a full backlog would be an error rather than a wait.
        holder.settimeout(_TIMEOUT_SECONDS)
        holder.sendall(f"{ticket}\n".encode(), socket.MSG_NOSIGNAL)
        answer, descriptors, _, _ = socket.recv_fds(holder, _ANSWER_BYTES, 1)
        try:
            if answer != b"ok\n":
                reason = answer.decode(errors="replace").removeprefix("error ").strip() or "no answer"
                raise psycopg.OperationalError(f"cannot claim the result at {path}: {reason}")
            if not descriptors:
                raise psycopg.OperationalError("cannot receive the result: too many open files (ulimit -n)")
            region = device.map_descriptor(descriptors[0], size)
        finally:
            for descriptor in descriptors:
                os.close(descriptor)
        undo.pop_all()
        return Memory(region, partial(_release, holder))


def _release(holder: socket.socket) -> None:
    with holder:
        holder.sendall(b"close\n", socket.MSG_NOSIGNAL)
        holder.recv(_ANSWER_BYTES)  # The server answers once the memory is back.
