import type { Column, Row } from "../api/types";
import { kindOf, spreadsheetField } from "./values";

export interface Place {
  row: number;
  column: number;
}

/** The cells between two corners. Head is the one that moves. */
export interface Selection {
  anchor: Place;
  head: Place;
}

export function span({ anchor, head }: Selection, axis: keyof Place): [first: number, last: number] {
  return [Math.min(anchor[axis], head[axis]), Math.max(anchor[axis], head[axis])];
}

export function holds(selection: Selection, axis: keyof Place, index: number): boolean {
  const [first, last] = span(selection, axis);
  return first <= index && index <= last;
}

/** Returns where a key moves from a place, which may be off the grid, or undefined for other keys. */
export function moved({ row, column }: Place, event: KeyboardEvent, pageRows: number): Place | undefined {
  const far = event.ctrlKey || event.metaKey;
  const step = far ? Infinity : 1;
  const moves: Record<string, Place> = {
    ArrowUp: { row: row - step, column },
    ArrowDown: { row: row + step, column },
    ArrowLeft: { row, column: column - step },
    ArrowRight: { row, column: column + step },
    PageUp: { row: row - pageRows, column },
    PageDown: { row: row + pageRows, column },
    Home: { row: far ? 0 : row, column: 0 },
    End: { row: far ? Infinity : row, column: Infinity },
  };
  return moves[event.key];
}

/** One cell is copied as it is. More are for a spreadsheet, with their names if they are whole columns. */
export function copiedText(selection: Selection, columns: Column[], rows: Row[]): string {
  const [top, bottom] = span(selection, "row");
  const [left, right] = span(selection, "column");
  if (top === bottom && left === right) return rows[top]?.[left] ?? "";
  const chosen = columns.slice(left, right + 1);
  const kinds = chosen.map(kindOf);
  const lines = rows.slice(top, bottom + 1).map((row) => kinds.map((kind, i) => spreadsheetField(kind, row[left + i] ?? null)));
  if (lines.length === rows.length) lines.unshift(chosen.map(({ name }) => spreadsheetField("other", name)));
  return lines.map((fields) => fields.join("\t")).join("\n");
}
