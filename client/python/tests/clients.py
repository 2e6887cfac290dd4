"""Clients that tests run as processes of their own: clients.py NAME PORT DELIVERY."""

import multiprocessing
import os
import sys
import threading
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import pytest

import gsql
from harness import array_of, connect, leased_bytes, select

QUERY = "SELECT i FROM numbers ORDER BY i"
NUMBERS = list(range(1000))
alive_at_exit: list[object] = []


def read_and_close(frame: gsql.Frame) -> Any:
    with frame:
        return frame.to_arrow()["i"].to_pylist()


def spawn(con: gsql.Connection, delivery: str) -> None:
    with select(con, delivery, QUERY) as frame:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            assert pool.submit(read_and_close, frame).result() == NUMBERS
        assert leased_bytes(con) > 0
        assert read_and_close(frame) == NUMBERS
    assert leased_bytes(con) == 0


def fork_quietly() -> int:
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # It is about threads.
        return os.fork()


def fork(con: gsql.Connection, delivery: str) -> None:
    frame = select(con, delivery, QUERY)
    if (child := fork_quietly()) == 0:
        for use in (
            lambda: frame["i"],
            lambda: con.execute("SELECT 1"),
            lambda: select(con, delivery, QUERY),
        ):
            with pytest.raises(gsql.InterfaceError):
                use()
        frame.close()
        con.close()
        return  # It drops the frame, and exits in the ordinary way.
    assert os.waitpid(child, 0)[1] == 0
    assert leased_bytes(con) > 0
    assert read_and_close(frame) == NUMBERS
    assert leased_bytes(con) == 0


def exit_with_arrays(con: gsql.Connection, delivery: str) -> None:
    frame = select(con, delivery, QUERY)
    cycle: list[object] = [array_of(frame["i"]), frame["i"].__dlpack__(), frame.__arrow_c_device_array__()]
    cycle.append(cycle)
    alive_at_exit.extend([con, frame, cycle, con.select_ipc(QUERY)])
    array = array_of(select(con, delivery, QUERY)["i"])
    threading.Thread(target=lambda _: time.sleep(3600), args=[array], daemon=True).start()


def hold_with_child(con: gsql.Connection, delivery: str) -> None:
    """Both processes wait for the end of their input."""
    alive_at_exit.extend(select(con, delivery, QUERY) for _ in range(3))
    if fork_quietly() == 0:
        print("holding", flush=True)
    sys.stdin.read()
    print("alive to the end", flush=True)


def without_the_gpu(con: gsql.Connection, delivery: str) -> None:
    with pytest.raises(gsql.NotSupportedError, match="only on the server's host.*use select_ipc"):
        select(con, delivery, QUERY)
    assert con.select_ipc(QUERY)["i"].tolist() == NUMBERS


if __name__ == "__main__":
    globals()[sys.argv[1]](connect(int(sys.argv[2])), sys.argv[3])
