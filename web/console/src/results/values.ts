import type { Column, Value } from "../api/types";

export type Kind = "number" | "time" | "other";

export function kindOf({ type }: Column): Kind {
  if (/^(smallint|integer|bigint|real|double precision|numeric(\(.*\))?)$/.test(type)) return "number";
  return /^(date|timestamp.*zone)$/.test(type) ? "time" : "other";
}

/** A value's place on an axis: times are seconds since 1970. It is NaN or infinite if there is none. */
export function position(kind: Kind, value: Value): number {
  if (value === null) return NaN;
  if (kind === "number") return Number(value);
  if (value.endsWith("infinity")) return value.startsWith("-") ? -Infinity : Infinity;
  const parts = /^(\d+)-(\d\d)-(\d\d)(?: (\d\d):(\d\d):([\d.]+))?(?:([+-])(\d\d)(?::(\d\d))?(?::(\d\d))?)?( BC)?$/.exec(value);
  if (!parts) return NaN;
  const part = (i: number): number => Number(parts[i] ?? 0);
  const day = new Date(0).setUTCFullYear(parts[11] ? 1 - part(1) : part(1), part(2) - 1, part(3)) / 1000;
  const offset = (parts[7] === "-" ? -1 : 1) * (part(8) * 3600 + part(9) * 60 + part(10));
  return day + part(4) * 3600 + part(5) * 60 + part(6) - offset;
}

const secondsIn: Record<string, number> = { year: 360 * 86_400, mon: 30 * 86_400, day: 86_400 };

/** An interval's length, by which SQL compares it. */
function seconds(interval: string): number {
  const [, sign, hours = 0, minutes = 0, rest = 0] = /(-?)(\d+):(\d+):([\d.]+)/.exec(interval) ?? [];
  const time = (sign ? -1 : 1) * (3600 * Number(hours) + 60 * Number(minutes) + Number(rest));
  return [...interval.matchAll(/(-?\d+) (year|mon|day)/g)].reduce((sum, [, n, unit]) => sum + Number(n) * secondsIn[unit!]!, time);
}

const order = <T>(a: T, b: T): number => (a < b ? -1 : a > b ? 1 : 0);

/** Compares decimals that are the same as floats. */
function compareDigits(a: string, b: string): number {
  if (!/^-?[\d.]+$/.test(a) || !/^-?[\d.]+$/.test(b)) return 0;
  const scale = Math.max(a.length, b.length);
  const scaled = (decimal: string): bigint => {
    const [whole = "", fraction = ""] = decimal.split(".");
    return BigInt(whole + fraction.padEnd(scale, "0"));
  };
  return order(scaled(a), scaled(b));
}

/** Returns what compares two of the values by their indexes. As in SQL, NaN and then NULL come last. */
export function comparator(column: Column, values: Value[]): (i: number, j: number) => number {
  const kind = kindOf(column);
  const positions = column.type === "interval" ? values.map((value) => seconds(value ?? ""))
    : kind === "other" ? undefined
    : values.map((value) => position(kind, value));
  return (i, j) => {
    const [a, b] = [values[i] ?? null, values[j] ?? null];
    if (a === null || b === null || a === b) return order(a === null, b === null);
    if (!positions) return order(a, b);
    const [x, y] = [positions[i]!, positions[j]!];
    return order(Number.isNaN(x), Number.isNaN(y)) || order(x, y) || (kind === "number" ? compareDigits(a, b) : order(a, b));
  };
}

export function shortType(type: string): string {
  return type
    .replace(" without time zone", "")
    .replace(" with time zone", "tz")
    .replace("character varying", "varchar")
    .replace("double precision", "float8");
}

/** A field of tab-separated text for a spreadsheet, which must not take it for a formula. */
export function spreadsheetField(kind: Kind, value: Value): string {
  if (value === null || (kind === "number" && value !== "-Infinity")) return value ?? "";
  const text = /^[\s\p{C}]*[=+\-@＝＋－＠]/u.test(value) ? `'${value}` : value;
  return /[\t\r\n"]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
