"""gsql.dask on a real LocalCluster. planner/shard's tests cover which queries are split, and how."""

import datetime
import importlib.util
import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from decimal import Decimal
from pathlib import Path

import pandas
import pyarrow
import pyarrow.parquet
import pytest

import gsql
from harness import REPOSITORY, Server, array_of, leased_bytes, require, value, wait_until

require(importlib.util.find_spec("distributed"), "Dask: pip install './client/python[dask]'")

import dask  # noqa: E402
import dask.dataframe  # noqa: E402
import distributed  # noqa: E402

from gsql.dask import Context, ShardError, _server, _source  # noqa: E402

ROWS = 1000
TOTALS = "SELECT count(*) AS n, sum(v)::bigint AS total FROM t"
RIGHT_TOTALS = [[ROWS, sum(range(ROWS))]]


@pytest.fixture(scope="module", params=["threads", "processes"])
def client(request):
    processes = request.param == "processes"
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=2,
            processes=processes,
            host="127.0.0.1",
            protocol="tcp",
            dashboard_address="127.0.0.1:0",
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


on_threads = pytest.mark.parametrize("client", ["threads"], indirect=True)
on_processes = pytest.mark.parametrize("client", ["processes"], indirect=True)


@contextmanager
def started(count, *flags):
    with ExitStack() as stop:
        yield [stop.enter_context(Server(*flags or ("--device", "none"))) for _ in range(count)]


@pytest.fixture(scope="module")
def shards():
    with started(3) as servers:
        yield servers


def context_of(servers):
    return Context([server.uri for server in servers])


@pytest.fixture
def context(client, shards):
    return context_of(shards)


def numbers():
    frame = pandas.DataFrame({"k": [i % 100 for i in range(ROWS)], "v": range(ROWS)})
    return dask.dataframe.from_pandas(frame, npartitions=3)


def rows(frame):
    return frame.compute().to_numpy().tolist()


def ask_each(servers, question):
    with ExitStack() as stack:
        return [question(stack.enter_context(server.connect())) for server in servers]


def leftovers(servers):
    return [
        name for names in ask_each(servers, gsql.Connection.get_tables) for name in names if "_load_" in name
    ]


@pytest.fixture(scope="module")
def tpch(tmp_path_factory):
    """A folder of tables and queries, which GSQL_TPCH may name, and a single server's answers."""
    if not (folder := os.environ.get("GSQL_TPCH")):
        require(shutil.which("go"), "Go, to generate TPC-H")
        folder = tmp_path_factory.mktemp("tpch")
        generate = ["go", "run", ".", "--generate-only", "--sf", "0.01", "--dir", folder]
        subprocess.run(generate, cwd=REPOSITORY / "bench", check=True)
    [folder] = Path(folder).glob("tpch-sf*")
    with started(1) as [single], single.connect() as con:
        for file in folder.glob("*.parquet"):
            con.load_table(file.stem, pyarrow.parquet.read_table(file))
        return folder, {file: con.select_ipc(file.read_text()) for file in sorted(folder.glob("q*.sql"))}


def test_tpch(context, tpch):
    folder, answers = tpch
    for file in folder.glob("*.parquet"):
        context.create_table(
            file.stem, file, {"lineitem": "l_orderkey", "orders": "o_orderkey"}.get(file.stem)
        )
    refused = []
    for file, answer in answers.items():
        try:
            frame = context.sql(file.read_text())
        except gsql.NotSupportedError as error:
            assert "cannot split" in str(error)
            refused.append(file.stem)
        else:
            pandas.testing.assert_frame_equal(frame.compute(), answer, check_exact=True, obj=file.stem)
    assert (len(answers), refused) == (22, ["q13"])


def test_rows_stay_on_their_shards(context, shards):
    context.create_table("t", numbers(), shard_by="k")
    assert min(ask_each(shards, lambda con: value(con, "SELECT count(*) FROM t"))) > ROWS / 4
    frame = context.sql("SELECT k, count(*) AS n FROM t WHERE v < :v GROUP BY k", {"v": 300})
    assert frame.npartitions == 3
    assert sorted(rows(frame)) == [[k, 3] for k in range(100)]
    assert frame.n.sum().compute() == 300
    assert rows(context_of(shards).sql(TOTALS)) == RIGHT_TOTALS
    wait_until(lambda: not any(ask_each(shards, leased_bytes)))


@on_threads
def test_types_and_nulls(context):
    day, names = datetime.date(2024, 2, 29), ["a", None, "", "é", "a", None]
    frame = pandas.DataFrame({"name": names, "price": [None] * 3 + [Decimal("1.25")] * 3, "day": day})
    with dask.config.set({"dataframe.convert-string": False}):
        context.create_table("Odd name", dask.dataframe.from_pandas(frame, npartitions=2), shard_by="name")
    context.create_table("names", pyarrow.table({"name": pyarrow.array(names).dictionary_encode()}), "name")
    context.create_table(
        "views", pyarrow.table({"name": pyarrow.array(names, pyarrow.string_view())}), "name"
    )
    assert rows(context.sql("SELECT count(*) FROM views JOIN names USING (name)")) == [[6]]
    context.create_table("days", frame, shard_by="day")
    context.create_table("empty", pyarrow.table({"k": pyarrow.array([], pyarrow.int16())}), shard_by="k")
    query = """SELECT count(*), sum(price), max(day), (SELECT count(*) FROM empty) AS e,
            max(day) - min(day)::timestamp AS d
        FROM "Odd name" o JOIN names n ON o.name IS NOT DISTINCT FROM n.name"""
    [[*plain, span]] = rows(context.sql(query))
    assert plain == [10, Decimal("6.25"), day, 0]
    assert isinstance(span, pandas.DateOffset)
    assert rows(context.sql("SELECT count(*) FROM days GROUP BY day")) == [[6]]
    context.drop_table("days")
    assert context.tables()["Odd name"] == "name" and "days" not in context.tables()


@on_threads
def test_categories_that_dask_does_not_know(context):
    context.create_table("t", numbers().astype({"v": "category"}), shard_by="v")
    assert rows(context.sql(TOTALS)) == RIGHT_TOTALS


@on_threads
def test_files_whose_columns_differ(context, tmp_path):
    pandas.DataFrame({"k": [1], "kind": pandas.Categorical(["x"])}).to_parquet(tmp_path / "a.parquet")
    pandas.DataFrame({"k": [2.5], "kind": ["y"], "more": [7]}).to_parquet(tmp_path / "b.parquet")
    context.create_table("t", tmp_path, shard_by="kind")
    query = "SELECT k, kind, coalesce(more, -1) FROM t ORDER BY k"
    assert rows(context.sql(query)) == [[1.0, "x", -1], [2.5, "y", 7]]


def test_a_key_has_one_shard_whatever_its_type():
    for values, types, expected in [
        ([0, 1, 2, 3, 100, None], ["int8", "uint16", "int64"], [0, 4, 1, 5, 5, 0]),
        (["a", "b", None], ["string", "large_string"], [4, 6, 0]),
    ]:
        for name in types:
            keys = pyarrow.chunked_array([values], pyarrow.type_for_alias(name))
            assert _source.shard_numbers(keys, 7).tolist() == expected


@on_threads
def test_a_result_with_arrays(context):
    context.create_table("t", numbers(), shard_by="k")
    assert context.sql("SELECT ARRAY[k, NULL] AS a FROM t WHERE v = 107").compute()["a"].tolist() == [
        [7, None]
    ]
    query = "SELECT ARRAY[v % 2], array_agg(v ORDER BY v) FROM t WHERE v < 4 GROUP BY 1 ORDER BY 1"
    assert pyarrow.table(context.sql(query).compute()).select([0, 1]).to_pydict() == {
        "array": [[0], [1]],
        "array_agg": [[0, 2], [1, 3]],
    }


@on_threads
def test_refusals(context, shards, tmp_path):
    context.create_table("t", numbers(), shard_by="k")
    with pytest.raises(gsql.NotSupportedError, match="a join needs rows from other shards"):
        context.sql("SELECT count(*) FROM t a JOIN t b USING (v)")
    ask_each(shards, lambda con: con.execute("CREATE TABLE local (i int)"))
    with pytest.raises(gsql.NotSupportedError, match="neither sharded nor replicated"):
        context.sql("SELECT * FROM local")
    with pytest.raises(gsql.DataError, match="division by zero"):
        context.sql("SELECT sum(1 / v) FROM t").compute()
    with pytest.raises(ValueError, match="shard_by must name"):
        context.create_table("t", numbers(), shard_by="missing")
    with pytest.raises(TypeError, match="'x' is double"):
        context.create_table("t", pandas.DataFrame({"x": [0.5]}), shard_by="x")
    with pytest.raises(FileNotFoundError, match="no Parquet file"):
        context.create_table("t", tmp_path)
    with pytest.raises(ValueError, match="longer than 63 bytes"):
        context.create_table("é" * 32, numbers())
    with pytest.raises(ValueError, match="the same one"):
        context_of([shards[0], shards[0]]).create_table("t", numbers(), shard_by="k")
    for wrong in (shards[:2], shards[::-1], [shards[0], shards[1], shards[1]]):
        with pytest.raises(ShardError, match="in the same order"):
            context_of(wrong).sql(TOTALS).compute()
    assert rows(context.sql(TOTALS)) == RIGHT_TOTALS


def test_a_shard_that_is_down_is_named(client, shards):
    with started(1) as [doomed]:
        context = context_of([*shards[:2], doomed])
        context.create_table("t", numbers(), shard_by="k")
        frames = [context.sql(TOTALS), context.sql("SELECT * FROM t")]
    for attempt in (*(frame.compute for frame in frames), lambda: context.create_table("t", numbers())):
        with pytest.raises(ShardError, match=rf"shard 2 \(127.0.0.1:{doomed.port}\) is unavailable"):
            attempt()
    assert not leftovers(shards)


@on_threads
def test_loading_again_after_a_failure(context, shards):
    def damaged(partition):
        if partition.v.max() == ROWS - 1:
            raise OSError("a bad disk")
        return partition

    context.create_table("t", numbers(), shard_by="k")
    earlier = context.sql(TOTALS)
    with pytest.raises(OSError, match="a bad disk"):
        context.create_table("t", numbers().map_partitions(damaged, meta=numbers()), shard_by="k")
    assert rows(earlier) == RIGHT_TOTALS

    # The view stops the last shard from replacing its table, after the others have.
    ask_each(shards[2:], lambda con: con.execute("CREATE VIEW obstacle AS SELECT * FROM t"))
    with pytest.raises(gsql.Error, match="depend"):
        context.create_table("t", numbers(), shard_by="v")
    with pytest.raises(ShardError, match="shard 2 .* does not hold the load of 't'"):
        context.sql(TOTALS).compute()
    ask_each(shards[2:], lambda con: con.execute("DROP VIEW obstacle"))

    context.create_table("t", numbers(), shard_by="v")
    assert rows(context.sql(TOTALS)) == RIGHT_TOTALS
    assert not leftovers(shards)


def die_once(marker):
    """Make the first worker that has finished with shard 1 exit, before it can say so."""
    connect = _server.Server.connect

    @contextmanager
    def fatal(server):
        with connect(server) as con:
            yield con
        if server.shard == 1:
            with suppress(FileExistsError):
                marker.mkdir()
                os._exit(1)

    _server.Server.connect = fatal


@on_processes
def test_killed_workers_lose_and_repeat_no_row(client, context, tmp_path):
    client.run(die_once, tmp_path / "loading")
    context.create_table("t", numbers(), shard_by="k")
    client.wait_for_workers(2)
    client.run(die_once, tmp_path / "querying")
    assert rows(context.sql(TOTALS)) == RIGHT_TOTALS
    assert sorted(path.name for path in tmp_path.iterdir()) == ["loading", "querying"]
    client.wait_for_workers(2)


def set_reach(reaches):
    gsql._descriptor.can_reach = lambda _: reaches


@on_processes
def test_the_worker_beside_a_server_takes_its_part(client, context, shards):
    context.create_table("t", numbers(), shard_by="k")
    (far, _), (near, near_pid) = client.run(os.getpid).items()
    server = _server.Server(shards[0].uri, 0, 3)

    def route():
        task = client.submit(server.run_beside, lambda con: os.getpid(), workers=[far], pure=False)
        return task.result()

    try:
        client.run(set_reach, False, workers=[far])
        assert route() == near_pid
        client.run(set_reach, False, workers=[near])
        assert route() != near_pid
        assert rows(context.sql(TOTALS)) == RIGHT_TOTALS  # over the connection
    finally:
        client.run(set_reach, True)


def summarize(frame):
    on_gpu = hasattr(frame["v"], "__cuda_array_interface__")
    return pandas.DataFrame({"on_gpu": [on_gpu], "total": [int(array_of(frame["v"]).sum())]})


@pytest.fixture(scope="module")
def gpu_shards():
    with started(2, "--device", "0", "--gpu-memory", "1GB") as servers:
        yield servers


def test_mapping_over_frames_on_a_shared_gpu(client, gpu_shards):
    context = context_of(gpu_shards)
    context.create_table("t", numbers(), shard_by="k")
    query = "SELECT v FROM t WHERE v > (SELECT avg(v) FROM t)"
    parts = context.map_gpu(summarize, query, meta={"on_gpu": bool, "total": int}).compute()
    assert parts.on_gpu.tolist() == [True, True]
    assert parts.total.min() > 0 and parts.total.sum() == sum(range(ROWS // 2, ROWS))
    wait_until(lambda: not any(ask_each(gpu_shards, leased_bytes)))
