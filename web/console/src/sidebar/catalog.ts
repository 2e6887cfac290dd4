import { signal } from "@preact/signals";
import { messageOf, report } from "../api/http";
import type { Message, Value } from "../api/types";
import { quoted } from "../editor/dialect";

export interface TableColumn {
  name: string;
  type: string;
  notNull: boolean;
  /** What the column takes on the GPU, or 0. */
  residentBytes: number;
}

export interface Table {
  schema: string;
  name: string;
  /** Whether the name alone finds it. */
  visible: boolean;
  isView: boolean;
  rows?: number;
  columns: TableColumn[];
}

export interface SQLFunction {
  name: string;
  /** Those of one of its forms, and how many it has. */
  arguments: string;
  forms: string;
}

export interface Catalog {
  loaded: boolean;
  tables: Table[];
  functions: SQLFunction[];
  error?: Message;
}

export const catalog = signal<Catalog>({ loaded: false, tables: [], functions: [] });

export const sqlName = ({ schema, name, visible }: Table): string => (visible ? quoted(name) : `${quoted(schema)}.${quoted(name)}`);

/** A row of web/reports/tables.sql. A table without columns has one, with NULL for the last four. */
type ColumnRow = Record<"schema" | "name" | "visible" | "is_view", string> & Record<"row_count" | "column_name" | "type" | "not_null" | "resident_bytes", Value>;

async function readTables(): Promise<Table[]> {
  const tables: Table[] = [];
  for (const row of (await report<[ColumnRow[]]>("tables"))[0]) {
    const { schema, name } = row;
    if (tables.at(-1)?.schema !== schema || tables.at(-1)?.name !== name) {
      tables.push({ schema, name, visible: row.visible === "t", isView: row.is_view === "t", rows: row.row_count ? Number(row.row_count) : undefined, columns: [] });
    }
    if (row.column_name && row.type) {
      tables.at(-1)!.columns.push({ name: row.column_name, type: row.type, notNull: row.not_null === "t", residentBytes: Number(row.resident_bytes) });
    }
  }
  return tables;
}

let latest = 0;

/** Reads the tables anew. The functions never change, and are read once. */
export async function refreshCatalog(): Promise<void> {
  const turn = ++latest;
  const known = catalog.peek();
  const read = async (): Promise<Catalog> => ({
    loaded: true,
    tables: await readTables(),
    functions: known.functions.length > 0 ? known.functions : (await report<[SQLFunction[]]>("functions"))[0],
  });
  const next = await read().catch((error) => ({ ...known, loaded: true, error: messageOf(error) }));
  if (turn === latest) catalog.value = next;
}
