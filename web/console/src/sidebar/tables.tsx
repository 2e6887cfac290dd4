import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { quoted } from "../editor/dialect";
import { insertAtCursor } from "../editor/editor";
import { shortType } from "../results/values";
import { browse } from "../sheets";
import { bytes, compact, plural } from "../ui/format";
import { Icon, IconButton } from "../ui/icon";
import { Callout, Empty } from "../ui/parts";
import { catalog, sqlName, type Table } from "./catalog";

/** With no more tables than this, their columns are shown from the start. */
const fewTables = 4;

/** Lists the tables whose name holds the filter, and of others the columns that do. */
export function Tables({ filter }: { filter: string }): VNode | null {
  const { tables, loaded, error } = catalog.value;
  const matches = ({ name }: { name: string }): boolean => name.toLowerCase().includes(filter);
  const shown = tables.filter((table) => matches(table) || table.columns.some(matches));
  if (error) return <Callout message={error} />;
  if (!loaded) return null;
  if (tables.length === 0) return <Empty icon="table" title="No tables yet">Drop a CSV or Parquet file on this page to make one.</Empty>;
  if (shown.length === 0) return <Empty icon="table" title="No name matches" />;
  return (
    <>
      {[...new Set(shown.map((table) => table.schema))].map((schema) => (
        <section key={schema} aria-label={`Schema ${schema}`}>
          <h2>{schema}</h2>
          {shown.filter((table) => table.schema === schema).map((table) => (
            <TableEntry key={table.name} table={table} open={tables.length <= fewTables || !matches(table)} shows={matches(table) ? () => true : matches} />
          ))}
        </section>
      ))}
    </>
  );
}

function TableEntry(props: { table: Table; open: boolean; shows: (column: { name: string }) => boolean }): VNode {
  const { table } = props;
  const [toggled, setToggled] = useState<boolean | undefined>(undefined);
  const open = toggled ?? props.open;
  const resident = table.columns.reduce((sum, column) => sum + column.residentBytes, 0);
  return (
    <div class="table-entry">
      <div class="table-line">
        <button type="button" aria-expanded={open} onClick={() => setToggled(!open)}>
          <Icon name="chevron" />
          <Icon name={table.isView ? "view" : "table"} />
          <span class="name" title={table.name}>{table.name}</span>
          {resident > 0 && <span class="badge gpu" title={`${bytes(resident)} on the GPU`}>GPU</span>}
          <small title={table.rows === undefined ? undefined : plural(table.rows, "row")}>
            {table.rows === undefined ? "view" : `${compact(table.rows)} ${table.rows === 1 ? "row" : "rows"}`}
          </small>
        </button>
        <IconButton icon="play" label={`Show rows of ${table.name}`} onClick={() => browse(sqlName(table), table.name)} />
      </div>
      {open && table.columns.filter(props.shows).map(({ name, type, notNull, residentBytes }) => (
        <button key={name} type="button" class="column-line" title={`${name} ${type}${notNull ? " NOT NULL" : ""}. Click to insert the name.`}
          onClick={() => insertAtCursor(quoted(name))}>
          <span class="name">{name}</span>
          {residentBytes > 0 && <i class="resident" role="img" aria-label="on the GPU" title={`${bytes(residentBytes)} on the GPU`} />}
          <small>{shortType(type)}</small>
        </button>
      ))}
    </div>
  );
}
