import assert from "node:assert/strict";
import { consoleTests } from "./harness.js";

const test = consoleTests();

const endless = "SELECT sum(n % 7) FROM generate_series(1, 1000000000000) n";

test("a dropped file is previewed, and becomes a table", async (tab) => {
  await tab.page.getByText("No tables yet").waitFor();
  await tab.picture("no-tables");
  const dataTransfer = await tab.page.evaluateHandle(() => {
    const rows = Array.from({ length: 5000 }, (_, i) => `Köln ${i};${i},50;01/02/2024\r\n`);
    const transfer = new DataTransfer();
    transfer.items.add(new File(["\uFEFFOrt;Preis;Tag\r\n", ...rows], "My Sales v1.2.csv"));
    return transfer;
  });
  await tab.editor.dispatchEvent("dragenter", { dataTransfer });
  await tab.picture("drop");
  await tab.editor.dispatchEvent("drop", { dataTransfer });
  const dialog = tab.page.getByRole("dialog");
  assert.match(await dialog.getByRole("alert").textContent(), /date_order/);
  await tab.picture("upload-question");
  await dialog.getByLabel("date_order").selectOption({ label: "dmy" });
  assert.deepEqual((await tab.rows(dialog))[1], ["Köln 1", "1.50", "2024-02-01"]);
  await tab.picture("upload");
  await tab.button("Create table").click();
  await tab.page.locator(".table-entry", { hasText: "my_sales_v1_2" }).getByText("5,000 rows").waitFor();
  assert.deepEqual((await tab.rows())[0], ["Köln 0", "0.50", "2024-02-01"]);
});

test("a file that is not UTF-8 is previewed once its encoding is entered", async (tab) => {
  await tab.page.locator("input[type=file]").setInputFiles({ name: "towns.csv", mimeType: "", buffer: Buffer.from("town\nP\xf8erov\n", "latin1") });
  const dialog = tab.page.getByRole("dialog");
  assert.match(await dialog.getByRole("alert").textContent(), /22021.*line 2.*encoding/);
  await dialog.getByLabel("encoding").fill("windows-1250");
  await dialog.getByLabel("encoding").press("Enter");
  assert.deepEqual(await tab.rows(dialog), [["Přerov"]]);
});

test("a chosen Parquet file can take another name, if its own is taken", async (tab) => {
  await tab.ask("CREATE TABLE taken (n int)");
  const parquet = await tab.page.request.post(`${tab.url}api/query`, { data: { sql: "SELECT 1.25 AS n" }, headers: { Accept: "application/vnd.apache.parquet" } });
  await tab.page.locator("input[type=file]").setInputFiles({ name: "taken.parquet", mimeType: "", buffer: await parquet.body() });
  await tab.button("Create table").click();
  assert.match(await tab.page.getByRole("alert").textContent(), /42P07/);
  await tab.page.getByLabel("Table name").fill("Order");
  await tab.page.getByLabel("Table name").press("Enter");
  await tab.editor.getByText('"Order"').waitFor();
  assert.deepEqual(await tab.rows(), [["1.25"]]);
});

test("the monitor says that there is no GPU, closes a lease and cancels a query", async (tab) => {
  const other = tab.ask(`SELECT lease_id FROM gsql_export_host('SELECT 1'); ${endless}`);
  await tab.button("Monitor").click();
  await tab.page.getByText("No GPU is in use").waitFor();
  await tab.page.getByRole("region", { name: "Running queries" }).getByText("generate_series").waitFor();
  await tab.picture("monitor");
  await tab.button("Close").click();
  await tab.page.getByText("No result is leased.").waitFor();
  await tab.button("Cancel").click();
  assert.equal((await other).error.sqlstate, "57014");
  await tab.page.getByText("No query is running.").waitFor();
});

test("a GPU's readings, resident columns and stages are shown, given made-up answers", async (tab) => {
  const amend = (path, change) => tab.page.route(`**/api/${path}`, async (route) => {
    const json = await (await route.fetch()).json();
    change(json);
    await route.fulfill({ json });
  });
  await tab.ask("CREATE TABLE resident AS SELECT 1 AS n");
  await amend("session", (session) => Object.assign(session, { engine: "GPU, Mock", gpu_unavailable: undefined }));
  await amend("reports/tables", ({ results }) => results[0].rows.forEach((row) => (row[8] = "1048576")));
  let polls = 0;
  await amend("reports/monitor", ({ results: [devices, resident] }) => {
    devices.rows = [["0", "Mock", "t", "1.0", String(2 ** 36), String(2 ** 34), String(20 + ((polls++ * 37) % 80)), "45", null]];
    resident.rows = [["public", "resident", "1", "1048576"]];
  });
  const pipelines = [{ operators: ["Scan resident (n)", "Materialize (n)"], estimated_rows: 1, rows: 1, rows_read: 1, bytes_read: 3e9, time_ms: 2 }];
  const stages = [
    { stage: 1, inputs: [], engine: "gpu", estimated_rows: 1, rows: 1, time_ms: 3, pipelines },
    { stage: 2, inputs: [1], engine: "cpu", reason: "a made-up reason", estimated_rows: 1, rows: 1, time_ms: 1, pipelines },
  ];
  const plan = JSON.stringify({ stages, device: "Mock", compile_ms: 120, transfer_ms: 7 });
  const events = [{ columns: [{ name: "QUERY PLAN", type: "text" }] }, { rows: [[plan]] }, { tag: "EXPLAIN" }, { done: { elapsed_ms: 131, rows_read: 2, rows_read_on_gpu: 1 } }];
  await tab.page.route("**/api/query", (route) => route.fulfill({ body: events.map((event) => `${JSON.stringify(event)}\n`).join("") }));
  await tab.page.reload();

  await tab.page.locator(".table-entry", { hasText: "resident" }).getByTitle("1 MiB on the GPU").first().waitFor();
  await tab.run("TABLE resident", "Done", "Control+e");
  assert.match(await tab.page.locator(".plan").innerText(), /compilation\s120 ms\sTransfers\s7 ms.*1 of 2 stages.*GPU.*1,500 GB\/s.*CPU.*A made-up reason/s);
  await tab.picture("mock-plan");
  await tab.button("Monitor").click();
  assert.match(await tab.page.getByRole("region", { name: "GPU 0" }).innerText(), /16 GiB of 64 GiB.*45 °C.*unknown/s);
  await tab.picture("mock-monitor");
  await tab.page.unrouteAll({ behavior: "ignoreErrors" });
});

// This one comes last, since it leaves the server with a password.
test("once there is a password, the console asks for it", async (tab) => {
  const password = tab.page.getByLabel("Password");
  await tab.write("SELECT current_user");
  await tab.ask("ALTER ROLE gsql PASSWORD 'pässword'");
  await tab.editor.press("Control+Enter");
  await password.fill("wrong");
  await password.press("Enter");
  assert.match(await tab.page.getByRole("alert").textContent(), /authentication failed/);
  await tab.picture("login");
  await password.fill("pässword");
  await password.press("Enter");
  await tab.editor.waitFor();
  await tab.page.reload();
  await tab.press("Control+Enter");
  assert.deepEqual(await tab.rows(), [["gsql"]]);
  await tab.button("Log out").click();
  await password.waitFor();
});
