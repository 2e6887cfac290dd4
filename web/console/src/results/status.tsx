import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Result, Run } from "../api/run";
import type { Progress } from "../api/types";
import { compact, count, duration, plural } from "../ui/format";
import { Icon } from "../ui/icon";
import { Bar } from "../ui/parts";

/** The share of the work that is done, if the estimate for it has held so far. */
export function shareDone(progress?: Progress): number | undefined {
  if (!progress) return undefined;
  const { rows_read: rows, rows_expected: expectedRows, bytes_read: read = 0, bytes_expected: size = 0 } = progress;
  const share = expectedRows > 0 ? rows / expectedRows : read / size;
  return share > 0 && share <= 1 ? share : undefined;
}

function whereRead({ rows_read: rows, rows_read_on_gpu: onGPU }: Progress): string {
  return `${compact(rows)} ${rows === 1 ? "row" : "rows"} read on the ${onGPU === 0 ? "CPU" : onGPU < rows ? "GPU and the CPU" : "GPU"}`;
}

function rowsShown(run: Run, { rows, truncated, tag }: Result): VNode {
  const total = Number(/\d+$/.exec(tag ?? "")?.[0]);
  if (truncated) {
    return <span class="cut"><Icon name="warning" />Cut short: the first {count(rows.length)} {total ? `of ${count(total)} ` : ""}rows are shown</span>;
  }
  if (tag === undefined && run.state !== "running") return <span class="cut"><Icon name="warning" />Incomplete: {plural(rows.length, "row")}</span>;
  return <span>{plural(rows.length, "row")}</span>;
}

const states = { running: "Running", done: "Done", failed: "Failed", canceled: "Canceled" };

export function Status({ run, result }: { run: Run; result?: Result }): VNode {
  run.watch();
  const running = run.state === "running";
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = running ? setInterval(() => setTick((tick) => tick + 1), 100) : undefined;
    return () => clearInterval(timer);
  }, [running]);
  const share = shareDone(run.progress);
  const rolledBack = !running && run.state !== "done" && run.results.some(({ tag, columns }) => tag && !(columns && tag.startsWith("SELECT")));
  return (
    <footer class={`status ${run.state}`}>
      <b role="status">
        {running ? <i class="spinner" /> : <Icon name={run.state === "done" ? "check" : "close"} />}
        {states[run.state]}
      </b>
      <span>{duration(running ? Math.round(run.elapsed) : run.elapsed)}</span>
      {result?.columns && result.tag !== "EXPLAIN" && rowsShown(run, result)}
      {rolledBack && <span class="cut">Uncommitted changes are rolled back</span>}
      {running && <Bar share={share} label="Progress" role="progressbar" />}
      {running && share !== undefined && <span>{Math.floor(100 * share)}%</span>}
      {run.progress && run.progress.rows_read > 0 && <span class="read">{whereRead(run.progress)}</span>}
    </footer>
  );
}
