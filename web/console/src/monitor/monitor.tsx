import type { ComponentChild, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { call, failure, messageOf } from "../api/http";
import type { Message, Session, Value } from "../api/types";
import { bytes, count, duration, moment } from "../ui/format";
import { Bar, Callout } from "../ui/parts";
import { Devices } from "./devices";
import { takeSnapshot, type Snapshot } from "./snapshot";

const pollInterval = 1000;
/** How many snapshots the trends show. */
const trendLength = 60;

/** Takes a snapshot each second while the page can be seen, and at once when `changed` does. */
function useSnapshots(changed: number): { snapshots: Snapshot[]; error?: Message } {
  const [state, setState] = useState<{ snapshots: Snapshot[]; error?: Message }>({ snapshots: [] });
  useEffect(() => {
    let stopped = false;
    async function poll(): Promise<void> {
      while (!stopped) {
        if (!document.hidden) {
          await takeSnapshot().then(
            (snapshot) => setState(({ snapshots }) => ({ snapshots: [...snapshots, snapshot].slice(-trendLength) })),
            (error) => setState(({ snapshots }) => ({ snapshots, error: messageOf(error) })),
          );
        }
        await new Promise((resolve) => setTimeout(resolve, pollInterval));
      }
    }
    void poll();
    return () => void (stopped = true);
  }, [changed]);
  return state;
}

/** A column of a list: its heading, its cells' class, and what they hold. */
type Field<T> = [heading: string, kind: string, content: (row: T) => ComponentChild];

function List<T>({ title, rows, none, keyOf, fields }: { title: string; rows: T[]; none: string; keyOf: (row: T) => Value; fields: Field<T>[] }): VNode {
  return (
    <section class="card" aria-label={title}>
      <header><h2>{title}</h2></header>
      {rows.length === 0 ? <p class="note">{none}</p> : (
        <table class="list">
          <thead><tr>{fields.map(([heading, kind]) => <th key={heading} class={kind}>{heading}</th>)}</tr></thead>
          <tbody>
            {rows.map((row) => <tr key={keyOf(row)}>{fields.map(([heading, kind, content]) => <td key={heading} class={kind}>{content(row)}</td>)}</tr>)}
          </tbody>
        </table>
      )}
    </section>
  );
}

const seconds = (value: Value): string => (value === null ? "" : duration(Math.max(0, 1000 * Number(value))));
const text = (query: Value): VNode => <code title={query ?? ""}>{query}</code>;

export function Monitor({ session }: { session: Session }): VNode {
  const [actions, setActions] = useState(0);
  const [refusal, setRefusal] = useState<Message | undefined>(undefined);
  const { snapshots, error } = useSnapshots(actions);
  const now = snapshots.at(-1);

  /** A button for a function that returns whether it found its target. */
  function action(label: string, name: string, target: Value): VNode {
    async function act(): Promise<void> {
      const outcome = await call(name, target).then((found) => (found === "t" ? undefined : failure("42704", "it had already ended").failure), messageOf);
      setRefusal(outcome);
      setActions((done) => done + 1);
    }
    return <button type="button" class="button danger" onClick={() => void act()}>{label}</button>;
  }

  const largest = Number(now?.resident[0]?.bytes);
  return (
    <main class="monitor scrolling">
      {error && <Callout message={error} />}
      {refusal && <Callout message={refusal} />}
      {now && (
        <>
          <Devices session={session} snapshots={snapshots} />
          <List title="Running queries" none="No query is running." rows={now.sessions} keyOf={(row) => row.pid} fields={[
            ["PID", "number", (row) => row.pid],
            ["Role", "", (row) => row.role],
            ["Application", "", (row) => row.application],
            ["State", "", (row) => (row.waiting_for ? `waiting for ${row.waiting_for}` : row.state)],
            ["For", "number", (row) => seconds(row.seconds)],
            ["Query", "wide", (row) => text(row.query)],
            ["", "number", (row) => row.state?.startsWith("idle")
              ? action("Disconnect", "pg_terminate_backend", row.pid)
              : action("Cancel", "pg_cancel_backend", row.pid)],
          ]} />
          <List title="Leases" none="No result is leased. A client gets a lease from gsql_export_gpu or gsql_export_host." rows={now.leases} keyOf={(row) => row.id} fields={[
            ["Lease", "wide", (row) => text(row.id)],
            ["Role", "", (row) => row.role],
            ["Memory", "", (row) => `${row.on_gpu === "t" ? "GPU" : "host"}, by ${row.delivery}`],
            ["Size", "number", (row) => bytes(Number(row.bytes))],
            ["Rows", "number", (row) => count(Number(row.row_count))],
            ["Age", "number", (row) => seconds(row.seconds)],
            ["Expires in", "number", (row) => (row.seconds_left === null ? "never" : Number(row.seconds_left) < 0 ? "expired" : seconds(row.seconds_left))],
            ["", "number", (row) => action("Close", "gsql_lease_close", row.id)],
          ]} />
          {!session.gpu_unavailable && (
            <List title="Resident on the GPU" none="No column is resident. A query uploads those that it reads." rows={now.resident} keyOf={(row) => `${row.schema}.${row.name}`} fields={[
              ["Table", "code", (row) => `${row.schema}.${row.name}`],
              ["Columns", "number", (row) => row.columns],
              ["Size", "number", (row) => bytes(Number(row.bytes))],
              ["", "wide", (row) => <Bar share={Number(row.bytes) / largest} label="Size beside the largest" />],
            ]} />
          )}
          <List title="Recent statements" none="No statement has run." rows={now.recent} keyOf={(row) => row.id} fields={[
            ["Started", "", (row) => moment(new Date(1000 * Number(row.started)))],
            ["Role", "", (row) => row.role],
            ["Engine", "", (row) => row.engine && <span class={`badge ${row.engine === "cpu" ? "cpu" : "gpu"}`} title={row.reason ?? ""}>{row.engine.toUpperCase()}</span>],
            ["Time", "number", (row) => duration(Number(row.milliseconds))],
            ["Rows", "number", (row) => (row.sqlstate ? <span class="badge error" title={row.error ?? ""}>{row.sqlstate}</span> : row.row_count && count(Number(row.row_count)))],
            ["Statement", "wide", (row) => <>{text(row.query)}{row.error && <small class="failed">{row.error}</small>}</>],
          ]} />
        </>
      )}
    </main>
  );
}
