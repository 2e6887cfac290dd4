"""Statements, parameters and the catalog."""

from datetime import date
from decimal import Decimal

import numpy
import pandas
import pytest

import gsql
from gsql._parameters import bind
from harness import Server, select, value


@pytest.mark.parametrize(
    "untouched",
    [
        "x::int",
        "':a'",
        "'it''s :a'",
        r"E'\' :a'",
        '":a"',
        "$$ :a $$",
        "$t$ $$ :a $t$",
        "-- :a\n",
        "/* /* :a */ :a */",
        r"date'\'",
        "a$b$",
        "100 % 7",
    ],
)
def test_only_placeholders_are_replaced(untouched: str) -> None:
    text, values = bind(f"{untouched},:b,:a::int,:b,{untouched}", {"a": 1, "b": 2, "unused": 3})
    assert (text, values) == (f"{untouched}, $1, $2::int, $1,{untouched}", [2, 1])


def test_a_missing_parameter_is_named(con: gsql.Connection) -> None:
    with pytest.raises(gsql.ProgrammingError, match=":b"):
        con.execute("SELECT :a, :b", {"a": 1})


def test_the_server_binds_parameters(con: gsql.Connection, delivery: str) -> None:
    query = r"""SELECT :s::text AS s, '\ 100% ''' AS t, :d > date '2024-01-01' AS d, :n AS n, :none::int AS z
                FROM numbers WHERE i = :i"""
    text = "'); DROP TABLE numbers; --"
    parameters = {"s": text, "d": "2024-02-29", "n": Decimal("1.50"), "none": None, "i": numpy.int64(7)}
    want = {"s": text, "t": "\\ 100% '", "d": True, "n": Decimal("1.50"), "z": None}
    assert con.execute(query, parameters).fetchall() == [tuple(want.values())]
    with select(con, delivery, query, parameters) as frame:
        assert frame.to_arrow().to_pylist() == [want]


@pytest.mark.parametrize("missing", [pandas.NaT, pandas.NA, numpy.datetime64("NaT", "ns")])
def test_a_missing_value_is_null(con: gsql.Connection, missing: object) -> None:
    assert value(con, "SELECT :at::timestamp", {"at": missing}) is None


def test_an_array_is_a_sequence_of_parameters(con: gsql.Connection) -> None:
    assert value(con, "SELECT $1::int", numpy.array([0])) == 0
    assert value(con, "SELECT $1::int - $2::int", numpy.array([5, 2])) == 3


def test_a_cursor(server: Server) -> None:
    with server.connect().cursor() as cursor:  # It keeps its connection open.
        cursor.execute("CREATE TABLE days (n int, day date)")
        cursor.executemany(
            "INSERT INTO days VALUES (:n, :day)", [{"n": n, "day": date(2024, 1, n)} for n in (1, 2, 3)]
        )
        cursor.execute("SELECT * FROM days WHERE n > $1 ORDER BY n", [1])
        assert (cursor.rowcount, [column[0] for column in cursor.description or ()]) == (2, ["n", "day"])
        assert (cursor.fetchone(), list(cursor)) == ((2, date(2024, 1, 2)), [(3, date(2024, 1, 3))])


def test_an_export_sees_its_transaction_which_close_rolls_back(
    server: Server, con: gsql.Connection, delivery: str
) -> None:
    with server.connect() as own:
        own.execute("BEGIN; INSERT INTO numbers VALUES (-1)")
        frame = select(own, delivery, "SELECT min(i) FROM numbers")
    assert frame.to_arrow().to_pydict() == {"min": [-1]}
    assert value(con, "SELECT min(i) FROM numbers") == 0


def test_the_catalog(con: gsql.Connection) -> None:
    con.execute('CREATE TABLE "Prices" (id int NOT NULL, price numeric(9,2), code varchar(5))')
    assert con.get_tables() == ["Prices", "numbers"]
    assert con.get_table_details("Prices") == [
        ("id", "integer", False, 0, 0),
        ("price", "numeric(9,2)", True, 9, 2),
        ("code", "character varying(5)", True, 5, 0),
    ]
    with pytest.raises(gsql.ProgrammingError, match="does not exist"):
        con.get_table_details("prices")


def test_a_server_without_a_gpu_says_so(con: gsql.Connection) -> None:
    with pytest.raises(gsql.NotSupportedError, match="no GPU: use select_ipc"):
        con.select_ipc_gpu("SELECT 1")


@pytest.mark.usefixtures("gpu")
def test_device_id_must_be_the_server_s_gpu(con: gsql.Connection) -> None:
    con.select_ipc_gpu("SELECT 1", None, 0).close()
    with pytest.raises(ValueError, match="is device 0 here"):
        con.select_ipc_gpu("SELECT 1", device_id=1)
