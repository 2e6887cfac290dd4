import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { fetchFile, messageOf } from "../api/http";
import type { Message, QueryRequest } from "../api/types";
import { isMySQL, statements } from "../editor/dialect";
import type { Execution } from "../sheets";
import { Icon } from "../ui/icon";

const formats = [
  { label: "CSV for spreadsheets", note: "No value is taken for a formula", accept: "text/csv; spreadsheet=true", ending: "csv" },
  { label: "CSV", note: "Exact values, for programs", accept: "text/csv", ending: "csv" },
  { label: "Parquet", note: "Typed and compressed", accept: "application/vnd.apache.parquet", ending: "parquet" },
  { label: "Arrow", note: "An IPC file", accept: "application/vnd.apache.arrow.file", ending: "arrow" },
];

/** Asks for one result again: its statement after the script's settings, and with writes barred. */
function repeated({ run, request }: Execution, index: number): QueryRequest {
  const isSetting = (i: number): boolean => i < index && /^(SET|RESET)$/.test(run.results[i]?.tag ?? "");
  const sql = run.results.length === 1 && run.state === "done"
    ? request.sql
    : statements(request.sql, isMySQL(request.settings)).filter((_, i) => i === index || isSetting(i)).map(({ text }) => text).join("\n");
  return { sql, settings: { ...request.settings, default_transaction_read_only: "on" } };
}

/** The rows of a RETURNING cannot be had again. */
function isRepeatable({ run }: Execution, index: number): boolean {
  return /^(|SELECT.*|SHOW)$/.test(run.results[index]?.tag ?? "");
}

function saveAs(name: string, content: Blob): void {
  const link = Object.assign(document.createElement("a"), { download: name, href: URL.createObjectURL(content) });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function Download(props: { execution: Execution; index: number; name: string; onError: (error?: Message) => void }): VNode | null {
  const menu = useRef<HTMLDetailsElement>(null);
  const [running, setRunning] = useState<AbortController | undefined>(undefined);
  const close = (): void => menu.current?.removeAttribute("open");
  const leave = (): void => {
    menu.current?.querySelector("summary")?.focus();
    close();
  };

  async function download({ accept, ending }: (typeof formats)[number]): Promise<void> {
    const controller = new AbortController();
    leave();
    setRunning(controller);
    props.onError(undefined);
    try {
      saveAs(`${props.name}.${ending}`, await fetchFile(repeated(props.execution, props.index), accept, controller.signal));
    } catch (error) {
      if (!controller.signal.aborted) props.onError(messageOf(error));
    }
    setRunning(undefined);
  }

  if (!isRepeatable(props.execution, props.index)) return null;
  return (
    <>
      {running && <button type="button" class="button" onClick={() => running.abort()}><i class="spinner" />Cancel download</button>}
      <details class="menu" ref={menu} onKeyDown={(event) => event.key === "Escape" && leave()}
        onFocusOut={(event) => menu.current?.contains(event.relatedTarget as Node | null) || close()}>
        <summary class="button"><Icon name="download" />Download</summary>
        <div tabIndex={-1}>
          {formats.map((format) => (
            <button key={format.label} type="button" disabled={running !== undefined} onClick={() => void download(format)}>
              {format.label}<small>{format.note}</small>
            </button>
          ))}
          <p class="note">Runs the query again, for all of its rows.</p>
        </div>
      </details>
    </>
  );
}
