"""Memory stays while something uses it, and goes back as soon as nothing does."""

import ctypes
import gc
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pytest

import gsql
from gsql._capsules import _capsule_pointer
from harness import Server, array_of, has_real_gpu, leased_bytes, select, value, wait_until

QUERY = "SELECT i FROM numbers ORDER BY i"
SHIFTED = "SELECT i + :k AS i FROM numbers ORDER BY 1"
NUMBERS = list(range(1000))


def test_a_thousand_results_keeping_every_tenth(con: gsql.Connection, delivery: str) -> None:
    kept = {}
    for k in range(1000):
        frame = select(con, delivery, "SELECT i + :k::int AS i FROM numbers WHERE i < 8", {"k": k})
        if k % 10 == 0:
            kept[k] = array_of(frame["i"])
    frame.close()
    assert value(con, "SELECT count(*) FROM gsql_leases") == 100
    for k, array in kept.items():
        assert sorted(array.tolist()) == list(range(k, k + 8))


def test_an_array_outlives_its_frame_and_connection(
    server: Server, con: gsql.Connection, delivery: str
) -> None:
    with server.connect() as own:
        frame = select(own, delivery, QUERY)
        column = frame["i"]
        array = array_of(column)
        frame.close()
        own.deallocate_ipc_gpu(frame)
    uses: list[Any] = [
        frame.head,
        frame.to_arrow,
        frame.to_pandas,
        frame.__arrow_c_device_array__,
        column.__dlpack__,
    ]
    uses += [lambda: frame["i"], lambda: own.execute("SELECT 1")]
    for use in uses:
        with pytest.raises(gsql.InterfaceError, match="is closed"):
            use()
    select(con, delivery, SHIFTED, {"k": 7}).close()  # It would reuse memory that had been freed.
    assert leased_bytes(con) > 0
    assert array.tolist() == NUMBERS
    del array
    wait_until(lambda: leased_bytes(con) == 0)


def test_the_array_interface_keeps_the_memory(con: gsql.Connection, gpu_delivery: str) -> None:
    with select(con, gpu_delivery, QUERY) as frame:
        column = frame["i"]
        interface = column.__cuda_array_interface__
    assert interface | {"data": None} == {
        "version": 3,
        "shape": (1000,),
        "strides": None,
        "typestr": "<i4",
        "stream": None,
        "data": None,
    }
    with pytest.raises(gsql.InterfaceError, match="is closed"):
        _ = column.__cuda_array_interface__
    assert leased_bytes(con) > 0
    del column
    wait_until(lambda: leased_bytes(con) == 0)


def test_memory_is_back_when_close_returns(con: gsql.Connection, delivery: str) -> None:
    held = "SELECT gpu_memory_bytes FROM gsql_server"
    select(con, delivery, QUERY).close()
    idle = value(con, held)
    for _ in range(50):
        frame = select(con, delivery, QUERY)
        assert array_of(frame["i"]).shape == (1000,)
        assert leased_bytes(con) > 0
        frame.close()
        assert leased_bytes(con) == 0
        assert value(con, held) <= idle  # The server may also give up buffers that have been idle.


def test_memory_is_back_when_the_block_raises(con: gsql.Connection, delivery: str) -> None:
    with (
        pytest.raises(ValueError) as caught,
        select(con, delivery, "SELECT nullif(i, 1) FROM numbers") as frame,
    ):
        array_of(frame[0])
    assert leased_bytes(con) == 0, "the traceback holds the lease"
    caught.match("1 NULLs")


def test_close_is_not_delayed_by_an_aborted_transaction(
    server: Server, con: gsql.Connection, delivery: str
) -> None:
    con.execute("BEGIN")
    with select(con, delivery, QUERY), pytest.raises(gsql.DataError):
        con.execute("SELECT 1 / 0")
    with server.connect() as other:
        assert leased_bytes(other) == 0


def test_four_threads_share_and_close_one_frame(con: gsql.Connection, delivery: str) -> None:
    frame, together = select(con, delivery, QUERY), threading.Barrier(4, timeout=20)

    def use(_: int) -> Any:
        array = array_of(frame["i"])
        together.wait()
        frame.close()
        frame.close()
        together.wait()
        return array.tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(use, range(4))) == [NUMBERS] * 4
    wait_until(lambda: leased_bytes(con) == 0)


def test_64_threads_export_at_once(server: Server, con: gsql.Connection, delivery: str) -> None:
    together = threading.Barrier(64, timeout=20)

    def work(k: int) -> None:
        with server.connect() as own:
            together.wait()
            for connection in (own, con):
                assert value(connection, "SELECT sum(i) FROM numbers") == sum(NUMBERS)
                with select(connection, delivery, SHIFTED, {"k": k}) as frame:
                    assert frame.to_arrow()["i"].to_pylist() == list(range(k, k + 1000))

    select(con, delivery, SHIFTED, {"k": 0}).close()
    with ThreadPoolExecutor(64) as pool:
        list(pool.map(work, range(64)))
    assert leased_bytes(con) == 0


def test_the_collector_releases_in_the_middle_of_a_statement(con: gsql.Connection, delivery: str) -> None:
    cycle: list[object] = [array_of(select(con, delivery, QUERY)["i"])]
    cycle.append(cycle)
    with con._session.sql.lock:  # psycopg holds it while a statement runs.
        del cycle
        gc.collect()
    wait_until(lambda: leased_bytes(con) == 0)


def test_capsules_are_dropped_while_an_exception_is_in_flight(con: gsql.Connection, delivery: str) -> None:
    def capsules() -> list[object]:
        with select(con, delivery, QUERY) as frame:
            return [frame["i"].__dlpack__(), frame.__arrow_c_device_array__(), array_of(frame["i"])]

    with pytest.raises(ZeroDivisionError):
        _ = capsules(), 1 / len("")
    wait_until(lambda: leased_bytes(con) == 0)


def test_a_deleter_runs_on_a_thread_that_python_never_saw(con: gsql.Connection, delivery: str) -> None:
    with select(con, delivery, QUERY) as frame:
        capsule = frame["i"].__dlpack__()
    tensor, used = _capsule_pointer(capsule, b"dltensor"), b"used_dltensor"
    ctypes.pythonapi.PyCapsule_SetName(ctypes.py_object(capsule), used)
    del capsule
    assert leased_bytes(con) > 0

    libc, thread, deleter_offset = ctypes.CDLL(None), ctypes.c_ulong(), 56
    deleter = ctypes.c_void_p.from_address(tensor + deleter_offset)
    assert libc.pthread_create(ctypes.byref(thread), None, deleter, ctypes.c_void_p(tensor)) == 0
    assert libc.pthread_join(thread, None) == 0
    wait_until(lambda: leased_bytes(con) == 0)


def test_a_lease_does_not_expire_under_a_frame(con: gsql.Connection, delivery: str) -> None:
    con.execute("SET gsql.lease_ttl = '1s'")
    with select(con, delivery, QUERY) as frame:
        past_its_term = value(con, "SELECT now() + interval '1.3 seconds'")
        wait_until(lambda: value(con, "SELECT now()") > past_its_term)
        assert con.execute("SELECT lease_id, expired FROM gsql_leases").fetchall() == [
            (frame.lease_id, False)
        ]
        select(con, delivery, QUERY).close()  # An expired lease would bar this.
        assert array_of(frame["i"]).tolist() == NUMBERS


def test_a_result_is_a_snapshot(con: gsql.Connection, delivery: str) -> None:
    con.execute("CREATE TABLE doomed AS SELECT i FROM numbers")
    with select(con, delivery, "SELECT i FROM doomed ORDER BY i") as frame:
        con.execute("INSERT INTO doomed VALUES (-1); DROP TABLE doomed")
        assert array_of(frame["i"]).tolist() == NUMBERS


def test_three_times_the_card_closing_as_we_go(con: gsql.Connection, gpu_delivery: str) -> None:
    card = ctypes.c_size_t()
    select(con, gpu_delivery, QUERY).close()
    assert ctypes.CDLL("libcuda.so.1").cuDeviceTotalMem_v2(ctypes.byref(card), 0) == 0
    rows, columns = (1 << 22, 64) if has_real_gpu() else (1 << 17, 16)
    con.execute(f"CREATE TABLE wide AS SELECT i::bigint AS i FROM generate_series(1, {rows}) AS g(i)")
    for _ in range(3 * card.value // (rows * columns * 8) + 1):
        with select(con, gpu_delivery, f"SELECT {', '.join(['i'] * columns)} FROM wide") as frame:
            assert 1 <= array_of(frame[-1])[-1:].tolist()[0] <= rows
    assert leased_bytes(con) == 0


def test_deallocate_ipc_frees_nothing_in_use(con: gsql.Connection) -> None:
    df = con.select_ipc("SELECT i, i::text AS s FROM numbers ORDER BY i", release_memory=True)
    series = df["i"]
    con.deallocate_ipc(df)
    assert leased_bytes(con) > 0
    assert series.tolist() == NUMBERS
    del series
    assert leased_bytes(con) == 0
    assert df["s"].tolist() == list(map(str, NUMBERS))
