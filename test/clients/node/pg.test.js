import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { env } from "node:process";
import { after, before, test } from "node:test";

import pg from "pg";
import Cursor from "pg-cursor";

const client = new pg.Client(env.DATABASE_URL);

before(async () => {
  await client.connect();
  await client.query(`
    CREATE TABLE notes (id int PRIMARY KEY, body text, tags text[], data bytea, at timestamptz, extra json);
    INSERT INTO notes (id) SELECT generate_series(1, 5)`);
});
after(() => client.end());

test("values come back", async () => {
  const note = {
    id: 6,
    body: "it's é",
    tags: ['a "b"', null, "c,d"],
    data: Buffer.from([0, 255]),
    at: new Date("2024-02-29T01:02:03.456Z"),
    extra: { list: [1, 2] },
  };
  const result = await client.query("INSERT INTO notes VALUES ($1, $2, $3, $4, $5, $6) RETURNING *", Object.values(note));
  assert.deepEqual([result.command, result.rowCount, result.rows], ["INSERT", 1, [note]]);
});

test("a named statement survives a bad value", async () => {
  const query = { name: "count", text: "SELECT count(*) FROM notes WHERE id = ANY($1)" };
  await assert.rejects(client.query({ ...query, values: [["x"]] }), { code: "22P02" });
  assert.deepEqual((await client.query({ ...query, values: [[1, 3, 99]] })).rows, [{ count: "2" }]);
});

test("a column knows its table", async () => {
  const { fields } = await client.query("SELECT n.body, id + 1 FROM (SELECT * FROM notes) n");
  const { rows } = await client.query("SELECT 'notes'::regclass::oid AS oid");
  assert.deepEqual(fields.map((field) => [field.tableID, field.columnID]), [[rows[0].oid, 2], [0, 0]]);
});

test("a cursor needs no transaction", async () => {
  const cursor = client.query(new Cursor("SELECT id FROM notes WHERE id <= $1 ORDER BY id", [5]));
  assert.deepEqual(await cursor.read(2), [{ id: 1 }, { id: 2 }]);
  assert.deepEqual(await cursor.read(1), [{ id: 3 }]);
  await cursor.close();
  assert.deepEqual((await client.query("SELECT 1 AS one")).rows, [{ one: 1 }]);
});
