"""How each type reaches Arrow, pandas and arrays."""

import math
import pickle
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

import numpy
import pyarrow
import pytest

import gsql
from gsql import _capsules
from harness import array_of, leased_bytes, select

# For each SQL type, its Arrow type and three values as text and as pyarrow returns them.
SAMPLES: dict[str, tuple[Any, dict[str, Any]]] = {
    "bool": (pyarrow.bool_(), {"t": True, "f": False, "yes": True}),
    "smallint": (pyarrow.int16(), {"-32768": -32768, "0": 0, "32767": 32767}),
    "integer": (pyarrow.int32(), {"-2147483648": -(2**31), "7": 7, "2147483647": 2**31 - 1}),
    "bigint": (pyarrow.int64(), {"-1": -1, "3": 3, "9223372036854775807": 2**63 - 1}),
    "real": (pyarrow.float32(), {"1.5": 1.5, "-0.25": -0.25, "Infinity": math.inf}),
    "float8": (pyarrow.float64(), {"0.1": 0.1, "1e300": 1e300, "-Infinity": -math.inf}),
    "numeric(9,2)": (pyarrow.decimal128(9, 2), {text: Decimal(text) for text in ("-0.01", "0", "1234.5")}),
    "numeric(38,4)": (pyarrow.decimal128(38, 4), {text: Decimal(text) for text in ("-1e30", "1", "9" * 34)}),
    "text": (pyarrow.string(), {text: text for text in ("", "naïve 日本語😀", "long " * 100)}),
    "varchar(5)": (pyarrow.string(), {text: text for text in ("a ", "", "ééééé")}),
    "char(2)": (pyarrow.string(), {text: text for text in ("ab", "éa", "zz")}),
    "bytea": (pyarrow.binary(), {"": b"", "\\x00ff": b"\0\xff", "abc": b"abc"}),
    "date": (pyarrow.date32(), {str(day): day for day in (date.min, date(1969, 12, 31), date(2024, 2, 29))}),
    "timestamp": (
        pyarrow.timestamp("us"),
        {str(at): at for at in (datetime.min, datetime(1970, 1, 1), datetime(2024, 2, 29, 1, 2, 3, 4))},
    ),
    "timestamptz": (
        pyarrow.timestamp("us", "UTC"),
        {f"{year}-01-01 02:00+02": datetime(year, 1, 1, tzinfo=UTC) for year in (1901, 1970, 2100)},
    ),
    "interval": (
        pyarrow.month_day_nano_interval(),
        {"1 year 2 days": (12, 2, 0), "-00:00:00.000001": (0, 0, -1000), "-1 mon 1 sec": (-1, 0, 10**9)},
    ),
}


@pytest.fixture
def samples(con: gsql.Connection) -> pyarrow.Table:
    """Create the table samples. Each column has one NULL, in another row than its neighbours have."""
    declared, literals, arrays = ["id int"], [list("0123")], {"id": pyarrow.array(range(4), "int32")}
    for i, (sql_type, (arrow_type, values)) in enumerate(SAMPLES.items()):
        cells = [(f"'{text}'", value) for text, value in values.items()]
        cells.insert(i % 4, ("NULL", None))
        declared.append(f'"{sql_type}" {sql_type}')
        literals.append([literal for literal, _ in cells])
        arrays[sql_type] = pyarrow.array([value for _, value in cells], arrow_type)
    rows = ", ".join(f"({', '.join(row)})" for row in zip(*literals, strict=True))
    con.execute(f"CREATE TABLE samples ({', '.join(declared)}); INSERT INTO samples VALUES {rows}")
    return pyarrow.table(arrays)


def assert_same(got: pyarrow.Table, want: pyarrow.Table) -> None:
    got.validate(full=True)
    assert got.schema == want.schema
    for name in want.column_names:
        assert got[name].equals(want[name]), f"{name}: {got[name]} is not {want[name]}"


def move_children(array: _capsules._ArrowArray, distance: int) -> None:
    for i in range(array.n_children):
        child = _capsules._ArrowArray.from_address(array.children[i])
        for j in filter(child.buffers.__getitem__, range(child.n_buffers)):
            child.buffers[j] += distance
        move_children(child, distance)


def through_the_device_interface(frame: gsql.Frame) -> pyarrow.Table:
    """Import the frame as a consumer would. For a GPU's, point the buffers at a copy on the host."""
    schema, capsule = frame.__arrow_c_device_array__()
    address = _capsules._capsule_pointer(capsule, b"arrow_device_array")
    exported, result = _capsules._ArrowDeviceArrayStart.from_address(address), frame._result
    copy = result.device.read(result.memory(), 0, result.memory().size)
    if exported.device_type != 1:
        assert (exported.device_type, exported.device_id) == (2, 0)
        exported.device_type, exported.device_id = 1, -1
        move_children(exported.array, copy.address - result.memory().address)
    batch = pyarrow.RecordBatch._import_from_c_device_capsule(schema, capsule)
    batch.validate(full=True)
    return pickle.loads(pickle.dumps(pyarrow.table(batch)))


@pytest.mark.parametrize("engine", ["cpu", "auto"])
def test_every_type(con: gsql.Connection, delivery: str, samples: pyarrow.Table, engine: str) -> None:
    con.execute(f"SET gsql.engine = {engine}")
    with select(con, delivery, "SELECT * FROM samples ORDER BY id") as frame:
        assert (frame.shape, frame.columns) == (samples.shape, samples.column_names)
        assert [frame[name].null_count for name in frame] == [0] + [1] * len(SAMPLES)
        assert_same(frame.to_arrow(), samples)
        assert_same(through_the_device_interface(frame), samples)
        assert_same(pyarrow.table(frame.to_pandas()), samples)
        assert_same(pyarrow.table(frame.head(3)), samples[:3])
        assert "DateOffset" in frame.head().to_string()
        assert_same(pickle.loads(pickle.dumps(frame)).to_arrow(), samples)


def test_no_rows(con: gsql.Connection, delivery: str, samples: pyarrow.Table) -> None:
    frame = select(con, delivery, "SELECT * FROM samples WHERE id % 10 = :id", {"id": 9})
    assert not con.execute("SELECT * FROM gsql_leases").fetchall()
    assert_same(frame.to_arrow(), samples[:0])
    assert_same(through_the_device_interface(frame), samples[:0])
    assert_same(pickle.loads(pickle.dumps(frame)).to_arrow(), samples[:0])
    assert frame.head().shape == (0, samples.num_columns)
    assert array_of(frame["id"]).shape == array_of(frame["bool"]).shape == (0,)


def test_lists_of_every_type(con: gsql.Connection, delivery: str) -> None:
    declared, literals, arrays = [], [], {}
    for sql_type, (arrow_type, values) in SAMPLES.items():
        (a, b, c), (x, y, z) = [f"'{text}'" for text in values], values.values()
        declared.append(f'"{sql_type}" {sql_type}[]')
        cells = [f"ARRAY[{a}, NULL]", "NULL", "'{}'", f"ARRAY[{b}, {c}]"]
        literals.append([f"{cell}::{sql_type}[]" for cell in cells])
        arrays[sql_type] = pyarrow.array([[x, None], None, [], [y, z]], pyarrow.list_(arrow_type))
    rows = ", ".join(f"({i}, {', '.join(row)})" for i, row in enumerate(zip(*literals, strict=True)))
    con.execute(f"CREATE TABLE lists (id int, {', '.join(declared)}); INSERT INTO lists VALUES {rows}")
    lists = pyarrow.table({"id": pyarrow.array(range(4), "int32")} | arrays)
    query = "SELECT * FROM lists WHERE id >= :start AND id < :stop ORDER BY id"
    for start, stop in (0, 4), (1, 3), (3, 4), (2, 2):  # All, no elements, no NULLs, no rows.
        want = lists[start:stop]
        with select(con, delivery, query, {"start": start, "stop": stop}) as frame:
            assert_same(frame.to_arrow(), want)
            assert_same(through_the_device_interface(frame), want)
            assert_same(pickle.loads(pickle.dumps(frame)).to_arrow(), want)
            assert_same(pyarrow.table(frame.to_pandas().drop(columns="interval")), want.drop("interval"))
            assert_same(pyarrow.table(frame.head(1)[["text"]]), want.select(["text"])[:1])
            assert ("DateOffset" in frame.head().to_string()) == (stop == 4)
    assert con.select_ipc(query, {"start": 3, "stop": 4})["bool"].tolist() == [[False, True]]
    assert_same(con.select_arrow(query, {"start": 0, "stop": 4}), lists)


def test_a_list_is_no_plain_array(con: gsql.Connection, delivery: str) -> None:
    with select(con, delivery, "SELECT ARRAY[i, i] AS pair FROM numbers") as frame:
        for member in "__dlpack__", "__array__" if delivery == "host" else "__cuda_array_interface__":
            with pytest.raises(TypeError, match=r"'pair' is list<item: int32>.*to_arrow.*unnest"):
                getattr(frame["pair"], member)()


def test_only_nulls(con: gsql.Connection, delivery: str) -> None:
    query = f"SELECT {', '.join(f'NULL::{sql_type}' for sql_type in SAMPLES)} FROM numbers"
    with select(con, delivery, query) as frame:
        table = frame.to_arrow()
        table.validate(full=True)
        assert [column.null_count for column in table.columns] == [1000] * len(SAMPLES)
        assert array_of(frame[2].fill_null(-7)).tolist() == [-7] * 1000


def test_many_rows(con: gsql.Connection, delivery: str) -> None:
    """Enough that offsets and validity bits are written by many blocks."""
    con.execute("""
        CREATE TABLE generated AS
        SELECT i AS id, CASE WHEN i % 7 <> 0 THEN i * 3 END AS n, i % 3 = 0 AS flag,
               CASE WHEN i % 11 <> 0 THEN 'é' || i::text END AS s
        FROM generate_series(1, 100001) AS g(i)""")
    con.execute(f"SET gsql.engine = {'cpu' if delivery == 'host' else 'gpu'}")
    ids = range(100001, 42, -1)
    want: dict[str, list[Any]] = {
        "id": list(ids),
        "n": [i * 3 if i % 7 else None for i in ids],
        "flag": [i % 3 == 0 for i in ids],
        "s": [f"é{i}" if i % 11 else None for i in ids],
    }
    with select(
        con, delivery, "SELECT * FROM generated WHERE id > :id ORDER BY id DESC", {"id": 42}
    ) as frame:
        assert frame.to_arrow().to_pydict() == want
        assert array_of(frame["flag"]).tolist() == want["flag"]
        assert array_of(frame["n"].fill_null(-2)).tolist() == [n or -2 for n in want["n"]]
    with select(
        con, delivery, "SELECT flag, sum(id) FROM generated GROUP BY 1 ORDER BY 1", first_n=1
    ) as frame:
        assert frame.to_arrow().to_pylist() == [
            {"flag": False, "sum": sum(i for i in range(100002) if i % 3)}
        ]


def test_arrays_of_each_type(con: gsql.Connection, delivery: str, samples: pyarrow.Table) -> None:
    arrays: dict[str, tuple[str, Any]] = {
        "bool": ("bool", True),
        "smallint": ("int16", -2),
        "integer": ("int32", 2**30 + 5),
        "bigint": ("int64", -(2**62) - 5),
        "real": ("float32", 0.5),
        "float8": ("float64", -1),
        "date": ("int32", date(2000, 1, 1)),
        "timestamp": ("int64", datetime(2000, 1, 1)),
        "timestamptz": ("int64", datetime(2000, 1, 1, tzinfo=UTC)),
    }
    with select(con, delivery, "SELECT * FROM samples ORDER BY id") as frame:
        for name, (dtype, fill) in arrays.items():
            with pytest.raises(ValueError, match=r"has 1 NULLs.*fill_null"):
                frame[name].__dlpack__()
            array = array_of(frame[name].fill_null(fill))
            assert (array.dtype, array.tolist()) == (
                dtype,
                samples[name].fill_null(fill).cast(dtype).to_pylist(),
            )
        days = samples["date"].cast("int32").fill_null(-1)
        assert array_of(frame["date"].fill_null(-1)).tolist() == days.to_pylist()
        for name in SAMPLES.keys() - arrays.keys():
            with pytest.raises(TypeError, match="::float8" if name.startswith("numeric") else "to_arrow"):
                frame[name].__dlpack__()
        for unfit in (None, 0.5, 2**15, "many"):
            with pytest.raises(ValueError):
                frame["smallint"].fill_null(unfit)
    assert leased_bytes(con) == 0, "a filled array is a copy, and holds no lease"


def test_dlpack_arguments(con: gsql.Connection) -> None:
    with con.select_ipc_host("SELECT i, i > 0 AS flag FROM numbers ORDER BY i") as frame:
        shared, copied = numpy.asarray(frame["i"]), numpy.from_dlpack(frame["i"], copy=True)
        assert numpy.shares_memory(shared, numpy.from_dlpack(frame["i"], copy=False))
        assert not numpy.shares_memory(shared, copied) and (shared == copied).all()
        shared[0] = 5  # The mapping is private, so this does not fault.
        assert frame.head(1)["i"].tolist() == [5]
        with pytest.raises(BufferError, match="needs a copy"):
            frame["flag"].__dlpack__(copy=False)
        with pytest.raises(BufferError, match="is on device"):
            frame["i"].__dlpack__(dl_device=(2, 0))
        assert not hasattr(frame["i"], "__cuda_array_interface__")


def test_a_column_moved_out_of_the_arrow_array_keeps_the_memory(con: gsql.Connection) -> None:
    with con.select_ipc_host("SELECT i, i::text AS s FROM numbers ORDER BY 1") as frame:
        column = pyarrow.record_batch(frame)[1]
    assert leased_bytes(con) > 0
    assert column[999].as_py() == "999"
    del column
    assert leased_bytes(con) == 0


def test_names_that_repeat(con: gsql.Connection) -> None:
    with con.select_ipc_host("SELECT 1 AS a, 2 AS a") as frame:
        assert frame.to_pandas().to_numpy().tolist() == [[1, 2]]
        assert array_of(frame[1]).tolist() == [2]
        with pytest.raises(KeyError, match="2 of the columns"):
            frame["a"]


def test_every_type_loads(con: gsql.Connection, samples: pyarrow.Table) -> None:
    con.load_table("copied", samples)
    con.load_table("samples", con.select_ipc("SELECT * FROM copied"))
    assert_same(con.select_arrow("SELECT * FROM copied ORDER BY id"), samples)
    assert_same(con.select_arrow("SELECT * FROM samples ORDER BY id"), samples.take([0, 0, 1, 1, 2, 2, 3, 3]))
