"""What a lease shows, who may touch it, and how much a role may hold."""

import pytest

import gsql
from harness import Server, array_of, leased_bytes, select, value

SERIES = "SELECT i FROM generate_series(1, :rows::int) AS g(i)"


def test_a_mapping_holds_its_result_and_zeros(con: gsql.Connection, delivery: str) -> None:
    select(con, delivery, "SELECT -1 FROM generate_series(1, 500000)").close()  # It leaves dirty memory.
    query = "SELECT i, nullif(i, 3)::text, i > 1 FROM numbers WHERE i < 5"
    with select(con, delivery, query) as frame:
        result = frame._result
        size = value(con, "SELECT size_bytes FROM gsql_leases")
        mapping = bytearray(result.device.read(result.memory(), 0, size))
    assert delivery == "host" or size % (2 << 20) == 0
    for column in result.layout.columns:
        for offset, length in column.buffers:
            assert offset % 256 == 0 and length <= 6 * 4, column
            mapping[offset : offset + length] = bytes(length)
    assert mapping.count(0) == size


def test_an_administrator_ends_a_lease(server: Server, con: gsql.Connection, delivery: str) -> None:
    with select(con, delivery, SERIES, {"rows": 3}) as frame, server.connect() as administrator:
        assert value(administrator, "SELECT gsql_lease_close(:id)", {"id": frame.lease_id})
        assert leased_bytes(administrator) == 0
        if delivery != "handle":  # CUDA leaves reading through a freed handle undefined.
            assert array_of(frame["i"]).tolist() == [1, 2, 3]


def test_a_frame_made_after_set_role_is_released(server: Server, con: gsql.Connection, delivery: str) -> None:
    con.execute("CREATE ROLE team; CREATE ROLE ada LOGIN IN ROLE team")
    with server.connect("ada") as member:
        member.execute("SET ROLE team")
        select(member, delivery, SERIES, {"rows": 1}).close()
        assert leased_bytes(con) == 0
    con.execute("DROP ROLE ada, team")


def test_a_frame_is_released_after_idle_sessions_were_ended(con: gsql.Connection, gpu: None) -> None:
    with select(con, "handle", SERIES, {"rows": 1}):
        con.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid <> pg_backend_pid()")
    assert leased_bytes(con) == 0


def test_a_gpu_without_descriptors_delivers_by_handle(
    con: gsql.Connection, gpu: None, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(con._session, "_by_descriptor", lambda *_: con.execute("LISTEN unsupported"))
    with con.select_ipc_gpu(SERIES, {"rows": 3}):
        assert value(con, "SELECT delivery FROM gsql_leases") == "handle"
    with pytest.raises(gsql.NotSupportedError):
        select(con, "descriptor", SERIES, {"rows": 3})
    with pytest.raises(gsql.NotSupportedError), con.transaction():
        con.select_ipc_gpu(SERIES, {"rows": 3})


def test_a_refusal_names_the_quota(flags: tuple[str, str], delivery: str) -> None:
    with Server(*flags, "--lease-count", "2", "--lease-memory", "8MB") as server, server.connect() as con:
        with pytest.raises(gsql.OperationalError, match="lease-memory") as caught:
            select(con, delivery, SERIES, {"rows": 2_200_000})
        assert caught.value.sqlstate == "53400"
        with select(con, delivery, SERIES, {"rows": 1}):
            for _ in range(20):  # Each is dropped just in time for the next.
                select(con, delivery, SERIES, {"rows": 1})
            with (
                select(con, delivery, SERIES, {"rows": 1}),
                pytest.raises(gsql.OperationalError, match="lease-count"),
            ):
                select(con, delivery, SERIES, {"rows": 1})


def test_a_result_that_cannot_be_mapped_is_released(
    con: gsql.Connection, delivery: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    def fail(*_: object) -> None:
        raise KeyboardInterrupt

    for method in ("_host.Host.map_descriptor", "_gpu.Gpu.map_descriptor", "_gpu.Gpu.map_handle"):
        monkeypatch.setattr(f"gsql.{method}", fail)
    with pytest.raises(KeyboardInterrupt):
        select(con, delivery, SERIES, {"rows": 1})
    assert value(con, "SELECT count(*) FROM gsql_leases") == 0
