// Starts a server and a browser for one file's tests.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";

const { CHROMIUM, CI, GSQLD, PATH, SCREENSHOTS } = process.env;

const onPath = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) => PATH.split(delimiter).map((folder) => join(folder, name)));
const executablePath = CHROMIUM ?? onPath.find((path) => existsSync(path));
const missing = !executablePath && "missing: Chromium, on PATH or named by CHROMIUM";
if (missing && CI) throw new Error(missing);

async function startServer(flags) {
  const data = mkdtempSync(join(tmpdir(), "gsqld-console-"));
  const args = ["--data", data, "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0", "--device", "none", "--log-level", "error", ...flags];
  const child = spawn(GSQLD ?? join(import.meta.dirname, "../../../bin/gsqld"), args, { stdio: ["ignore", "pipe", "inherit"] });
  await once(child, "spawn");
  const stop = async () => {
    child.kill("SIGKILL");
    await once(child, "exit");
    rmSync(data, { recursive: true });
  };
  for await (const line of createInterface({ input: child.stdout })) {
    if (line.startsWith("console:")) return { url: line.split(/\s+/)[1], stop };
  }
  throw new Error("gsqld did not start");
}

/** A browser tab on the console. */
class Tab {
  constructor(page, url) {
    Object.assign(this, { page, url, editor: page.getByRole("textbox", { name: "SQL" }), status: page.locator(".status") });
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  async write(sql) {
    await this.editor.press("Control+a");
    await this.editor.press("Backspace");
    await this.page.keyboard.insertText(sql);
  }

  /** Runs some text, and waits for the state that it ends in. */
  async run(sql, state = "Done", keys = "Control+Enter") {
    await this.write(sql);
    await this.press(keys, state);
  }

  async press(keys, state = "Done") {
    const earlier = await this.page.$(".results");
    await this.editor.press(keys);
    await earlier?.waitForElementState("hidden");
    await this.status.getByText(state, { exact: true }).waitFor();
  }

  /** The text of the grid's cells that are drawn, by row. */
  async rows(within = this.page) {
    await within.getByRole("gridcell").first().waitFor();
    return within.locator(".grid-row").evaluateAll((rows) => rows.map((row) => [...row.querySelectorAll(".cell")].map((cell) => cell.textContent)));
  }

  /** Sends SQL as another client would. */
  async ask(sql, options = {}) {
    const response = await fetch(`${this.url}api/query`, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ sql }), ...options });
    return response.json();
  }

  async until(condition) {
    for (const deadline = Date.now() + 20_000; !(await condition()); await this.page.waitForTimeout(25)) {
      assert.ok(Date.now() < deadline, `timed out: ${condition}`);
    }
  }

  /** Saves a picture in each theme, if SCREENSHOTS names a folder for them. */
  async picture(name) {
    for (const colorScheme of SCREENSHOTS ? ["dark", "light"] : []) {
      await this.page.emulateMedia({ colorScheme });
      await this.page.waitForTimeout(200);
      await this.page.screenshot({ path: join(SCREENSHOTS, `${name}-${colorScheme}.png`) });
    }
  }
}

/** Returns a test function, whose tests share a server. Each gets a new tab, which must report no error. */
export function consoleTests(...flags) {
  let server, browser;
  before(async () => {
    if (missing) return;
    server = await startServer(flags);
    browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"], ignoreDefaultArgs: ["--hide-scrollbars"] });
  });
  after(() => Promise.all([browser?.close(), server?.stop()]));
  return (name, body) =>
    test(name, { skip: missing }, async (t) => {
      const context = await browser.newContext({ viewport: { width: 1360, height: 800 }, permissions: ["clipboard-read"] });
      t.after(() => context.close());
      const page = await context.newPage();
      const errors = [];
      page.setDefaultTimeout(20_000);
      page.on("pageerror", (error) => errors.push(error.stack));
      // A breach of the content security policy shows here. So does each status 400, which is no fault.
      page.on("console", (entry) => entry.type() === "error" && !entry.text().startsWith("Failed to load resource") && errors.push(entry.text()));
      await page.goto(server.url);
      try {
        await body(new Tab(page, server.url));
      } finally {
        assert.deepEqual(errors, []);
      }
    });
}
