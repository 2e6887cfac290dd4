"""The Parquet, Arrow and CSV files of gsqld in DuckDB, Polars and pyarrow, and theirs in gsqld."""

import datetime
import importlib.util
import json
import math
import re
import struct
import urllib.request
from collections.abc import Callable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.csv
import pyarrow.dataset
import pyarrow.parquet
import pytest

import gsql
from harness import Server, require

require(importlib.util.find_spec("duckdb"), "DuckDB: pip install duckdb")
require(importlib.util.find_spec("polars"), "Polars: pip install polars")

import duckdb  # noqa: E402
import polars  # noqa: E402

# Parquet gets three row groups. Column "sparse" has only NULLs in the first, and "f" a NaN in the second.
CREATE_SAMPLE = """
CREATE TABLE sample AS SELECT i AS id,
    CASE WHEN i % 7 > 0 THEN i - 150000 END AS n,
    CASE WHEN i >= 200000 THEN i::bigint * 100000 END AS sparse,
    CASE WHEN i % 11 > 0 THEN (i / 1000 - 150)::smallint END AS small,
    CASE WHEN i = 140000 THEN 'NaN' WHEN i % 13 > 0 THEN (i / 4)::float8 END AS f,
    CASE WHEN i < 200000 THEN '-0'::real ELSE '0'::real END AS zero,
    CASE WHEN i % 5 > 0 THEN ((i - 150000) / 100.0)::numeric(12, 2) END AS price,
    CASE WHEN i % 3 > 0 THEN i >= 280000 END AS flag,
    CASE WHEN i % 17 > 0 THEN date '1969-01-01' + i / 100 END AS day,
    CASE WHEN i % 19 > 0 THEN timestamp '1969-12-31' + i * interval '1 second' END AS moment,
    CASE WHEN i = 9 THEN '' WHEN i % 1000 = 5 THEN repeat('é', 40) || i
        WHEN i % 23 > 0 THEN 'w' || i END AS word
FROM generate_series(0, 299999) AS g(i)
"""
ROWS_QUERY = "SELECT * FROM sample ORDER BY id"
MEDIA_TYPES = {
    "parquet": "application/vnd.apache.parquet",
    "arrow": "application/vnd.apache.arrow.file",
    "csv": "text/csv",
}
# A column, an operator and its operand.
Filter = tuple[str, str, Any]
OPERANDS: dict[str, list[Any]] = {
    "n": [-149999, 149998],
    "sparse": [20000000000],
    "small": [-150, 149],
    "f": [35000.25, 74999.0],
    "zero": [0.0],
    "price": [Decimal("-1499.99"), Decimal("1499.99")],
    "flag": [True],
    "day": [datetime.date(1969, 1, 1), datetime.date(1977, 3, 19)],
    "moment": [datetime.datetime(1969, 12, 31, 0, 0, 1), datetime.datetime(1970, 1, 3, 11, 19, 59)],
    "word": ["", "w299999", "é" * 40 + "99005"],
}
FILTERS: list[Filter] = [
    *((name, operator, None) for name in OPERANDS for operator in ("IS NULL", "IS NOT NULL")),
    *((name, operator, v) for name in OPERANDS for v in OPERANDS[name] for operator in ("=", "<=", ">=")),
]


@pytest.fixture(scope="module")
def directory(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tmp_path_factory.mktemp("files")


@pytest.fixture(scope="module")
def file_server(directory: Path) -> Iterator[Server]:
    with Server("--device", "none", "--import-dir", str(directory), "--memory", "256MB") as server:
        yield server


@pytest.fixture(scope="module")
def connection(file_server: Server) -> Iterator[gsql.Connection]:
    with file_server.connect() as connection:
        connection.execute(CREATE_SAMPLE)
        yield connection


def format_condition(condition: Filter) -> str:
    name, operator, operand = condition
    return f"{name} {operator}" if operand is None else f"{name} {operator} '{operand}'"


def build_expression(column: Any, condition: Filter) -> Any:
    """Takes a column expression of Polars or pyarrow, which have the same operators."""
    _, operator, operand = condition
    if operand is None:
        return column.is_null() if operator == "IS NULL" else ~column.is_null()
    return {"=": column == operand, "<=": column <= operand, ">=": column >= operand}[operator]


def open_in_duckdb(path: Path, schema: pyarrow.Schema) -> Callable[[Filter], int]:
    database = duckdb.connect()
    if path.suffix == ".parquet":
        relation = database.read_parquet(str(path))
    elif path.suffix == ".csv":
        types = [str(t) for t in database.from_arrow(schema.empty_table()).types]
        columns = dict(zip(schema.names, types, strict=True))
        database.read_csv(str(path), header=True, columns=columns, allow_quoted_nulls=False).create("loaded")
        relation = database.table("loaded")
    else:  # DuckDB reads Arrow files only through an extension.
        database.from_arrow(pyarrow.ipc.open_file(path).read_all()).create("loaded")
        relation = database.table("loaded")
    return lambda condition: len(relation.filter(format_condition(condition)))


def open_in_polars(path: Path, schema: pyarrow.Schema) -> Callable[[Filter], int]:
    if path.suffix == ".csv":
        types = polars.DataFrame(schema.empty_table()).schema
        text = polars.read_csv(path, schema={**types, "flag": polars.String})
        frame = text.with_columns(polars.col("flag") == "t").lazy()
    else:
        frame = polars.scan_parquet(path) if path.suffix == ".parquet" else polars.scan_ipc(path)
    return lambda c: frame.filter(build_expression(polars.col(c[0]), c)).select("id").collect().height


def open_in_pyarrow(path: Path, schema: pyarrow.Schema) -> Callable[[Filter], int]:
    if path.suffix == ".csv":
        options = pyarrow.csv.ConvertOptions(
            column_types=schema,
            true_values=["t"],
            false_values=["f"],
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        )
        dataset = pyarrow.dataset.dataset(pyarrow.csv.read_csv(path, convert_options=options))
    else:
        dataset = pyarrow.dataset.dataset(path, format=path.suffix[1:])
    return lambda c: int(dataset.count_rows(filter=build_expression(pyarrow.dataset.field(c[0]), c)))


def write_sample(connection: gsql.Connection, path: Path) -> Path:
    header = ", HEADER" if path.suffix == ".csv" else ""
    connection.execute(f"COPY ({ROWS_QUERY}) TO '{path.name}' (FORMAT {path.suffix[1:]}{header})")
    return path


def download_sample(server: Server, path: Path) -> Path:
    url = re.findall(r"console: (\S+)", server.log)[0] + "api/query"
    headers = {"Accept": MEDIA_TYPES[path.suffix[1:]], "Content-Type": "application/json"}
    request = urllib.request.Request(url, json.dumps({"sql": ROWS_QUERY}).encode(), headers)
    with urllib.request.urlopen(request) as response:
        path.write_bytes(response.read())
    return path


@pytest.mark.parametrize("file_format", MEDIA_TYPES)
@pytest.mark.parametrize("route", ["copy", "http"])
def test_filters_find_the_same_rows_in_other_readers(
    file_server: Server, connection: gsql.Connection, directory: Path, file_format: str, route: str
) -> None:
    path = directory / f"{route}.{file_format}"
    path = write_sample(connection, path) if route == "copy" else download_sample(file_server, path)
    schema = connection.select_arrow("SELECT * FROM sample LIMIT 0").schema
    counts = ", ".join(f"count(*) FILTER (WHERE {format_condition(c)})" for c in FILTERS)
    expected = dict(
        zip(FILTERS, connection.execute(f"SELECT {counts} FROM sample").fetchall()[0], strict=True)
    )
    for open_file in open_in_duckdb, open_in_polars, open_in_pyarrow:
        count_rows = open_file(path, schema)
        for condition, row_count in expected.items():
            # The NaN is greater than every number, except in pyarrow.
            nan_count = open_file is open_in_pyarrow and condition[:2] == ("f", ">=")
            assert count_rows(condition) == row_count - nan_count, (open_file.__name__, condition)


def test_statistics_describe_each_row_group(connection: gsql.Connection, directory: Path) -> None:
    file = pyarrow.parquet.ParquetFile(write_sample(connection, directory / "statistics.parquet"))
    assert file.num_row_groups == 3
    for group in range(file.num_row_groups):
        for index, column in enumerate(file.read_row_group(group).columns):
            statistics = file.metadata.row_group(group).column(index).statistics
            values = column.drop_null().to_pylist()
            assert statistics.null_count == column.null_count
            assert statistics.has_min_max == (bool(values) and all(v == v for v in values))
            if statistics.has_min_max and column.type == pyarrow.string():
                assert (statistics.min, statistics.max) == (min(values), "é" * 31 + "ê")
            elif statistics.has_min_max:
                assert (statistics.min, statistics.max) == (min(values), max(values))
        zero = file.metadata.row_group(group).column(file.schema.names.index("zero")).statistics
        assert (math.copysign(1, zero.min), math.copysign(1, zero.max)) == (-1, 1)


@pytest.mark.parametrize(
    ("sql_type", "values", "expected"),
    [
        ("oid", ["4294967295", "1"], (1, 4294967295)),
        ("uuid", ["f" * 32, "0" * 32], (b"\x00" * 16, b"\xff" * 16)),
        ("bytea", ["\\x" + "01" + "ff" * 70, "\\x00"], (b"\x00", b"\x02")),
        ("bytea", ["\\x" + "ff" * 70], None),
        ("time", ["23:00", "01:00"], (datetime.time(1), datetime.time(23))),
        ("interval", ["1 day", "1 mon"], None),
    ],
)
def test_bounds_follow_the_order_of_the_type(
    connection: gsql.Connection, directory: Path, sql_type: str, values: list[str], expected: object
) -> None:
    rows = ", ".join(f"('{value}'::{sql_type})" for value in values)
    connection.execute(f"COPY (VALUES {rows}) TO 'bounds.parquet' (FORMAT parquet)")
    statistics = pyarrow.parquet.read_metadata(directory / "bounds.parquet").row_group(0).column(0).statistics
    assert ((statistics.min, statistics.max) if statistics and statistics.has_min_max else None) == expected


def test_parquet_with_an_interval_opens_in_other_readers(
    connection: gsql.Connection, directory: Path
) -> None:
    columns = """true AS a, 1::int2 AS b, 2 AS c, 3::int8 AS d, 1.5::real AS e, 2.5::float8 AS f,
        1.25::numeric(5, 2) AS g, 1.5 AS h, date '2024-01-02' AS i, timestamp '2024-01-02 03:04' AS j,
        timestamptz '2024-01-02 03:04Z' AS k, time '03:04' AS l, 'ab'::bytea AS m, 4000000000::oid AS n,
        md5('a')::uuid AS o, '{}'::json AS p, '[1]'::jsonb AS q, 'x' AS r, 'y'::char(2) AS s"""
    plain, with_interval = directory / "plain.parquet", directory / "interval.parquet"
    connection.execute(f"COPY (SELECT {columns}) TO '{plain.name}' (FORMAT parquet)")
    connection.execute(
        f"COPY (SELECT {columns}, interval '3 days 2 hours' AS w) TO '{with_interval.name}' (FORMAT parquet)"
    )
    frame, expected = polars.read_parquet(with_interval), polars.read_parquet(plain)
    assert frame.drop("w").schema == expected.schema
    assert frame.drop("w").rows() == expected.rows()
    assert struct.unpack("<3I", frame["w"][0]) == (0, 3, 7_200_000)
    assert pyarrow.parquet.read_table(with_interval).drop_columns("w") == pyarrow.parquet.read_table(plain)
    assert duckdb.sql(f"SELECT w FROM '{with_interval}'").fetchall() == [
        (datetime.timedelta(days=3, hours=2),)
    ]
    rows = connection.execute(f"SELECT w::text FROM read_parquet('{with_interval.name}')").fetchall()
    assert rows == [("3 days 02:00:00",)]


def read_as_text(connection: gsql.Connection, path: Path) -> list[Any]:
    query = f"SELECT c::text FROM read_{path.suffix[1:]}('{path.name}')"
    return [row[0] for row in connection.execute(query).fetchall()]


@pytest.mark.parametrize(
    ("arrow_type", "value", "expected"),
    [
        (pyarrow.duration("s"), 120, "00:02:00"),
        (pyarrow.duration("ms"), -1500, "-00:00:01.5"),
        (pyarrow.duration("us"), 120_000_000, "00:02:00"),
        (pyarrow.duration("ns"), 1999, "00:00:00.000001"),
        (pyarrow.timestamp("ns"), -1, "1969-12-31 23:59:59.999999"),
        (pyarrow.timestamp("s", "Europe/Paris"), 60, "1970-01-01 00:01:00+00"),
        (pyarrow.time32("s"), 61, "00:01:01"),
        (pyarrow.time64("ns"), 86_399_999_999_999, "23:59:59.999999"),
        (pyarrow.date64(), -86_400_000, "1969-12-31"),
        (pyarrow.decimal32(9, 2), Decimal("-1.25"), "-1.25"),
        (pyarrow.decimal64(18, 2), Decimal("-1.25"), "-1.25"),
        (pyarrow.decimal256(30, 2), Decimal("-1.25"), "-1.25"),
        (pyarrow.binary(2), b"ab", "\\x6162"),
    ],
    ids=str,
)
def test_types_from_pyarrow(
    connection: gsql.Connection, directory: Path, arrow_type: pyarrow.DataType, value: object, expected: str
) -> None:
    table = pyarrow.table({"nested": [[1], []], "c": pyarrow.array([None, value], arrow_type)})
    pyarrow.parquet.write_table(table, directory / "types.parquet")
    with pyarrow.ipc.new_file(directory / "types.arrow", table.schema) as writer:
        writer.write(table)
    for name in "types.parquet", "types.arrow":
        assert read_as_text(connection, directory / name) == [None, expected]


def test_types_that_only_the_arrow_schema_declares(connection: gsql.Connection, directory: Path) -> None:
    path = directory / "hints.parquet"
    huge = polars.Series([1], dtype=polars.Int128)  # not an Arrow type, so Arrow Go refuses the schema
    polars.DataFrame({"huge": huge, "c": [datetime.timedelta(minutes=2)]}).write_parquet(path)
    assert read_as_text(connection, path) == ["00:02:00"]
    zoned = pyarrow.table({"c": pyarrow.array([60], pyarrow.timestamp("s", "Asia/Tokyo"))})
    pyarrow.parquet.write_table(zoned, path, use_deprecated_int96_timestamps=True)
    assert read_as_text(connection, path) == ["1970-01-01 00:01:00+00"]


@pytest.mark.parametrize(
    "options",
    [{}, {"use_dictionary": False, "compression": "zstd", "write_page_checksum": True}],
    ids=["dictionary", "plain"],
)
def test_page_larger_than_the_memory_budget(
    connection: gsql.Connection, directory: Path, options: dict[str, Any]
) -> None:
    values = pyarrow.table({"c": [f"{i:08}".ljust(300_000, "x") for i in range(1024)]})
    pyarrow.parquet.write_table(values, directory / "long.parquet", **options)
    query = "SELECT sum(octet_length(c)), sum(left(c, 8)::int) FROM read_parquet('long.parquet')"
    assert connection.execute(query).fetchall() == [(1024 * 300_000, sum(range(1024)))]
