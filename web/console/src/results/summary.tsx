import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Column, Row, Value } from "../api/types";
import { count, plural } from "../ui/format";
import { shownValue } from "./cell";
import { comparator, kindOf, position, shortType, type Kind } from "./values";

const bins = 24;

interface Description {
  nulls: number;
  distinct: number;
  least: Value;
  greatest: Value;
  /** Rows in equal ranges of numbers or times, and otherwise with each of the commonest values. */
  bars: { rows: number; label?: string }[];
}

function histogram(kind: Kind, counts: Map<string, number>): Description["bars"] {
  const points = [...counts].map(([value, rows]) => ({ at: position(kind, value), rows })).filter(({ at }) => Number.isFinite(at));
  const least = points.reduce((so, { at }) => Math.min(so, at), Infinity);
  const range = points.reduce((so, { at }) => Math.max(so, at), -Infinity) - least;
  const bars = Array.from({ length: Math.min(bins, points.length) }, () => ({ rows: 0 }));
  for (const { at, rows } of points) bars[Math.min(bars.length - 1, Math.floor(((at - least) / range) * bars.length) || 0)]!.rows += rows;
  return bars;
}

function describe(column: Column, values: Value[]): Description {
  const kind = kindOf(column);
  const counts = new Map<string, number>();
  let nulls = 0;
  for (const value of values) {
    if (value === null) nulls++;
    else counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  const distinct = [...counts.keys()];
  const compare = comparator(column, distinct);
  const extreme = (sign: number): Value => distinct[distinct.reduce((best, _, i) => (sign * compare(i, best) > 0 ? i : best), 0)] ?? null;
  const bars = kind === "other"
    ? [...counts].sort((a, b) => b[1] - a[1]).slice(0, bins).map(([label, rows]) => ({ label, rows }))
    : histogram(kind, counts);
  return { nulls, distinct: distinct.length, least: extreme(-1), greatest: extreme(1), bars };
}

/** Describes each column of the rows that were fetched. */
export function Summary({ columns, rows }: { columns: Column[]; rows: Row[] }): VNode {
  const described = useMemo(() => columns.map((column, i) => describe(column, rows.map((row) => row[i] ?? null))), [rows]);
  return (
    <div class="scrolling" tabIndex={0}>
      <table class="list summary" aria-label="Summary">
        <thead>
          <tr><th>Column</th><th>Type</th><th>Distribution</th><th class="number">NULLs</th><th class="number">Distinct</th><th>Least</th><th>Greatest</th></tr>
        </thead>
        <tbody>
          {described.map(({ nulls, distinct, least, greatest, bars }, i) => {
            const [column, tallest] = [columns[i]!, Math.max(...bars.map((bar) => bar.rows))];
            const isOrdered = !/\]$|^json/.test(column.type); // Their text does not sort as they do.
            return (
              <tr key={i}>
                <th scope="row" class="code">{column.name}</th>
                <td class="code quiet">{shortType(column.type)}</td>
                <td>
                  <div class={`histogram ${kindOf(column)}`}>
                    {bars.map(({ rows, label }, j) => (
                      <i key={j} title={[label ?? [], plural(rows, "row")].flat().join(": ")} style={{ height: `${rows && Math.max(4, (100 * rows) / tallest)}%` }} />
                    ))}
                  </div>
                </td>
                <td class="number">{count(nulls)}</td>
                <td class="number">{count(distinct)}</td>
                <td class="code clipped">{isOrdered && shownValue(least)}</td>
                <td class="code clipped">{isOrdered && shownValue(greatest)}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}
