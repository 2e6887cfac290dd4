import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { failure, messageOf, send, sendFile, session } from "../api/http";
import { Run } from "../api/run";
import type { Message } from "../api/types";
import { quoted } from "../editor/dialect";
import { page } from "../page";
import { Grid } from "../results/grid";
import { shareDone } from "../results/status";
import { browse } from "../sheets";
import { bytes, count, plural } from "../ui/format";
import { Bar, Callout, Dialog } from "../ui/parts";
import { ReadingOptions, type Reading } from "./options";

function tableNameOf(file: File): string {
  return file.name.replace(/(\.[a-z]+)?(\.gz|\.zst)?$/i, "").toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "_");
}

/** Sends a file, and has the server discard it when the component goes. Path is set once it is there. */
function useUpload(file: File): { path?: string; sent: number; error?: Message } {
  const [path, setPath] = useState<string | undefined>(undefined);
  const [sent, setSent] = useState(0);
  const [error, setError] = useState<Message | undefined>(undefined);
  useEffect(() => {
    const limit = session.value?.upload_limit_bytes ?? Infinity;
    if (file.size > limit) return setError(failure("54000", `the file is larger than ${bytes(limit)}`, "Use gsqld load, which has no limit.").failure);
    const controller = new AbortController();
    sendFile(file, setSent, controller.signal).then((id) => setPath(`api/uploads/${id}`), (cause) => setError(messageOf(cause)));
    return () => controller.abort();
  }, [file]);
  return { path, sent, error };
}

export function UploadDialog({ file, onClose }: { file: File; onClose: () => void }): VNode {
  const { path, sent, error: sendError } = useUpload(file);
  const [reading, setReading] = useState<Reading>({ options: {} });
  const [table, setTable] = useState(tableNameOf(file));
  const [creation, setCreation] = useState<Run | undefined>(undefined);
  const preview = useMemo(() => (path ? new Run(`${path}/preview`, reading) : undefined), [path, reading]);
  useEffect(() => () => preview?.cancel(), [preview]);
  preview?.watch();
  creation?.watch();

  function discard(): void {
    creation?.cancel();
    if (path) send("DELETE", path).catch(() => undefined); // Otherwise it expires.
  }
  useEffect(() => {
    addEventListener("pagehide", discard);
    return () => removeEventListener("pagehide", discard);
  });

  async function create(): Promise<void> {
    const run = new Run(`${path}/table`, { ...reading, table });
    setCreation(run);
    await run.ended;
    if (run.state !== "done") return;
    onClose();
    page.value = "query";
    browse(quoted(table), table);
  }

  function close(): void {
    discard();
    onClose();
  }

  const error = sendError ?? preview?.error ?? creation?.error;
  const result = preview?.state === "done" ? preview.results[0] : undefined;
  const creating = creation?.state === "running";
  const step = sendError ? undefined
    : !preview ? { label: `Sending ${bytes(sent)} of ${bytes(file.size)}`, share: sent / file.size }
    : preview.state === "running" ? { label: "Finding the columns' types", share: shareDone(preview.progress) }
    : creating ? { label: `Loading: ${plural(creation.progress?.rows_read ?? 0, "row")}`, share: shareDone(creation.progress) }
    : undefined;
  return (
    <Dialog title={`Table from ${file.name}`} kind="upload" onClose={close}>
      <fieldset disabled={creating}>
        <ReadingOptions name={file.name} reading={reading} onChange={setReading} />
      </fieldset>
      {error && <Callout message={error} />}
      <div class="preview">{result?.columns && <Grid columns={result.columns} rows={result.rows} />}</div>
      <form onSubmit={(event) => {
        event.preventDefault();
        void create();
      }}>
        <div class="step" role="status">
          {step && <Bar share={step.share} label="Progress" role="progressbar" />}
          {step?.label ?? (result && `${bytes(file.size)} · ${plural(result.columns?.length ?? 0, "column")} · ${result.truncated ? `the first ${count(result.rows.length)} rows` : plural(result.rows.length, "row")}`)}
        </div>
        <label class="field">
          <span>Table name</span>
          <input required autofocus spellcheck={false} value={table} readOnly={creating} onInput={(event) => setTable(event.currentTarget.value)} />
        </label>
        <button type="button" class="button" onClick={close}>Cancel</button>
        <button class="button primary" disabled={!result || creating}>Create table</button>
      </form>
    </Dialog>
  );
}
