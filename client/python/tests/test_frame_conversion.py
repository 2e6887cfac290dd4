"""Conversions of a whole frame: to one NumPy array, and with duplicate column names."""

import numpy
import pandas
import psycopg
import pytest

import gsql
from harness import leased_bytes, select


@pytest.mark.parametrize(
    ("query", "expected_dtype", "expected_rows"),
    [
        ("SELECT i AS a, i * 2 AS a FROM numbers WHERE i < 3 ORDER BY i", "int32", [[0, 0], [1, 2], [2, 4]]),
        ("SELECT true, 2::smallint, 9223372036854775807", "int64", [[1, 2, 2**63 - 1]]),
        ("SELECT 16777217, 0.5::real", "float64", [[16777217, 0.5]]),
        ("SELECT 3::smallint, 0.5::real", "float32", [[3, 0.5]]),
        ("SELECT true, false", "bool", [[True, False]]),
        ("SELECT i, i FROM numbers WHERE i < 0", "int32", []),
    ],
)
def test_asarray_returns_the_values(
    con: gsql.Connection, query: str, expected_dtype: str, expected_rows: list[list[object]]
) -> None:
    with con.select_ipc_host(query) as frame:
        array = numpy.asarray(frame)
        assert pandas.DataFrame(frame).to_numpy().tolist() == expected_rows
    assert (array.shape, array.dtype.name, array.tolist()) == (frame.shape, expected_dtype, expected_rows)
    assert leased_bytes(con) == 0


@pytest.mark.parametrize(
    ("select_list", "expected_error", "expected_message"),
    [
        ("9007199254740993 AS id, 0.5::float8", TypeError, "'id' is int64.*float64"),
        ("1, 'x' AS word", TypeError, "'word' is string"),
        ("1, 1.5 AS price", TypeError, "'price' is decimal.*::float8"),
        ("1, NULL::int AS gap", ValueError, "'gap' has 1 NULLs"),
    ],
)
def test_asarray_refuses_lossy_conversion(
    con: gsql.Connection, select_list: str, expected_error: type[Exception], expected_message: str
) -> None:
    frame = con.select_ipc_host(f"SELECT {select_list}")
    with frame, pytest.raises(expected_error, match=expected_message):
        numpy.asarray(frame)
    assert leased_bytes(con) == 0


def test_asarray_honours_dtype_and_copy(con: gsql.Connection) -> None:
    with con.select_ipc_host("SELECT 3::bigint, 0.5::float8") as frame:
        assert numpy.asarray(frame, dtype="float32").tolist() == [[3, 0.5]]
        with pytest.raises(ValueError, match="copy=False"):
            frame.__array__("float32", copy=False)
    with pytest.raises(psycopg.InterfaceError, match="closed"):
        numpy.asarray(frame)


def test_asarray_refuses_gpu_frame(con: gsql.Connection, gpu_delivery: str) -> None:
    with select(con, gpu_delivery, "SELECT 1") as frame, pytest.raises(TypeError, match="on the GPU"):
        numpy.asarray(frame)


def test_duplicate_names_lose_no_column(con: gsql.Connection, delivery: str) -> None:
    with select(con, delivery, "SELECT 1 AS a, 2 AS a, 3 AS b") as frame:
        assert frame.to_pandas().to_numpy().tolist() == frame.head().to_numpy().tolist() == [[1, 2, 3]]
        assert [column.to_pylist() for column in frame.to_arrow().columns] == [[1], [2], [3]]
        with pytest.raises(KeyError, match="2 of the columns"):
            frame["a"]
        with pytest.raises(ValueError, match=r"duplicate column names \['a'\]"):
            frame.to_cudf()
