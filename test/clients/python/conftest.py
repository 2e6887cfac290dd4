"""Each test gets the database that DATABASE_URL names, with one table of people in it."""

import os

import psycopg
import pytest

PEOPLE = """
CREATE TABLE people (
    id integer PRIMARY KEY,
    name varchar(20) NOT NULL UNIQUE,
    height numeric(5,2) DEFAULT 1.70,
    born date,
    seen timestamptz,
    active boolean
);
INSERT INTO people VALUES
    (1, 'Ada', 1.65, '1815-12-10', '2024-03-01 12:00:00+00', true),
    (2, 'Björn', NULL, NULL, NULL, NULL),
    (3, 'Chen', 1.80, '1990-01-31', '1969-12-31 23:59:59.5+00', false);
COMMENT ON TABLE people IS 'Who is who';
COMMENT ON COLUMN people.height IS 'In metres';
"""

RELATIONS = """
SELECT CASE table_type WHEN 'VIEW' THEN 'VIEW' ELSE 'TABLE' END, table_name
FROM information_schema.tables WHERE table_schema = 'public'
"""


@pytest.fixture
def url():
    address = os.environ["DATABASE_URL"]
    with psycopg.connect(address, autocommit=True) as owner:
        owner.execute(PEOPLE)
        yield address
        for kind, name in owner.execute(RELATIONS).fetchall():
            owner.execute(f'DROP {kind} IF EXISTS "{name}" CASCADE')
