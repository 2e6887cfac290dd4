import datetime as dt

import adbc_driver_postgresql.dbapi as adbc
import pyarrow as pa
import pytest


@pytest.fixture
def conn(url):
    with adbc.connect(url) as connection:
        yield connection


def test_arrow_round_trip(conn):
    table = pa.table(
        {
            "id": pa.array([1, 2], pa.int64()),
            "small": pa.array([None, -3], pa.int16()),
            "ratio": [0.1, None],
            "word": ["é", ""],
            "data": [b"\x00", None],
            "flag": [True, None],
            "day": [dt.date(1969, 1, 1), None],
            "moment": pa.array([dt.datetime(2024, 2, 29, 1, 2, 3, 4), None], pa.timestamp("us")),
        }
    )
    with conn.cursor() as cursor:
        cursor.adbc_ingest("arrived", table, mode="create")
        conn.commit()
        cursor.execute("SELECT * FROM arrived ORDER BY id")
        assert cursor.fetch_arrow_table() == table


def test_metadata(conn):
    assert conn.adbc_current_db_schema == "public"
    schema = conn.adbc_get_table_schema("people")
    assert (schema.names[:2], schema.types[:2]) == (["id", "name"], [pa.int32(), pa.string()])

    objects = conn.adbc_get_objects(db_schema_filter="public", table_name_filter="people").read_all()
    schemas = [schema for database in objects.to_pylist() for schema in database["catalog_db_schemas"]]
    (people,) = [table for schema in schemas for table in schema["db_schema_tables"]]
    assert {c["column_name"]: c["remarks"] for c in people["table_columns"]}["height"] == "In metres"
    constraints = {c["constraint_type"]: c["constraint_column_names"] for c in people["table_constraints"]}
    assert constraints == {"PRIMARY KEY": ["id"], "UNIQUE": ["name"]}
