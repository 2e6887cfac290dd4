import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Result } from "../api/run";
import type { Message } from "../api/types";
import { moveCursor } from "../editor/editor";
import type { Execution, Sheet, View } from "../sheets";
import { Callout, Empty, Select, Switch, type Choice } from "../ui/parts";
import { Chart } from "./chart";
import { Download } from "./download";
import { Grid } from "./grid";
import { planOf, PlanView, type Plan } from "./plan";
import { Status } from "./status";
import { Summary } from "./summary";

const views: Choice<View>[] = [
  { value: "table", label: "Table", icon: "table" },
  { value: "line", label: "Line", icon: "line" },
  { value: "bar", label: "Bar", icon: "bar" },
  { value: "scatter", label: "Scatter", icon: "scatter" },
  { value: "summary", label: "Summary", icon: "summary" },
];

const planViews: Choice<boolean>[] = [
  { value: false, label: "Plan", icon: "plan" },
  { value: true, label: "JSON", icon: "code" },
];

/** The results of one execution. At first it shows the last that has rows. */
export function Results({ sheet, execution }: { sheet: Sheet; execution: Execution }): VNode {
  const { run } = execution;
  run.watch();
  const [chosen, setChosen] = useState<number | undefined>(undefined);
  const [asJSON, setAsJSON] = useState(false);
  const [downloadError, setDownloadError] = useState<Message | undefined>(undefined);
  const withRows = run.results.findLastIndex((result) => result.columns && (result.rows.length > 0 || result.tag !== undefined));
  const index = chosen ?? (withRows < 0 ? run.results.findLastIndex((result) => result.tag !== undefined) : withRows);
  const result = run.results[index];
  const plan = useMemo(() => result && planOf(result), [result?.rows, result?.tag]);

  const at = execution.errorAt.value;
  const line = at === undefined ? undefined : sheet.editor.peek().doc.lineAt(Math.min(at, sheet.editor.peek().doc.length)).number;
  const statementChoices = run.results.map(({ tag }, value) => ({ value, label: `${value + 1}. ${tag || "SELECT"}` }));
  return (
    <section class="results" aria-label="Results">
      <div class="messages">
        {run.error && (
          <Callout message={run.error}>
            {at !== undefined && <button type="button" class="link" onClick={() => moveCursor(at)}>Go to line {line}</button>}
          </Callout>
        )}
        {downloadError && <Callout message={downloadError} />}
        {run.notices.map((notice, i) => <Callout key={i} message={notice} />)}
      </div>
      {result && (result.columns || run.results.length > 1) && (
        <div class="toolbar">
          {plan && <Switch label="View" choices={planViews} value={asJSON} onChange={setAsJSON} />}
          {!plan && result.columns && <Switch label="View" choices={views} value={sheet.view.value} onChange={(view) => (sheet.view.value = view)} />}
          <span class="spacer" />
          {run.results.length > 1 && <Select label="Statement" choices={statementChoices} value={index} onChange={setChosen} />}
          {result.columns && <Download execution={execution} index={index} name={sheet.title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "_")} onError={setDownloadError} />}
        </div>
      )}
      <div class="result" key={index}>
        {result?.columns ? <Rows result={result} sheet={sheet} plan={plan} asJSON={asJSON} /> : <Outcome execution={execution} result={result} />}
      </div>
      <Status run={run} result={result} />
    </section>
  );
}

function Rows({ result, sheet, plan, asJSON }: { result: Result; sheet: Sheet; plan?: Plan; asJSON: boolean }): VNode {
  const { columns = [], rows } = result;
  const view = sheet.view.value;
  if (plan) return asJSON ? <pre class="scrolling document" tabIndex={0}>{rows[0]?.[0]}</pre> : <PlanView plan={plan} />;
  if (view === "table") return <Grid columns={columns} rows={rows} />;
  return view === "summary" ? <Summary columns={columns} rows={rows} /> : <Chart kind={view} columns={columns} rows={rows} choice={sheet.chart} />;
}

/** What stands in place of rows. */
function Outcome({ execution: { run, request }, result }: { execution: Execution; result?: Result }): VNode | null {
  run.watch();
  const isFleeting = /^(PREPARE|DECLARE CURSOR)$/.test(result?.tag ?? "") || /\bcreate\s+temp/i.test(request.sql);
  switch (run.state) {
    case "running":
      return <Empty icon="pulse" title="Waiting for rows" />;
    case "done":
      return (
        <Empty icon="check" title={result?.tag ?? "Nothing to run"}>
          {isFleeting && "Each run is a session of its own, so this has ended again. Run it together with the statements that need it."}
          {result?.tag === "SET" && run.settings && "It holds for the later runs in this tab."}
        </Empty>
      );
    case "canceled":
      return <Empty icon="stop" title="Canceled" />;
    case "failed":
      return null;
  }
}
