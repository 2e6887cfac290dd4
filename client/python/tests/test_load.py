"""load_table, from the host and from the GPU."""

from datetime import datetime
from decimal import Decimal
from typing import Any

import numpy
import pandas
import pyarrow
import pytest
from numpy.typing import NDArray

import gsql
from gsql import _load
from gsql._memory import Memory
from harness import value


class OnGpu:
    """A view of a NumPy array's copy on the server's GPU."""

    def __init__(self, con: gsql.Connection, array: NDArray[Any], step: int = 1) -> None:
        gpu = con._session.gpu("")
        self._memory = Memory(gpu.allocate(array.nbytes + 1))
        gpu.write(self._memory.address, pyarrow.py_buffer(array.tobytes() + b"\0"))
        view = array[::step].__array_interface__
        address = self._memory.address + view["data"][0] - array.ctypes.data
        self.__cuda_array_interface__ = view | {"data": (address, False)}


def test_pandas(con: gsql.Connection) -> None:
    df = pandas.DataFrame(
        {
            "Mixed Case": [1.5, None],
            "s": ["a", None],
            "kind": pandas.Categorical(["x", "y"]),
            "at": numpy.array(["2024-02-29T01:02:03", "NaT"], "datetime64[ns]"),
        },
        index=pandas.Index([7, 8], name="id"),
    )
    con.load_table("loaded", df, preserve_index=True)
    con.load_table("loaded", df[["kind", "s"]][:1])
    assert con.execute("SELECT * FROM loaded ORDER BY id").fetchall() == [
        (7, 1.5, "a", "x", datetime(2024, 2, 29, 1, 2, 3)),
        (8, None, None, "y", None),
        (None, None, "a", "x", None),
    ]


@pytest.mark.parametrize("views", [False, True])
@pytest.mark.parametrize("coded", [False, True])
def test_parts_do_not_repeat_what_their_rows_share(
    con: gsql.Connection, monkeypatch: pytest.MonkeyPatch, views: bool, coded: bool
) -> None:
    monkeypatch.setattr(_load, "_PART_BYTES", 10_000)
    texts = [f"{i:0100}" for i in range(500)]
    column = pyarrow.array(texts, pyarrow.string_view() if views else pyarrow.string())
    table = pyarrow.table({"s": pyarrow.DictionaryArray.from_arrays(range(500), column) if coded else column})
    assert len(list(_load.arrow_relations(table))) == 8
    con.load_table("loaded", table)
    assert con.select_arrow("SELECT s FROM loaded ORDER BY s")["s"].to_pylist() == texts


def test_a_long_name_is_cut_as_in_sql(con: gsql.Connection) -> None:
    name = "é" * 40
    for row in (1, 2):
        con.load_table("t", {name: [row]})
    assert con.execute(f'SELECT "{name}" FROM t ORDER BY 1').fetchall() == [(1,), (2,)]
    assert con.get_table_details("t")[0].name == name[:31]


def test_create(con: gsql.Connection) -> None:
    nothing = pyarrow.table({"i": pyarrow.array([], "int32")})
    with pytest.raises(gsql.ProgrammingError, match="does not exist"):
        con.load_table("loaded", nothing, create=False)
    con.load_table("loaded", nothing, create=True)
    with pytest.raises(gsql.ProgrammingError, match="already exists"):
        con.load_table("loaded", nothing, create=True)


def test_parts_load_together_or_not_at_all(con: gsql.Connection, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("gsql._load._PART_BYTES", 1000)
    con.execute("CREATE TABLE loaded (i bigint NOT NULL)")
    with pytest.raises(gsql.IntegrityError):
        con.load_table("loaded", {"i": [*range(1000), None]})
    con.load_table("loaded", {"i": numpy.arange(1001)})
    assert con.execute("SELECT count(*), sum(i) FROM loaded").fetchone() == (1001, 500500)


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize(("rows", "step"), [(1003, 1), (1003, 3), (1003, -2), (0, 1)])
def test_gpu_arrays(con: gsql.Connection, rows: int, step: int) -> None:
    numbers = numpy.arange(rows) - 500
    arrays = {name: numbers.astype(name) for name in ("int16", "int32", "int64", "float32", "float64")}
    arrays["bool"] = numbers % 5 < 2
    con.load_table("loaded", {name: OnGpu(con, array, step) for name, array in arrays.items()})
    want = pyarrow.table({name: array[::step].copy() for name, array in arrays.items()}).sort_by("int64")
    assert con.select_arrow("SELECT * FROM loaded ORDER BY int64").equals(want)


def test_a_frame_s_columns_load(con: gsql.Connection, gpu_delivery: Any) -> None:
    with con.select_ipc_gpu("SELECT i, i < 10 AS small FROM numbers", delivery=gpu_delivery) as frame:
        con.load_table("loaded", {name: frame[name] for name in frame})
    assert value(con, "SELECT sum(i) FROM loaded WHERE small") == 45


@pytest.mark.usefixtures("gpu")
def test_unfit_gpu_arrays_are_refused(con: gsql.Connection) -> None:
    fit = OnGpu(con, numpy.arange(4))
    for unfit, problem in [
        (OnGpu(con, numpy.arange(4, dtype="uint8")), "convert it"),
        (OnGpu(con, numpy.zeros((4, 2))), "one dimension"),
        (OnGpu(con, numpy.arange(5)), "differ in length"),
        (numpy.arange(4), "all of the arrays"),
    ]:
        with pytest.raises((TypeError, ValueError), match=problem):
            con.load_table("loaded", {"a": fit, "b": unfit})
    assert "loaded" not in con.get_tables()


@pytest.mark.parametrize(
    ("sql_type", "accepted", "expected", "refused"),
    [
        ("numeric(3,1)", Decimal("0.50"), "0.5", Decimal("0.04")),
        ("numeric(3,1)", 0.5, "0.5", 0.04),
        ("numeric", 1 / 3, "0.3333333333333333", 1e-20),
        ("integer", 3.0, "3", 3.5),
        ("real", 0.1, "0.1", 0.123456789012),
        ("double precision", 2**53, "9.007199254740992e+15", 2**53 + 1),
        ("date", datetime(2024, 1, 31), "2024-01-31", datetime(2024, 1, 31, 12, 30)),
        ("timestamp(0)", datetime(2024, 1, 31, 1), "2024-01-31 01:00:00", datetime(2024, 1, 1, 0, 0, 0, 5)),
    ],
)
def test_append_refuses_lossy_casts(
    con: gsql.Connection, sql_type: str, accepted: object, expected: str, refused: object
) -> None:
    con.execute(f'CREATE TABLE "A.b" (v {sql_type})')
    con.load_table("A.b", {"v": [accepted, None]})
    with pytest.raises(gsql.DataError, match="would lose"):
        con.load_table("A.b", {"v": [accepted, refused]})
    assert con.execute('SELECT v::text FROM "A.b" ORDER BY v').fetchall() == [(expected,), (None,)]


@pytest.mark.usefixtures("gpu")
def test_append_from_gpu_refuses_lossy_casts(con: gsql.Connection) -> None:
    con.execute("CREATE TABLE loaded (v numeric(3,1))")
    con.load_table("loaded", {"v": OnGpu(con, numpy.array([0.5]))})
    with pytest.raises(gsql.DataError, match="would lose digits"):
        con.load_table("loaded", {"v": OnGpu(con, numpy.array([0.04]))})
    assert value(con, "SELECT sum(v) FROM loaded") == Decimal("0.5")


@pytest.mark.parametrize("container", [dict, pandas.DataFrame])
def test_scale_is_not_inferred_from_decimal_objects(con: gsql.Connection, container: Any) -> None:
    declared = pandas.array([Decimal("1.5")], pandas.ArrowDtype(pyarrow.decimal128(5, 2)))
    columns = {"v": [Decimal("1.5")], "tiny": [Decimal("1e-20")], "declared": declared}
    con.load_table("loaded", container(columns))
    types = [column.type for column in con.get_table_details("loaded")]
    assert types == ["numeric", "numeric(38,20)", "numeric(5,2)"]
    assert value(con, "SELECT v::text FROM loaded") == "1.5"
    con.execute("CREATE VIEW dependent AS SELECT v FROM loaded")
    con.load_table("loaded", {"v": [Decimal("1000.0400")]})
    assert value(con, "SELECT min(v)::text FROM dependent") == "1.50"
    con.load_table("loaded", {"v": [0.0625, -0.0625, None]})
    assert value(con, "SELECT min(v)::text FROM dependent") == "-0.0625"
    with pytest.raises(gsql.DataError, match="would lose digits"):
        con.load_table("loaded", {"v": [1e-17]})
    con.execute("DROP VIEW dependent")
    con.execute("INSERT INTO loaded (v) VALUES (0.002)")
    assert value(con, "SELECT sum(v) FROM loaded") == Decimal("1001.542")
