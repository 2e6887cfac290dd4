import datetime as dt

import pandas as pd
import pytest
import sqlalchemy as sa
from sqlalchemy import orm


@pytest.fixture(params=["psycopg", "psycopg2"])
def engine(url, request):
    engine = sa.create_engine(sa.make_url(url).set(drivername="postgresql+" + request.param))
    yield engine
    engine.dispose()


def test_reflection(engine):
    with engine.begin() as conn:
        conn.exec_driver_sql("CREATE VIEW tall AS SELECT name FROM people WHERE height > 1.7")
    inspector = sa.inspect(engine)
    assert inspector.get_schema_names() == ["information_schema", "public"]
    assert (inspector.get_table_names(), inspector.get_view_names()) == (["people"], ["tall"])
    assert "height > 1.7" in inspector.get_view_definition("tall")
    columns = [
        (c["name"], c["type"].compile(engine.dialect), c["nullable"], c["default"], c["comment"])
        for c in inspector.get_columns("people")
    ]
    assert columns == [
        ("id", "INTEGER", False, None, None),
        ("name", "VARCHAR(20)", False, None, None),
        ("height", "NUMERIC(5, 2)", True, "1.70", "In metres"),
        ("born", "DATE", True, None, None),
        ("seen", "TIMESTAMP WITH TIME ZONE", True, None, None),
        ("active", "BOOLEAN", True, None, None),
    ]
    table = sa.Table("people", sa.MetaData(), autoload_with=engine)
    assert (table.comment, table.primary_key.name, table.primary_key.columns.keys()) == (
        "Who is who",
        "people_pkey",
        ["id"],
    )
    unique = inspector.get_unique_constraints("people")
    assert [(u["name"], u["column_names"]) for u in unique] == [("people_name_key", ["name"])]
    assert inspector.get_foreign_keys("people") == []


def test_orm(engine):
    class Base(orm.DeclarativeBase):
        pass

    class Visit(Base):
        __tablename__ = "visits"
        id: orm.Mapped[int] = orm.mapped_column(primary_key=True)
        place: orm.Mapped[str] = orm.mapped_column(index=True)
        day: orm.Mapped[dt.date]

    Base.metadata.create_all(engine)
    with orm.Session(engine) as session, session.begin():
        visits = [Visit(place=place, day=dt.date(2020 + i, 1, 1)) for i, place in enumerate("aab")]
        session.add_all(visits)
        session.flush()
        assert [visit.id for visit in visits] == [1, 2, 3]
        visits[0].place = "b"
        recent = sa.select(Visit).where(sa.extract("year", Visit.day) != 2021).cte()
        assert session.execute(sa.select(recent.c.place, sa.func.count()).group_by("place")).all() == [
            ("b", 2)
        ]
    indexes = sa.inspect(engine).get_indexes("visits")
    assert [(i["name"], i["column_names"], i["unique"]) for i in indexes] == [
        ("ix_visits_place", ["place"], False)
    ]
    Base.metadata.drop_all(engine)
    assert not sa.inspect(engine).has_table("visits")


@pytest.mark.parametrize("method", [None, "multi"])
def test_pandas_round_trip(engine, method):
    count = 1000
    frame = pd.DataFrame(
        {
            "name": [f"n{i}" if i % 7 else None for i in range(count)],
            "Size": [i / 3 if i % 5 else None for i in range(count)],
            "at": pd.date_range("2024-01-01", periods=count, freq="h", tz="UTC"),
            "local": pd.date_range("2024-01-01", periods=count, freq="min"),
            "even": [i % 2 == 0 for i in range(count)],
        }
    )
    frame.head().to_sql("frame", engine)
    frame.to_sql("frame", engine, if_exists="replace", method=method)
    stored = pd.read_sql_table("frame", engine, index_col="index").sort_index().rename_axis(None)
    pd.testing.assert_frame_equal(stored, frame)


def test_pandas_reads_a_long_query(engine):
    query = (
        "SELECT name, height::float8 AS height FROM people WHERE id < %(id)s AND name <> 'nobody' ORDER BY id"
    )
    got = pd.read_sql(query, engine, params={"id": 3})
    pd.testing.assert_frame_equal(got, pd.DataFrame({"name": ["Ada", "Björn"], "height": [1.65, None]}))
