import type { VNode } from "preact";
import { useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Column, Row, Value } from "../api/types";
import { count, plural } from "../ui/format";
import { IconButton } from "../ui/icon";
import { clamp, drag, useSize } from "../ui/parts";
import { shownLength, shownValue } from "./cell";
import { copiedText, holds, moved, type Place, type Selection } from "./selection";
import { comparator, kindOf, shortType } from "./values";

// In pixels, and as in grid.css.
const rowHeight = 26;
const headerHeight = 44;
const characterWidth = 7.8; // of the widest of the fonts
const padding = 26;

/** Rows drawn beyond those in sight, since scrolling runs ahead of drawing. */
const spareRows = 12;

interface Sort {
  column: number;
  descending: boolean;
}

function sorted(columns: Column[], rows: Row[], sort?: Sort): Row[] {
  if (!sort) return rows;
  const compare = comparator(columns[sort.column]!, rows.map((row) => row[sort.column] ?? null));
  return [...rows.keys()].sort(sort.descending ? (i, j) => compare(j, i) : compare).map((i) => rows[i]!);
}

/** A column of numbers is as wide as the longest, so that no digit is hidden. Text goes by the first rows. */
function fittingWidths(columns: Column[], rows: Row[]): number[] {
  const widest = columns.length === 1 ? 200 : 60;
  return columns.map((column, i) => {
    let length = Math.max(6, column.name.length + 2, shortType(column.type).length);
    for (const row of kindOf(column) === "number" ? rows : rows.slice(0, 1000)) length = Math.max(length, shownLength(row[i] ?? null));
    return Math.ceil(Math.min(length, widest) * characterWidth + padding);
  });
}

/** Draws only the cells in sight. */
export function Grid({ columns, rows: received }: { columns: Column[]; rows: Row[] }): VNode {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(scroller);
  const [scroll, setScroll] = useState({ top: 0, left: 0 });
  const [sort, setSort] = useState<Sort | undefined>(undefined);
  const [resized, setResized] = useState<Record<number, number>>({});
  const [selection, setSelection] = useState<Selection | undefined>(undefined);
  const [inspecting, setInspecting] = useState(false);

  const rows = useMemo(() => sorted(columns, received, sort), [received, sort]);
  const widths = useMemo(() => fittingWidths(columns, received), [received]).map((fitting, i) => resized[i] ?? fitting);
  const gutter = Math.ceil(count(rows.length).length * characterWidth + padding);
  const edges = [gutter];
  for (const columnWidth of widths) edges.push(edges.at(-1)! + columnWidth);

  const firstRow = Math.max(0, Math.floor(scroll.top / rowHeight) - spareRows);
  const shownRows = rows.slice(firstRow, firstRow + Math.ceil(height / rowHeight) + 2 * spareRows);
  const shownColumns = [...columns.keys()].filter((i) => edges[i + 1]! > scroll.left - 300 && edges[i]! < scroll.left + width + 300);
  const box = (i: number): Record<string, string> => ({ left: `${edges[i]}px`, width: `${widths[i]}px` });
  const aligned = columns.map((column) => (kindOf(column) === "number" ? "cell number" : "cell"));
  const head = selection?.head;

  function select(place: Place, extend: boolean): void {
    const to = { row: clamp(place.row, 0, rows.length - 1), column: clamp(place.column, 0, columns.length - 1) };
    setSelection({ anchor: extend && selection ? selection.anchor : to, head: to });
    const element = scroller.current!;
    element.scrollTop = clamp(element.scrollTop, (to.row + 1) * rowHeight + headerHeight - height, to.row * rowHeight);
    element.scrollLeft = Math.min(Math.max(element.scrollLeft, edges[to.column + 1]! - width), edges[to.column]! - gutter);
  }

  function cycleSort(column: number): void {
    setSort(sort?.column !== column ? { column, descending: false } : sort.descending ? undefined : { column, descending: true });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (rows.length === 0 || columns.length === 0 || event.altKey) return;
    const origin = { row: 0, column: 0 };
    const command = event.ctrlKey || event.metaKey;
    const target = moved(head ?? origin, event, Math.floor((height - headerHeight) / rowHeight));
    if (target) select(head || command ? target : origin, event.shiftKey);
    else if (command && event.key === "a") setSelection({ anchor: { row: rows.length - 1, column: columns.length - 1 }, head: origin });
    else if (!command && event.key === "Enter") setInspecting(!inspecting);
    else if (!command && event.key === "s" && head) cycleSort(head.column);
    else if (event.key === "Escape" && inspecting) setInspecting(false);
    else return;
    event.preventDefault();
  }

  // With no text selected, some browsers send the event to the body.
  useLayoutEffect(() => {
    const copy = (event: ClipboardEvent): void => {
      if (!selection || document.activeElement !== scroller.current) return;
      event.clipboardData?.setData("text/plain", copiedText(selection, columns, rows));
      event.preventDefault();
    };
    document.addEventListener("copy", copy);
    return () => document.removeEventListener("copy", copy);
  }, [selection, rows]);

  const header = (i: number): VNode => (
    <div key={i} role="columnheader" aria-colindex={i + 1} class={aligned[i]} style={box(i)}
      aria-sort={sort?.column === i ? (sort.descending ? "descending" : "ascending") : undefined}>
      <button type="button" tabIndex={-1} title={`${columns[i]!.name}: ${columns[i]!.type}. Click to sort the rows shown.`} onClick={() => cycleSort(i)}>
        <b>{columns[i]!.name}</b>
        <small>{shortType(columns[i]!.type)}</small>
      </button>
      <i class="handle" onPointerDown={(down) => drag(down, (right) => setResized({ ...resized, [i]: Math.max(48, widths[i]! + right) }))} />
    </div>
  );

  const cell = (values: Row, row: number, column: number): VNode => (
    <div key={column} role="gridcell" aria-colindex={column + 1} class={aligned[column]} style={box(column)}
      id={head?.row === row && head.column === column ? id : undefined}
      aria-selected={selection !== undefined && holds(selection, "row", row) && holds(selection, "column", column)}
      onMouseDown={(event) => select({ row, column }, event.shiftKey)}
      onMouseMove={(event) => event.buttons === 1 && head && select({ row, column }, true)}
      onDblClick={() => setInspecting(true)}>
      {shownValue(values[column] ?? null)}
    </div>
  );

  return (
    <div class="grid-frame">
      <div ref={scroller} class="grid" role="grid" tabIndex={0} aria-label="Rows" aria-multiselectable aria-readonly
        aria-rowcount={rows.length + 1} aria-colcount={columns.length} aria-activedescendant={head && id}
        onScroll={({ currentTarget }) => setScroll({ top: currentTarget.scrollTop, left: currentTarget.scrollLeft })}
        onKeyDown={onKeyDown}>
        <div class="grid-content" style={{ width: `${edges.at(-1)}px`, height: `${headerHeight + rows.length * rowHeight}px` }}>
          <div role="row" aria-rowindex={1} class="grid-header">
            <div class="gutter" style={{ width: `${gutter}px` }} />
            {shownColumns.map(header)}
          </div>
          {shownRows.map((values, i) => (
            <div key={firstRow + i} role="row" aria-rowindex={firstRow + i + 2} class="grid-row" style={{ top: `${headerHeight + (firstRow + i) * rowHeight}px` }}>
              <div class="gutter" aria-hidden="true" style={{ width: `${gutter}px` }}>{count(firstRow + i + 1)}</div>
              {shownColumns.map((column) => cell(values, firstRow + i, column))}
            </div>
          ))}
        </div>
        {rows.length === 0 && <p class="note">No rows</p>}
      </div>
      {inspecting && head && <Inspector column={columns[head.column]!} value={rows[head.row]?.[head.column] ?? null} onClose={() => setInspecting(false)} />}
    </div>
  );
}

/** The whole of one value. */
function Inspector({ column, value, onClose }: { column: Column; value: Value; onClose: () => void }): VNode {
  const longest = 200_000;
  return (
    <aside class="inspector" aria-label="Value">
      <header>
        <b>{column.name}</b>
        <small>{column.type}</small>
        <IconButton icon="close" label="Close the value" onClick={onClose} />
      </header>
      <pre tabIndex={0}>{value ? value.slice(0, longest) : shownValue(value)}</pre>
      {value !== null && value.length > longest && <p class="note">The first {plural(longest, "character")}. Copy the cell for all of it.</p>}
    </aside>
  );
}
