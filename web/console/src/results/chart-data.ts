import type { Column, Row, Value } from "../api/types";
import { count, plural } from "../ui/format";
import { kindOf, position, type Kind } from "./values";

export type ChartKind = "line" | "bar" | "scatter";

export const maxSeries = 8;
const maxBars = 200;

/** uPlot has ticks for numbers up to about 1e32, and for times up to a century apart. */
const fitsAxis = (n: number): boolean => Math.abs(n) <= 1e30;
const yearSeconds = 31_556_952;
const longestTimeAxis = 500 * yearSeconds;

/** Indexes of columns. An x of -1 is the row's number, and a split of -1 is none. */
export interface Axes {
  x: number;
  ys: number[];
  split: number;
}

/** Points in slots along the x axis. Nothing is summed: rows with one x take a slot each. */
export interface ChartData {
  /** "other" means that xs number the labels. */
  xKind: Kind;
  xs: number[];
  labels: string[];
  /** The text of each slot's x, and in a series that of its y. */
  xTexts: string[];
  series: { label: string; ys: (number | null)[]; texts: Value[] }[];
  /** What was left out. */
  notes: string[];
}

const distinct = (rows: Row[], column: number): Value[] => [...new Set(rows.map((row) => row[column] ?? null))];

export function suggestAxes(kind: ChartKind, columns: Column[], rows: Row[]): Axes {
  const ofKind = (wanted: Kind): number[] => [...columns.keys()].filter((i) => kindOf(columns[i]!) === wanted);
  const [numbers, times, others] = [ofKind("number"), ofKind("time"), ofKind("other")];
  const spareNumber = numbers.slice(0, -1);
  const preferred = { line: [times, others, spareNumber], bar: [times, others, spareNumber], scatter: [spareNumber, times, others] }[kind];
  const x = preferred.flat()[0] ?? -1;
  const repeats = kind === "scatter" || (x >= 0 && distinct(rows, x).length < rows.length);
  const split = repeats ? others.find((i) => i !== x && distinct(rows, i).length <= maxSeries) : undefined;
  return { x, ys: numbers.filter((i) => i !== x).slice(0, 1), split: split ?? -1 };
}

export function chartData(kind: ChartKind, columns: Column[], rows: Row[], axes: Axes): ChartData {
  const xKind = kind === "bar" ? "other" : axes.x < 0 ? "number" : kindOf(columns[axes.x]!);
  const allGroups = axes.split < 0 ? [null] : distinct(rows, axes.split);
  const groups = allGroups.slice(0, Math.max(1, Math.floor(maxSeries / axes.ys.length)));
  const data: ChartData = { xKind, xs: [], labels: [], xTexts: [], series: [], notes: [] };
  for (const group of groups) {
    for (const y of axes.ys) {
      const parts = axes.split < 0 ? [columns[y]!.name] : [group ?? "NULL", ...(axes.ys.length > 1 ? [columns[y]!.name] : [])];
      data.series.push({ label: parts.join(" · "), ys: [], texts: [] });
    }
  }

  const categories = new Map<Value, number>();
  const category = (value: Value): number => categories.get(value) ?? categories.set(value, categories.size).size - 1;
  const points = rows
    .map((row, i) => {
      const text = axes.x < 0 ? String(i + 1) : (row[axes.x] ?? null);
      const group = axes.split < 0 ? 0 : groups.indexOf(row[axes.split] ?? null);
      return { row, text, group, x: xKind === "other" ? category(text) : position(xKind, text) };
    })
    .filter((point) => point.group >= 0);
  const placed = points.filter((point) => fitsAxis(point.x)).sort((a, b) => a.x - b.x);

  const taken = new Set<number>();
  let gaps = 0;
  for (const { row, text, group, x } of placed) {
    if (data.xs.at(-1) !== x || taken.has(group)) {
      if (kind === "bar" && data.xs.length === maxBars) {
        data.notes.push(`Only the first ${maxBars} bars are drawn.`);
        break;
      }
      taken.clear();
      data.xs.push(x);
      data.xTexts.push(text ?? "NULL");
      for (const series of data.series) series.ys.push(null);
    }
    taken.add(group);
    axes.ys.forEach((column, i) => {
      const series = data.series[group * axes.ys.length + i]!;
      const y = position("number", row[column] ?? null);
      if (fitsAxis(y)) series.ys[data.xs.length - 1] = y;
      else gaps++;
      series.texts[data.xs.length - 1] = row[column] ?? "NULL";
    });
  }

  data.labels = kind === "bar" ? data.xTexts : [...categories.keys()].map((value) => value ?? "NULL");
  if (kind === "bar") data.xs = [...data.xs.keys()];
  if (xKind === "time" && data.xs.at(-1)! - data.xs[0]! > longestTimeAxis) {
    data.xKind = "number";
    data.xs = data.xs.map((seconds) => 1970 + seconds / yearSeconds);
  }
  if (gaps > 0) data.notes.push(`Left out, being NULL, NaN or too large: ${plural(gaps, "value")}.`);
  if (groups.length < allGroups.length) data.notes.push(`Only the first ${groups.length} of ${count(allGroups.length)} groups are drawn.`);
  if (placed.length < points.length) data.notes.push(`Left out, having no place on the x axis: ${plural(points.length - placed.length, "row")}.`);
  return data;
}
