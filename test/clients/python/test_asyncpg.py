import asyncio
import datetime as dt
from decimal import Decimal

import asyncpg
import pytest


@pytest.fixture
def run(url):
    """Runs a coroutine function on a connection of its own."""

    async def connected(scenario):
        conn = await asyncpg.connect(url)
        try:
            return await scenario(conn)
        finally:
            await conn.close()

    return lambda scenario: asyncio.run(connected(scenario))


def test_parameter_types_are_inferred(run):
    async def scenario(conn):
        statement = await conn.prepare(
            "SELECT name, height, seen FROM people WHERE born < $1 AND active = $2"
        )
        assert [t.name for t in statement.get_parameters()] == ["date", "bool"]
        return tuple(await statement.fetchrow(dt.date(1900, 1, 1), True))

    assert run(scenario) == ("Ada", Decimal("1.65"), dt.datetime(2024, 3, 1, 12, tzinfo=dt.timezone.utc))


def test_an_array_type_is_looked_up_in_the_catalog(run):
    query = "SELECT array_agg(id ORDER BY id) FROM people WHERE id = ANY($1::int[])"
    assert run(lambda conn: conn.fetchval(query, [3, 1, 9])) == [1, 3]


def test_cursor(run):
    async def scenario(conn):
        async with conn.transaction():
            cursor = await conn.cursor("SELECT n FROM generate_series(1, $1::int) n ORDER BY n", 100)
            assert await cursor.forward(90) == 90
            names = [
                row["name"] async for row in conn.cursor("SELECT name FROM people ORDER BY id", prefetch=2)
            ]
            return names, [n for (n,) in await cursor.fetch(2)]

    assert run(scenario) == (["Ada", "Björn", "Chen"], [91, 92])


def test_bulk_loading(run):
    async def scenario(conn):
        await conn.copy_records_to_table("people", records=[(4, "Dev"), (5, "Eve")], columns=["id", "name"])
        with pytest.raises(asyncpg.UniqueViolationError):
            await conn.executemany("INSERT INTO people (id, name) VALUES ($1, $2)", [(6, "Fay"), (1, "x")])
        return await conn.fetchval("SELECT sum(height) FROM people WHERE id > 3")

    assert run(scenario) == Decimal("3.40")


def test_a_timeout_cancels_the_query(run):
    async def scenario(conn):
        with pytest.raises(asyncio.TimeoutError):
            await conn.execute("SELECT pg_sleep(3600)", timeout=0.2)
        return await conn.fetchval("SELECT 1")

    assert run(scenario) == 1


def test_a_pool_resets_its_connections(url):
    async def scenario():
        async with asyncpg.create_pool(url, min_size=1, max_size=1) as pool:
            await pool.execute("SET application_name = changed")
            return await pool.fetchval("SHOW application_name")

    assert asyncio.run(scenario()) == ""
