import uPlot from "uplot";
import { color } from "../ui/theme";
import type { ChartData, ChartKind } from "./chart-data";

const font = "12px Inter, system-ui, sans-serif";
const labelCharacterWidth = 7;

/** Draws each series' bars side by side within their slots. */
function bars(seriesCount: number): uPlot.Series.PathBuilder {
  return (plot, index, first, last) => {
    const slot = Math.min(0.8 * (plot.valToPos(1, "x", true) - plot.valToPos(0, "x", true)), 80 * seriesCount * uPlot.pxRatio);
    const [width, base, fill] = [slot / seriesCount, plot.valToPos(0, "y", true), new Path2D()];
    for (let i = first; i <= last; i++) {
      const y = plot.data[index]![i];
      if (typeof y !== "number") continue;
      const left = plot.valToPos(i, "x", true) - slot / 2 + (index - 1) * width;
      fill.rect(left, base, width > 4 ? width - 1 : width, plot.valToPos(y, "y", true) - base);
    }
    return { fill };
  };
}

/** Draws dots one at a time, since filling one path of 100,000 takes seconds. */
function dots(fill: string): uPlot.Series.PathBuilder {
  return (plot, index, first, last) => {
    const { ctx, bbox } = plot;
    const many = last - first > 5000;
    const radius = (many ? 1 : 3) * uPlot.pxRatio;
    ctx.save();
    ctx.beginPath();
    ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
    ctx.clip();
    Object.assign(ctx, { fillStyle: fill, globalAlpha: many ? 0.45 : 0.75 });
    for (let i = first; i <= last; i++) {
      const value = plot.data[index]![i];
      if (typeof value !== "number") continue;
      const [x, y] = [plot.valToPos(plot.data[0][i]!, "x", true), plot.valToPos(value, "y", true)];
      if (many) {
        ctx.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
      } else {
        ctx.beginPath();
        ctx.arc(x, y, radius, 0, 2 * Math.PI);
        ctx.fill();
      }
    }
    ctx.restore();
    return null;
  };
}

/** Labels some ticks as briefly as still tells them apart. */
function tickLabels(ticks: number[]): string[] {
  const large = ticks.some((tick) => Math.abs(tick) >= 100_000);
  const notation = ticks.some((tick) => Math.abs(tick) >= 1e15) ? "scientific" : large ? "compact" : "standard";
  const format = new Intl.NumberFormat("en", { notation, maximumSignificantDigits: 12, useGrouping: ticks.some((tick) => Math.abs(tick) >= 10_000) });
  return ticks.map((tick) => format.format(tick));
}

/** Returns an axis whose labels slant before any is dropped, and the room that they then need on the left. */
function categoryAxis(labels: string[]): { axis: uPlot.Axis; overhang: (plot: uPlot) => number } {
  const short = labels.map((label) => (label.length > 24 ? `${label.slice(0, 23)}…` : label));
  const width = short.reduce((most, label) => Math.max(most, label.length), 1) * labelCharacterWidth + 12;
  const slants = (plot: uPlot): boolean => labels.length * width > plot.width - 100;
  const slanted = width * Math.SQRT1_2;
  const axis: uPlot.Axis = {
    grid: { show: false },
    space: (plot) => (slants(plot) ? 18 : width),
    rotate: (plot) => (slants(plot) ? 45 : 0),
    size: (plot) => (slants(plot) ? 16 + slanted : 30),
    incrs: [1, 10, 100, 1000, 10_000].flatMap((power) => [power, 2 * power, 5 * power]),
    values: (_, ticks) => ticks.map((tick) => short[tick] ?? ""),
  };
  return { axis, overhang: (plot) => (slants(plot) ? Math.max(0, slanted - 60) : 0) };
}

function xRange(kind: ChartKind, data: ChartData): uPlot.Range.Function {
  return (_, least, most) => {
    const margin = data.xKind === "other" ? 0.5 : least === most ? Math.max(1, Math.abs(least) / 1e6) : kind === "scatter" ? (most - least) / 50 : 0;
    return [least - margin, most + margin];
  };
}

export function chartOptions(kind: ChartKind, data: ChartData, xLabel: string, isSplit: boolean): Omit<uPlot.Options, "width" | "height"> {
  const axis: uPlot.Axis = { font, stroke: color("quiet"), ticks: { show: false }, grid: { stroke: color("line-soft"), width: 1 } };
  const categories = categoryAxis(data.labels);
  const xAxis: Record<string, uPlot.Axis> = { other: categories.axis, number: { space: 90, values: (_, ticks) => tickLabels(ticks) }, time: { space: 70 } };
  const series = data.series.map(({ label, texts }, i): uPlot.Series => {
    const stroke = color(`series-${i + 1}`);
    const drawing: Record<ChartKind, uPlot.Series> = {
      line: { width: 2, spanGaps: isSplit, points: { size: 5, fill: stroke } },
      bar: { fill: stroke, paths: bars(data.series.length), points: { show: false } },
      scatter: { paths: dots(stroke), points: { show: false } },
    };
    return { label, stroke, value: (_plot, _y, _series, slot) => (slot === null ? "" : (texts[slot] ?? "")), ...drawing[kind] };
  });
  return {
    padding: [12, 32, 0, categories.overhang],
    tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), "UTC"),
    cursor: { y: false, points: { show: kind !== "bar" ? undefined : false }, drag: { x: data.xKind !== "other" } },
    legend: { markers: { width: 0, fill: (_, index) => color(`series-${index}`) } },
    scales: {
      x: { time: data.xKind === "time", range: xRange(kind, data) },
      y: kind === "bar" ? { range: (_, least, most) => [Math.min(0, 1.05 * least), Math.max(0, 1.05 * most) || (least < 0 ? 0 : 1)] } : {},
    },
    axes: [
      { ...axis, size: data.xKind === "time" ? 44 : 30, ...xAxis[data.xKind] },
      { ...axis, values: (_, ticks) => tickLabels(ticks), size: (_, labels) => 24 + labelCharacterWidth * Math.max(3, ...(labels ?? []).map((text) => text.length)) },
    ],
    series: [{ label: xLabel, value: (_plot, _x, _series, slot) => (slot === null ? "" : (data.xTexts[slot] ?? "")) }, ...series],
  };
}
