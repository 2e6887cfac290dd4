import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Result } from "../api/run";
import { approximate, bytes, compact, count, duration, plural, sentence } from "../ui/format";
import { Bar, useSize } from "../ui/parts";

// The document of EXPLAIN (FORMAT JSON). What is optional needs ANALYZE.

interface Pipeline {
  operators: string[];
  estimated_rows: number;
  rows?: number;
  time_ms?: number;
  rows_read?: number;
  bytes_read?: number;
}

interface Stage {
  stage: number;
  inputs: number[];
  engine: "cpu" | "gpu";
  reason?: string;
  estimated_rows: number;
  rows?: number;
  time_ms?: number;
  strategies?: string[];
  pipelines: Pipeline[];
}

export interface Plan {
  stages: Stage[];
  device?: string;
  compile_ms?: number;
  transfer_ms?: number;
}

export function planOf({ tag, rows }: Result): Plan | undefined {
  const text = rows[0]?.[0];
  return tag === "EXPLAIN" && text?.startsWith("{") ? (JSON.parse(text) as Plan) : undefined;
}

/** Puts the last stage in the last column, and each other one before all that read it. */
function layers(stages: Stage[]): Stage[][] {
  const depths = new Map<number, number>();
  for (const { stage, inputs } of stages.toReversed()) {
    for (const input of inputs) depths.set(input, Math.max(depths.get(input) ?? 0, (depths.get(stage) ?? 0) + 1));
  }
  const columns: Stage[][] = [];
  for (const stage of stages) (columns[depths.get(stage.stage) ?? 0] ??= []).push(stage);
  return columns.reverse();
}

/** Returns a curve from each stage's card to those of the stages that read it. */
function connect(drawing: HTMLElement, stages: Stage[]): string[] {
  const card = (stage: number): HTMLElement => drawing.querySelector(`[data-stage="${stage}"]`)!;
  const middle = (element: HTMLElement): number => element.offsetTop + element.offsetHeight / 2;
  return stages.flatMap(({ stage, inputs }) =>
    inputs.map((input) => {
      const [from, to] = [card(input), card(stage)];
      const [x1, y1, x2, y2] = [from.offsetLeft + from.offsetWidth, middle(from), to.offsetLeft - 1, middle(to)];
      return `M${x1} ${y1}H${x2 - 46}C${x2 - 20} ${y1} ${x2 - 32} ${y2} ${x2 - 8} ${y2}H${x2}m-5 -4l5 4l-5 4`;
    }),
  );
}

function Figure({ label, value }: { label: string; value: string }): VNode {
  return <div><dt>{label}</dt><dd>{value}</dd></div>;
}

export function PlanView({ plan }: { plan: Plan }): VNode {
  const { stages } = plan;
  const drawing = useRef<HTMLDivElement>(null);
  const size = useSize(drawing);
  const [curves, setCurves] = useState<string[]>([]);
  useLayoutEffect(() => setCurves(connect(drawing.current!, stages)), [plan, size]);

  const total = stages.reduce((sum, stage) => sum + (stage.time_ms ?? 0), 0);
  const onGPU = stages.filter((stage) => stage.engine === "gpu").length;
  const sharedReason = stages.every((stage) => stage.reason === stages[0]?.reason) ? stages[0]?.reason : undefined;
  const orNone = (ms?: number): string => (ms === undefined ? "none" : duration(ms));
  return (
    <div class="plan">
      <dl class="figures">
        {stages[0]?.time_ms === undefined ? <Figure label="Not run" value="estimates only" /> : (
          <>
            <Figure label="Time in stages" value={duration(total)} />
            <Figure label="Kernel compilation" value={orNone(plan.compile_ms)} />
            <Figure label="Transfers" value={orNone(plan.transfer_ms)} />
          </>
        )}
        <Figure label="On the GPU" value={`${onGPU} of ${plural(stages.length, "stage")}`} />
        {plan.device && <Figure label="Device" value={plan.device} />}
        {sharedReason && <Figure label="Why on the CPU" value={sharedReason} />}
      </dl>
      <div class="scrolling" tabIndex={0} role="group" aria-label="Stages">
        <div class="drawing" ref={drawing}>
          <svg aria-hidden="true">{curves.map((curve, i) => <path key={i} d={curve} />)}</svg>
          {layers(stages).map((layer, i) => (
            <div key={i} class="layer">
              {layer.map((stage) => <StageCard key={stage.stage} stage={stage} total={total} showReason={!sharedReason} />)}
            </div>
          ))}
        </div>
      </div>
    </div>
  );
}

function StageCard({ stage, total, showReason }: { stage: Stage; total: number; showReason: boolean }): VNode {
  const { time_ms: time, rows } = stage;
  return (
    <section class={`stage ${stage.engine}`} data-stage={stage.stage} aria-label={`Stage ${stage.stage}`}>
      <header>
        <b>Stage {stage.stage}</b>
        <span class={`badge ${stage.engine}`}>{stage.engine.toUpperCase()}</span>
        {time !== undefined && <span class="time">{duration(time)} <small>{Math.round((100 * time) / total || 0)}%</small></span>}
      </header>
      {time !== undefined && <Bar share={time / total} label="Share of the time" />}
      {showReason && stage.reason && <p class="reason">{sentence(stage.reason)}</p>}
      {stage.pipelines.map((pipeline, i) => <PipelineSteps key={i} pipeline={pipeline} />)}
      <footer>
        {rows !== undefined && <b>{plural(rows, "row")}</b>}
        <span>{compact(stage.estimated_rows)} {rows === undefined ? "rows " : ""}estimated</span>
        {[...new Set(stage.strategies)].map((strategy) => <span key={strategy} class="badge">{strategy}</span>)}
      </footer>
    </section>
  );
}

function PipelineSteps({ pipeline }: { pipeline: Pipeline }): VNode {
  const { rows = 0, rows_read: read = 0, bytes_read: size, time_ms: time } = pipeline;
  return (
    <div class="pipeline">
      <ol>
        {pipeline.operators.map((operator, i) => {
          const name = /^\w+( join)?/.exec(operator)?.[0] ?? "";
          return <li key={i} title={operator}><span><b>{name}</b>{operator.slice(name.length)}</span></li>;
        })}
      </ol>
      {time !== undefined && (
        <p class="measured">
          <span title={`${count(read)} rows read, ${count(rows)} passed`}>{compact(read)} → {compact(rows)} rows</span>
          <span>{duration(time)}</span>
          {size !== undefined && time > 0 && <span title={`${bytes(size)} in the scanned columns`}>{approximate(size / time / 1e6)} GB/s</span>}
        </p>
      )}
    </div>
  );
}
