import { signal } from "@preact/signals";
import type { Run } from "../api/run";
import { holdsPassword } from "../editor/dialect";
import { load, save } from "../ui/stored";

const maxEntries = 200;
/** Keeps the history within what a browser stores. */
const maxLength = 10_000;

export interface Entry {
  sql: string;
  at: number;
  elapsed?: number;
  /** Undefined for the text of a sheet that was closed. */
  state?: Run["state"];
}

/** The newest comes first. */
export const history = signal<Entry[]>([]);
let key = "";

export function restoreHistory(role: string): void {
  key = `history.${role}`;
  history.value = load(key, []);
}

function keep(entries: Entry[]): void {
  history.value = entries.slice(0, maxEntries);
  save(key, history.value);
}

/** Reads the stored history first, which another tab may have added to. */
export function remember(sql: string, run?: Run): void {
  const earlier = load(key, history.value);
  const others = earlier.filter((entry) => entry.sql !== sql);
  if (sql.trim() === "" || sql.length > maxLength || holdsPassword(sql) || (!run && others.length < earlier.length)) return;
  keep([{ sql, at: Date.now(), elapsed: run?.elapsed, state: run?.state }, ...others]);
}

export function clearHistory(): void {
  keep([]);
}
