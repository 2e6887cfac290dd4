import type { EditorState } from "@codemirror/state";
import { batch, computed, effect, signal, type Signal } from "@preact/signals";
import { applicationName } from "./api/http";
import { Run } from "./api/run";
import type { QueryRequest, Settings } from "./api/types";
import { holdsPassword, isMySQL, statementAt, type Excerpt } from "./editor/dialect";
import { dismissCompletion, focusEditor } from "./editor/editor";
import { editorPosition, toExplain, toRun, type Script } from "./editor/request";
import { newEditorState, withError } from "./editor/state";
import type { ChartChoice } from "./results/chart";
import { refreshCatalog } from "./sidebar/catalog";
import { remember } from "./sidebar/history";
import { withEntry } from "./ui/entries";
import { load, save } from "./ui/stored";

export const maxRows = 100_000;
const syntaxError = "42601";

export type View = "table" | "line" | "bar" | "scatter" | "summary";

/** A run of some of a sheet's text. */
export interface Execution {
  run: Run;
  request: QueryRequest;
  /** Where in the editor the error is, if it is known. */
  errorAt: Signal<number | undefined>;
}

/** One of the editor's tabs, with its latest results. */
export class Sheet {
  readonly editor: Signal<EditorState>;
  /** Each run is a new session, which these make the same as the last. */
  readonly settings: Signal<Settings>;
  readonly execution = signal<Execution | undefined>(undefined);
  readonly view = signal<View>("table");
  readonly chart = signal<ChartChoice>(undefined);
  /** The texts that were run and had a syntax error. A password can be anywhere in them, so the history must not get them. */
  readonly unparsedTexts = new Set<string>();

  constructor(readonly title: string, text: string, settings: Settings = {}) {
    this.editor = signal(newEditorState(text));
    this.settings = signal(settings);
  }

  get text(): string {
    return this.editor.value.doc.toString();
  }

  get isRunning(): boolean {
    const run = this.execution.value?.run;
    run?.watch();
    return run?.state === "running";
  }

  /** Changes a setting, or without a value resets it. */
  set(name: string, value?: string): void {
    this.settings.value = withEntry(this.settings.value, name, value);
  }

  /** Runs the selection, or else everything. */
  run(): void {
    const { from, to, empty } = this.editor.value.selection.main;
    this.runExcerpt(empty ? { text: this.text, from: 0 } : { text: this.text.slice(from, to), from });
  }

  /** Runs everything, whatever is selected, for the given view. */
  show(view: View): void {
    this.view.value = view;
    this.runExcerpt({ text: this.text, from: 0 });
  }

  runStatement(): void {
    const statement = this.statementAtCursor();
    if (statement) this.runExcerpt(statement);
  }

  /** The session is read-only, since a query's WITH may hide a write. */
  explain(): void {
    const statement = this.statementAtCursor();
    if (statement) void this.start(toExplain(statement, isMySQL(this.settings.value)), statement.text, true);
  }

  cancel(): void {
    this.execution.value?.run.cancel();
  }

  private runExcerpt(excerpt: Excerpt): void {
    void this.start(toRun(excerpt, isMySQL(this.settings.value)), excerpt.text);
  }

  private statementAtCursor(): Excerpt | undefined {
    return statementAt(this.text, this.editor.value.selection.main.from, isMySQL(this.settings.value));
  }

  private async start(script: Script, typed: string, readOnly = false): Promise<void> {
    if (this.isRunning || script.sql.trim() === "") return;
    dismissCompletion();
    const settings = { application_name: applicationName, ...this.settings.value, ...(readOnly && { default_transaction_read_only: "on" }) };
    const request = { sql: script.sql, settings };
    const execution: Execution = { run: new Run("api/query", { ...request, max_rows: maxRows }), request, errorAt: signal(undefined) };
    const { run } = execution;
    const { doc } = this.editor.value;
    batch(() => {
      this.execution.value = execution;
      this.editor.value = withError(this.editor.value);
    });
    await run.ended;
    if (run.settings && !readOnly) {
      this.settings.value = run.settings.application_name === applicationName ? withEntry(run.settings, "application_name") : run.settings;
    }
    if (run.error?.position && this.editor.value.doc === doc) {
      execution.errorAt.value = editorPosition(script, run.error.position);
      this.editor.value = withError(this.editor.value, { position: execution.errorAt.value, message: run.error.message });
    }
    if (run.error?.sqlstate === syntaxError) {
      this.unparsedTexts.add(typed);
    } else {
      this.unparsedTexts.delete(typed);
      remember(typed, run);
    }
    await refreshCatalog();
  }
}

export const sheets = signal<Sheet[]>([]);
const chosen = signal<Sheet | undefined>(undefined);
export const currentSheet = computed(() => chosen.value ?? sheets.value[0]!);

export function chooseSheet(sheet: Sheet): void {
  chosen.value = sheet;
  focusEditor();
}

function unusedTitle(): string {
  let number = 1;
  while (sheets.value.some((sheet) => sheet.title === `Query ${number}`)) number++;
  return `Query ${number}`;
}

export function addSheet(text = "", title = unusedTitle()): Sheet {
  const sheet = new Sheet(title, text);
  sheets.value = [...sheets.value, sheet];
  chooseSheet(sheet);
  return sheet;
}

/** Shows some text without touching what the user has written: in the sheet that has it, or a new one. */
export function openSheet(text: string, title?: string): Sheet {
  return batch(() => {
    const previous = currentSheet.value;
    const sheet = sheets.value.find((candidate) => candidate.text === text) ?? addSheet(text, title);
    if (previous.text === "" && !previous.execution.value) sheets.value = sheets.value.filter((other) => other !== previous);
    chooseSheet(sheet);
    return sheet;
  });
}

/** Shows the first rows of a table. */
export function browse(sqlName: string, title: string): void {
  openSheet(`SELECT * FROM ${sqlName} LIMIT 1000;`, title).show("table");
}

/** Adds the sheet's text to the history, unless it is known to have a syntax error. */
export function closeSheet(sheet: Sheet): void {
  if (![...sheet.unparsedTexts].some((text) => sheet.text.includes(text))) remember(sheet.text);
  sheet.cancel();
  batch(() => {
    const index = sheets.value.indexOf(sheet);
    const wasCurrent = sheet === currentSheet.value;
    sheets.value = sheets.value.filter((other) => other !== sheet);
    if (sheets.value.length === 0) addSheet();
    else if (wasCurrent) chooseSheet(sheets.value[Math.max(0, index - 1)]!);
  });
}

/** Brings back a role's sheets, and keeps them from then on. */
export function restoreSheets(role: string): void {
  const key = `sheets.${role}`;
  const stored = load(key, { current: 0, sheets: [{ title: "Query 1", text: "", settings: {} }] });
  sheets.value = stored.sheets.map(({ title, text, settings }) => new Sheet(title, text, settings));
  chosen.value = sheets.value[stored.current];
  effect(() => {
    const kept = sheets.value.map(({ title, text, settings }) => ({ title, text: holdsPassword(text) ? "" : text, settings: settings.value }));
    save(key, { current: sheets.value.indexOf(currentSheet.value), sheets: kept });
  });
}
