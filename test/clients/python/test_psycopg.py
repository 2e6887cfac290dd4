import datetime as dt
import uuid
from decimal import Decimal

import psycopg
import pytest
from psycopg import errors
from psycopg.types import TypeInfo
from psycopg.types.json import Json

VALUES = [
    True,
    7,
    2**40,
    1.5,
    Decimal("-12.340"),
    "naïve ' \\ text",
    b"\x00\xff",
    dt.date(2024, 2, 29),
    dt.time(23, 59, 1, 5),
    dt.datetime(2024, 2, 29, 1, 2, 3, 4),
    dt.datetime(2024, 2, 29, 1, 2, 3, tzinfo=dt.timezone.utc),
    dt.timedelta(days=3, seconds=5),
    uuid.UUID(int=2**100),
    [1, None, 3],
]


@pytest.fixture
def conn(url):
    with psycopg.connect(url) as connection:
        yield connection


@pytest.mark.parametrize("placeholder", ["%t", "%b"])
@pytest.mark.parametrize("binary", [False, True])
def test_values_come_back(conn, placeholder, binary):
    query = "SELECT " + ", ".join([placeholder] * len(VALUES))
    assert list(conn.execute(query, VALUES, binary=binary).fetchone()) == VALUES


def test_parameters_take_their_types_from_the_query(conn):
    query = "SELECT name FROM people WHERE id = ANY(%s) AND born > %s ORDER BY id LIMIT %s"
    for _ in range(7):  # The later runs use a named statement.
        assert conn.execute(query, ([1, 3], "1900-01-01", 5)).fetchall() == [("Chen",)]
    assert conn.execute("SELECT %s", [Json({"a": [1]})]).fetchone() == ({"a": [1]},)


def test_description(conn):
    _, name, height = conn.execute("SELECT id, name, height FROM people").description
    assert (name.name, name.display_size, height.precision, height.scale) == ("name", 20, 5, 2)


def test_type_info(conn):
    info = TypeInfo.fetch(conn, "timestamptz")
    assert (info.oid, info.array_oid, info.regtype) == (1184, 1185, "timestamp with time zone")
    assert TypeInfo.fetch(conn, "hstore") is None


def test_an_error_undoes_the_pipeline_since_its_last_sync(conn):
    conn.autocommit = True
    with pytest.raises(errors.UniqueViolation), conn.pipeline() as pipeline:
        conn.execute("INSERT INTO people (id, name) VALUES (%s, %s)", (4, "kept"))
        pipeline.sync()
        conn.cursor().executemany("INSERT INTO people (id, name) VALUES (%s, %s)", [(5, "lost"), (1, "x")])
    assert conn.execute("SELECT name FROM people WHERE id > 3").fetchall() == [("kept",)]


@pytest.mark.parametrize("options", ["", "(FORMAT binary)"])
def test_copy(conn, options):
    rows, types = [(4, "tab\there", None), (5, "é\n", Decimal("2.50"))], ["int4", "varchar", "numeric"]
    with conn.cursor().copy(f"COPY people (id, name, height) FROM STDIN {options}") as copy:
        copy.set_types(types)
        for row in rows:
            copy.write_row(row)
    query = "SELECT id, name, height FROM people WHERE id > 3 ORDER BY id"
    with conn.cursor().copy(f"COPY ({query}) TO STDOUT {options}") as copy:
        copy.set_types(types)
        assert list(copy.rows()) == rows


def test_a_copy_that_the_client_gives_up_stores_nothing(conn):
    with pytest.raises(KeyError), conn.cursor().copy("COPY people (id, name) FROM STDIN") as copy:
        copy.write_row((4, "Dev"))
        raise KeyError
    conn.rollback()
    assert conn.execute("SELECT count(*) FROM people").fetchone() == (3,)


@pytest.mark.parametrize("binary", [False, True])
def test_server_cursor(conn, binary):
    with conn.cursor("numbers", scrollable=True, withhold=True, binary=binary) as cursor:
        cursor.execute("SELECT n FROM generate_series(1, %s::int) n ORDER BY n", [5000])
        assert cursor.fetchmany(2) == [(1,), (2,)]
        conn.commit()
        cursor.scroll(4000)
        assert cursor.fetchone() == (4003,)
        cursor.scroll(1, "absolute")
        assert sum(n for (n,) in cursor) == 5000 * 5001 // 2 - 1


def test_nested_transactions(conn):
    with conn.transaction():
        conn.execute("CREATE TABLE made (x int)")
        with pytest.raises(errors.NotNullViolation), conn.transaction():
            conn.execute("INSERT INTO made VALUES (1)")
            conn.execute("INSERT INTO people (id) VALUES (9)")
        assert conn.execute("SELECT count(*) FROM made").fetchone() == (0,)
        raise psycopg.Rollback
    assert conn.execute("SELECT to_regclass('made')").fetchone() == (None,)


def test_time_zone(conn):
    conn.execute("SET TIME ZONE 'Asia/Kolkata'")
    (seen,) = conn.execute("SELECT seen FROM people WHERE id = 1").fetchone()
    assert (seen.isoformat(), conn.info.timezone.key) == ("2024-03-01T17:30:00+05:30", "Asia/Kolkata")
