import type { Signal } from "@preact/signals";
import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import uPlot from "uplot";
import type { Column, Row } from "../api/types";
import { Empty, Select, useSize } from "../ui/parts";
import { theme } from "../ui/theme";
import { chartData, maxSeries, suggestAxes, type Axes, type ChartData, type ChartKind } from "./chart-data";
import { chartOptions } from "./chart-options";
import { kindOf } from "./values";

/** The axes that the user chose, which hold for later results with the same columns. */
export type ChartChoice = { columns: string; axes: Axes } | undefined;

export function Chart({ kind, columns, rows, choice }: { kind: ChartKind; columns: Column[]; rows: Row[]; choice: Signal<ChartChoice> }): VNode {
  const chosen = choice.value?.columns === JSON.stringify(columns) ? choice.value.axes : undefined;
  const setChosen = (axes: Axes): void => void (choice.value = { columns: JSON.stringify(columns), axes });
  const axes = useMemo(() => chosen ?? suggestAxes(kind, columns, rows), [chosen, kind, rows]);
  const data = useMemo(() => chartData(kind, columns, rows, axes), [kind, axes, rows]);
  if (axes.ys.length === 0) return <Empty icon={kind} title="Nothing to plot">A chart needs a column of numbers.</Empty>;

  const choices = columns.map(({ name }, value) => ({ value, label: name }));
  const toggle = (y: number): void => {
    const ys = axes.ys.includes(y) ? axes.ys.filter((other) => other !== y) : [...axes.ys, y];
    if (ys.length > 0) setChosen({ ...axes, ys: ys.slice(-maxSeries) });
  };
  return (
    <div class="chart">
      <div class="chart-controls">
        <Select label="X" choices={[...choices, { value: -1, label: "(row number)" }]} value={axes.x} onChange={(x) => setChosen({ ...axes, x })} />
        <div class="field" role="group" aria-label="Y">
          <span>Y</span>
          {choices.filter(({ value }) => kindOf(columns[value]!) === "number" && (value !== axes.x || axes.ys.includes(value))).map(({ value, label }) => (
            <button key={value} type="button" class="chip" aria-pressed={axes.ys.includes(value)} onClick={() => toggle(value)}>{label}</button>
          ))}
        </div>
        <Select label="Split by" choices={[{ value: -1, label: "(nothing)" }, ...choices]} value={axes.split} onChange={(split) => setChosen({ ...axes, split })} />
        <span class="note">{data.notes.join(" ")}</span>
      </div>
      {data.xs.length > 0
        ? <Plot kind={kind} data={data} xLabel={columns[axes.x]?.name ?? "row"} isSplit={axes.split >= 0} />
        : <Empty icon={kind} title="Nothing to plot">No row has a place on the x axis.</Empty>}
    </div>
  );
}

function Plot({ kind, data, xLabel, isSplit }: { kind: ChartKind; data: ChartData; xLabel: string; isSplit: boolean }): VNode {
  const [area, legend] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const plot = useRef<uPlot | undefined>(undefined);
  const size = useSize(area);
  useLayoutEffect(() => {
    const options = chartOptions(kind, data, xLabel, isSplit);
    const mount = (_: uPlot, table: HTMLElement): void => legend.current!.replaceChildren(table);
    const drawn = new uPlot({ ...options, ...size, legend: { ...options.legend, mount } }, [data.xs, ...data.series.map(({ ys }) => ys)], area.current!);
    plot.current = drawn;
    return () => drawn.destroy();
  }, [data, theme.value]);
  useLayoutEffect(() => plot.current?.setSize(size), [size]);
  return (
    <>
      <div class="plot" ref={area} role="img" aria-label={`${kind} chart of ${data.series.map(({ label }) => label).join(", ")} by ${xLabel}`} />
      <div class="legend" ref={legend} />
    </>
  );
}
