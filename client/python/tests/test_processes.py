"""Clients and servers that spawn, fork, exit or are killed."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import gsql
from harness import PATIENCE_SECONDS, Server, array_of, leased_bytes, select, value, wait_until

SERIES = "SELECT i FROM generate_series(0, 999) AS g(i) ORDER BY i"


def start_client(name: str, server: Server, delivery: str, **variables: str) -> subprocess.Popen[str]:
    tests, pipe = Path(__file__).parent, subprocess.PIPE
    command = [sys.executable, str(tests / "clients.py"), name, str(server.port), delivery]
    variables["PYTHONPATH"] = os.pathsep.join([str(tests.parent), *sys.path])
    return subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, text=True, env=os.environ | variables
    )


def finish(client: subprocess.Popen[str]) -> tuple[int, str, str]:
    try:
        output, errors = client.communicate(timeout=3 * PATIENCE_SECONDS)
    finally:
        client.kill()
    return client.returncode, output, errors


@pytest.mark.parametrize("name", ["spawn", "fork", "exit_with_arrays"])
def test_a_client_ends_cleanly(server: Server, con: gsql.Connection, delivery: str, name: str) -> None:
    status, _, errors = finish(start_client(name, server, delivery))
    assert (status, errors) == (0, ""), errors
    wait_until(lambda: leased_bytes(con) == 0)


def test_a_killed_client_s_memory_returns_though_its_child_lives(
    server: Server, con: gsql.Connection, delivery: str
) -> None:
    with start_client("hold_with_child", server, delivery) as client:
        assert client.stdout and client.stdout.readline() == "holding\n", finish(client)
        assert value(con, "SELECT count(*) FROM gsql_leases") == 3
        client.kill()
        wait_until(lambda: leased_bytes(con) == 0)
        assert finish(client)[1] == "alive to the end\n"


@pytest.mark.parametrize(("ending", "status"), [("kill", -9), ("terminate", 0)])
def test_arrays_outlive_the_server(flags: tuple[str, str], delivery: str, ending: str, status: int) -> None:
    with Server(*flags) as server, server.connect() as con, select(con, delivery, SERIES) as frame:
        array = array_of(frame["i"])
        getattr(server.process, ending)()
        assert server.process.wait(PATIENCE_SECONDS) == status
        if (delivery, ending) != ("handle", "terminate"):  # That frees under the handle, which is undefined.
            assert array.tolist() == list(range(1000))
        del array


@pytest.mark.usefixtures("gpu")
def test_a_client_that_cannot_see_the_gpu_is_told_why(server: Server) -> None:
    status, _, errors = finish(start_client("without_the_gpu", server, "descriptor", CUDA_VISIBLE_DEVICES=""))
    assert (status, errors) == (0, ""), errors


def test_without_the_socket_results_take_other_ways(flags: tuple[str, str], gpu: None) -> None:
    with Server(*flags) as server:
        with server.connect() as con:
            os.remove(value(con, "SELECT socket_path FROM gsql_server"))  # As seen from another host.
        with server.connect() as con:
            df = con.select_ipc(f"{SERIES} OFFSET :skip", {"skip": 5}, first_n=3)
            assert (df["i"].tolist(), leased_bytes(con)) == ([5, 6, 7], 0)
            assert con.select_ipc(SERIES, first_n=0).shape == (0, 1)
            with con.select_ipc_gpu(SERIES) as by_handle:
                assert by_handle.head(2)["i"].tolist() == [0, 1]
            with pytest.raises(gsql.NotSupportedError, match="on another host"):
                con.select_ipc_host(SERIES)
