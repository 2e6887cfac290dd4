import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { consoleTests } from "./harness.js";

const test = consoleTests("--sample");

const endless = "SELECT sum(n % 7) FROM generate_series(1, 1000000000000) n";
const markup = `<img src=x onerror="document.title='run'">`;

test("a query shows exact values, and NULL apart from text", async (tab) => {
  await tab.run("SELECT 9007199254740993 AS big, 12345678901234567890.123456789012345678 AS exact, NULL AS a, '' AS b, 'NULL' AS c, E'x\\ny\\u200B ' AS d");
  assert.deepEqual(await tab.rows(), [["9007199254740993", "12345678901234567890.123456789012345678", "NULL", "empty", "NULL", "x↵yU+200B·"]]);
  assert.deepEqual(await tab.page.getByRole("gridcell").evaluateAll((cells) => cells.map((cell) => cell.firstElementChild?.className)), [
    undefined, undefined, "mark null", "mark blank", undefined, "unseen",
  ]);
  assert.match(await tab.status.innerText(), /Done\s[\d.]+ m?s\s1 row/);
  await tab.page.getByRole("gridcell").last().dblclick();
  assert.equal(await tab.page.locator(".inspector pre").textContent(), "x\ny\u200B ");
  await tab.picture("values");
});

test("an error is underlined at its position", async (tab) => {
  const underlined = tab.page.locator(".cm-lintRange-error");
  await tab.run("SELECT '😀😀' AS faces,\n       quantty\nFROM orders", "Failed");
  assert.equal(await underlined.textContent(), "quantty");
  assert.match(await tab.page.getByRole("alert").textContent(), /"quantty" does not exist42703Go to line 2/);
  await tab.picture("error");
  await tab.run("SELECT 1;\nSELECT wrong FROM orders", "Failed", "Control+Shift+Enter");
  assert.equal(await underlined.textContent(), "wrong");
  await tab.run("explain analyze SELECT id FROM missing", "Failed");
  assert.equal(await underlined.textContent(), "missing");
  await tab.run("SELECT 1 FROM", "Failed");
  assert.equal(await underlined.textContent(), "FROM");
  await tab.editor.press("x");
  assert.equal(await underlined.count(), 0);
});

test("a query shows progress, and Cancel stops it on the server", async (tab) => {
  await tab.run(endless, "Running");
  await tab.status.getByText(/rows read on the CPU/).waitFor();
  await tab.picture("running");
  await tab.button("Cancel").click();
  await tab.status.getByText("Canceled").waitFor();
  await tab.until(async () => (await tab.ask("SELECT 1 FROM gsql_queries WHERE sqlstate = '57014'")).results[0].rows.length === 1);
  await tab.picture("canceled");
});

test("the grid draws a part of 100,000 rows, and says that there are more", async (tab) => {
  const grid = tab.page.getByRole("grid");
  await tab.run("SELECT * FROM orders ORDER BY id");
  assert.match(await tab.status.innerText(), /Cut short: the first 100,000 rows/);
  assert.ok((await tab.rows()).length < 60);
  await tab.picture("grid");
  await grid.press("Control+End");
  await tab.until(async () => (await tab.rows()).at(-1)[0] === "100000");
  await grid.evaluate((element) => (element.scrollTop = element.scrollHeight / 2));
  await tab.until(async () => (await tab.rows()).some(([id]) => id === "50005"));
  await tab.button("Summary").click();
  assert.match(await tab.page.locator(".summary tbody tr").first().innerText(), /id\s+bigint\s+0\s+100,000\s+1\s+100000/);
  await tab.picture("summary");
  await tab.run("SELECT * FROM generate_series(1, 100000)");
  assert.match(await tab.status.innerText(), /s\s100,000 rows/);
});

test("the grid sorts exactly and copies, by keyboard", async (tab) => {
  const grid = tab.page.getByRole("grid");
  await tab.run("VALUES (9007199254740993, '=1+1'), (NULL, 'b'), (9007199254740992, E'c\\t'), (-10, NULL)");
  for (const key of ["F6", "ArrowDown", "s", "Control+a", "Control+c"]) await tab.page.keyboard.press(key);
  assert.equal(
    await tab.page.evaluate(() => navigator.clipboard.readText()),
    `column1\tcolumn2\n-10\t\n9007199254740992\t"c\t"\n9007199254740993\t'=1+1\n\tb`,
  );
  await tab.run("SELECT i::interval FROM unnest(ARRAY['10 days', '1 mon', '2 days', '-1 day +02:00', '100:00', '-00:01']) i");
  for (const key of ["ArrowDown", "s"]) await grid.press(key);
  assert.deepEqual((await tab.rows()).flat(), ["-1 days +02:00:00", "-00:01:00", "2 days", "100:00:00", "10 days", "1 mon"]);
});

test("markup in values and names stays text", async (tab) => {
  const [name, value] = [`"${markup.replaceAll('"', '""')}"`, `'${markup.replaceAll("'", "''")}'`];
  await tab.run(`CREATE TABLE ${name} AS SELECT ${value} AS ${name}, 1 AS "<b>n"; TABLE ${name}`);
  assert.deepEqual(await tab.rows(), [[markup, "1"]]);
  const isText = async (where) => {
    await tab.page.locator(where).getByText("<").filter({ visible: true }).first().waitFor();
    assert.equal(await tab.page.locator("img[src=x], b:text-is('n')").count(), 0);
  };
  await isText(".sidebar");
  await tab.button("Bar").click();
  await isText(".legend");
  await tab.button("Summary").click();
  await isText(".summary");
  await tab.run(`TABLE ${name}`, "Done", "Control+e");
  await isText(".plan");
  await tab.run(`DROP TABLE ${name}; SELECT ${value}::int`, "Failed");
  await isText(".callout");
  await tab.button("Monitor").click();
  await isText(".monitor");
  await tab.ask(`DROP TABLE ${name}`);
  assert.equal(await tab.page.title(), "gsqld");
});

test("the examples run, and charts are drawn", async (tab) => {
  const colouredPixels = () => tab.page.locator("canvas").evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((red, i) => i % 4 === 0 && data[i + 1] > red + 60).length;
  });
  await tab.page.getByText("Monthly revenue").waitFor();
  await tab.picture("welcome");
  await tab.button("Examples").click();
  for (const [title, label] of [
    ["Monthly revenue", "line chart of books, garden, kitchen, toys by month"],
    ["Sales by country", "bar chart of books, garden, kitchen, toys by country"],
    ["Price and demand", /^scatter chart of (\w+, ){3}\w+ by price$/],
    ["A damped wave", "line chart of height by t"],
  ]) {
    await tab.page.locator(".sidebar").getByText(title).click();
    await tab.page.getByRole("img", { name: label }).waitFor();
    await tab.until(async () => (await colouredPixels()) > 300);
    await tab.picture(title.replaceAll(" ", "-"));
  }
  await tab.page.locator(".u-over").hover();
  await tab.page.locator(".u-value").last().getByText("0.").waitFor();
  assert.match(await tab.page.locator(".legend").innerText(), /^t[\d.]+height-?0\.\d+$/);
  await tab.run("VALUES (date '2020-01-01', 1::float8), ('2021-01-01', 'NaN'), ('2022-01-01', '1e308'), ('9998-01-01', 2), ('9999-12-31', 3)");
  await tab.page.getByText("NaN or too large: 2 values").waitFor();
  await tab.picture("odd-chart");
  await tab.run("SELECT 'no numbers'");
  await tab.page.getByText("A chart needs a column of numbers.").waitFor();
});

test("EXPLAIN ANALYZE is drawn, and Explain runs no write", async (tab) => {
  await tab.page.getByText("A plan with its times").click();
  const scan = tab.page.locator(".pipeline", { hasText: "Scan orders" });
  assert.match(await scan.innerText(), /200K → [\d.]+K rows\s[\d.,]+ m?s\s[\d.]+ GB\/s/);
  await tab.until(async () => (await tab.page.locator(".drawing path").count()) === (await tab.page.locator(".stage").count()) - 1);
  await tab.picture("plan");
  for (const [head, drawn] of [["explain (analyze)", 1], ["-- why\nEXPLAIN", 1], ["EXPLAIN (FORMAT TEXT)", 0], ["EXPLAIN /* all */ ANALYZE", 0]]) {
    await tab.run(`${head} (SELECT 1)`);
    assert.equal(await tab.page.locator(".plan").count(), drawn, head);
  }
  await tab.run("DELETE FROM products", "Done", "Control+e");
  await tab.page.getByText("estimates only").waitFor();
  assert.deepEqual((await tab.ask("SELECT count(*) FROM products")).results[0].rows, [["200"]]);
});

test("tables, columns and functions are listed and completed", async (tab) => {
  assert.match(await tab.page.locator(".table-entry", { hasText: "products" }).innerText(), /200 rows.*price\s+numeric\(8,2\)/s);
  const complete = async (typed, option) => {
    await tab.page.keyboard.type(typed);
    await tab.page.getByRole("option", { selected: true }).getByText(option, { exact: true }).waitFor();
    if (option === "quantity") await tab.picture("completion");
    await tab.editor.press("Tab");
  };
  await complete("sel", "SELECT");
  await complete(" * FROM orde", "orders");
  await complete(" o WHERE o.sh", "shipped");
  await complete(" = qu", "quantity");
  await complete(" + date_tr", "date_trunc");
  assert.equal(await tab.editor.innerText(), "SELECT * FROM orders o WHERE o.shipped = quantity + date_trunc");
  await tab.write("");
  await tab.page.keyboard.type("TABLE orders");
  await tab.page.getByRole("option", { selected: true }).getByText("orders").waitFor();
  await tab.editor.press("Enter");
  assert.equal(await tab.page.locator(".cm-line").count(), 2);
});

test("a download has every row of the result shown, and repeats no write", async (tab) => {
  const download = async (format) => {
    await tab.page.getByText("Download", { exact: true }).click();
    await tab.picture("download");
    const [saved] = await Promise.all([tab.page.waitForEvent("download"), tab.page.getByRole("button", { name: format }).click()]);
    assert.equal(await tab.page.locator(":focus").innerText(), "Download");
    return readFileSync(await saved.path());
  };
  await tab.run("CREATE TABLE cells AS SELECT '=1+1' AS s; SET TimeZone = 9; SELECT s, timestamptz '2024-01-01 00:00Z' AS t FROM cells; DROP TABLE IF EXISTS none");
  assert.equal(String(await download(/^CSV for/)), `\uFEFF"s","t"\r\n"'=1+1","2024-01-01 09:00:00+09"\r\n`);
  assert.match(String(await download(/^Parquet/)), /^PAR1.*PAR1$/s);
  assert.match(String(await download(/^Arrow/)), /^ARROW1.*ARROW1$/s);
  await tab.run("SELECT id FROM orders");
  assert.equal(String(await download(/^CSV Exact/)).split("\n").length, 200_002);
  await tab.run("SELECT n, 1 / (n - 400000) FROM generate_series(1, 400000) n");
  await tab.page.getByText("Download", { exact: true }).click();
  await tab.page.getByRole("button", { name: /^CSV Exact/ }).click();
  assert.match(await tab.page.getByRole("alert").textContent(), /The download broke off/);
  await tab.run("INSERT INTO cells VALUES ('a') RETURNING s");
  assert.equal(await tab.page.getByText("Download", { exact: true }).count(), 0);
});

test("a tab keeps its settings until they are reset", async (tab) => {
  const kept = () => tab.page.locator(".settings code").allTextContents();
  await tab.run("SET TimeZone = 'Asia/Tokyo'; SET gsql.engine = cpu; SET gsql.dialect = mysql");
  await tab.page.getByText("It holds for the later runs").waitFor();
  await tab.page.reload();
  await tab.run("SELECT 0; SELECT 'it\\'s;', 7 / 2", "Done", "Control+Shift+Enter");
  assert.deepEqual(await tab.rows(), [["it's;", "3.5000"]]);
  await tab.picture("settings");
  await tab.run("SELECT count(*) FROM `products`", "Done", "Control+e");
  await tab.page.locator(".plan").getByText("Time in stages").waitFor();
  await tab.button("Reset gsql.dialect").click();
  await tab.run("RESET gsql.engine; SELECT timestamptz '2024-01-01 00:00Z'");
  assert.deepEqual(await tab.rows(), [["2024-01-01 09:00:00+09"]]);
  assert.deepEqual(await kept(), ["TimeZone = Asia/Tokyo"]);
  await tab.button("New query").click();
  await tab.until(async () => (await kept()).length === 0);
  await tab.run("CREATE TEMP TABLE brief (n int)");
  await tab.page.getByText("Each run is a session of its own").waitFor();
});

test("a text with a syntax error stays out of the history, also when its tab is closed", async (tab) => {
  await tab.run("SELECT 42");
  await tab.button("New query").click();
  await tab.run("ALTER ROLE ada PASWORD 'secret'", "Failed");
  await tab.button("Close Query 2").click();
  await tab.button("History").click();
  assert.deepEqual(await tab.page.locator(".entry code").allTextContents(), ["SELECT 42"]);
  assert.doesNotMatch(await tab.page.evaluate(() => JSON.stringify(localStorage)), /secret/);
});

test("the text, the history and the theme outlast a reload, and a password does not", async (tab) => {
  await tab.run("SELECT 42");
  await tab.button("New query").click();
  await tab.run("CREATE ROLE ada PASSWORD 'secret'");
  await tab.button("Dark theme").click();
  await tab.page.reload();
  await tab.button("History").click();
  assert.deepEqual(await tab.page.locator(".entry code").allTextContents(), ["SELECT 42"]);
  await tab.button("Query 1").click();
  await tab.editor.getByText("42").waitFor();
  assert.doesNotMatch(await tab.page.evaluate(() => JSON.stringify(localStorage)), /secret/);
  await tab.button("Light theme").click();
  await tab.button("Keyboard shortcuts").click();
  await tab.picture("shortcuts");
});
