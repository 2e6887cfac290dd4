import datetime as dt
import io
from contextlib import closing
from decimal import Decimal

import psycopg2
import psycopg2.errors
import psycopg2.extras
import pytest


@pytest.fixture
def conn(url):
    with closing(psycopg2.connect(url)) as connection:
        yield connection


def test_literals_come_back(conn):
    moment = dt.datetime(2024, 2, 29, 1, 2, 3, tzinfo=dt.timezone.utc)
    values = (
        -1,
        Decimal("1.50"),
        "it's \\",
        moment,
        dt.timedelta(days=-1, seconds=5),
        [1, 2],
        ["a", None],
        None,
    )
    cursor = conn.cursor()
    cursor.execute("SELECT %s, %s, %s, %s, %s, %s, %s, %s", values)
    assert cursor.fetchone() == values


def test_read_only_session(conn):
    conn.set_session(isolation_level="REPEATABLE READ", readonly=True)
    with pytest.raises(psycopg2.errors.ReadOnlySqlTransaction):
        conn.cursor().execute("DELETE FROM people")


def test_named_cursor(conn):
    with conn.cursor("names") as cursor:
        cursor.itersize = 2
        cursor.execute("SELECT name FROM people WHERE id IN %s ORDER BY id", [(1, 2, 3)])
        assert [name for (name,) in cursor] == ["Ada", "Björn", "Chen"]


def test_bulk_loading(conn):
    cursor, out = conn.cursor(), io.StringIO()
    cursor.copy_from(io.StringIO("4|Dev|?\n"), "people", sep="|", null="?", columns=("id", "name", "born"))
    psycopg2.extras.execute_values(
        cursor, "INSERT INTO people (id, name) VALUES %s", [(5, "Eve"), (6, "Fay")]
    )
    cursor.copy_expert(
        "COPY (SELECT id, born FROM people WHERE id > 2 ORDER BY id) TO STDOUT CSV HEADER", out
    )
    assert out.getvalue() == "id,born\n3,1990-01-31\n4,\n5,\n6,\n"
