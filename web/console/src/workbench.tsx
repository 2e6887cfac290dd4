import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Session } from "./api/types";
import { Editor, focusEditor } from "./editor/editor";
import { Results } from "./results/results";
import { KeptSettings } from "./settings";
import { addSheet, chooseSheet, closeSheet, currentSheet, sheets } from "./sheets";
import { catalog } from "./sidebar/catalog";
import { hasSample } from "./sidebar/examples";
import { Examples, Sidebar } from "./sidebar/sidebar";
import { modifier } from "./ui/format";
import { Icon, IconButton } from "./ui/icon";
import { clamp, drag, Select } from "./ui/parts";
import { load, save } from "./ui/stored";

const engines = [{ value: undefined, label: "auto" }, { value: "gpu", label: "GPU only" }, { value: "cpu", label: "CPU only" }];

/** Spares the keyboard a walk through the sidebar and the toolbars. */
function switchPane(): void {
  const results = document.querySelector<HTMLElement>(".result [tabindex], .result select");
  if (results && document.activeElement?.closest(".editor")) results.focus();
  else focusEditor();
}

function onKeyDown(event: KeyboardEvent): void {
  if (event.altKey || document.querySelector("dialog[open]")) return;
  const sheet = currentSheet.value;
  if (event.key === "F6") switchPane();
  else if (!event.ctrlKey && !event.metaKey) return;
  else if (event.key === "Enter" && event.shiftKey) sheet.runStatement();
  else if (event.key === "Enter") sheet.run();
  else if (event.key === "e" && event.metaKey === (modifier === "⌘")) sheet.explain(); // On a Mac, Ctrl+E ends the line.
  else if (event.key === ".") sheet.cancel();
  else return;
  event.preventDefault();
  event.stopPropagation();
}

/** The query page. */
export function Workbench({ session }: { session: Session }): VNode {
  const sheet = currentSheet.value;
  const execution = sheet.execution.value;
  const [editorHeight, setEditorHeight] = useState(load("editorHeight", 210));
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    addEventListener("keydown", onKeyDown, { capture: true }); // ahead of the editor's own keys
    return () => removeEventListener("keydown", onKeyDown, { capture: true });
  }, []);

  function resize(height: number): void {
    const bounded = clamp(height, 60, main.current!.clientHeight - 180);
    setEditorHeight(bounded);
    save("editorHeight", bounded);
  }

  return (
    <div class="workbench">
      <Sidebar />
      <main ref={main}>
        <div class="sheet-bar">
          <Tabs />
          {!session.gpu_unavailable && <Select label="Engine" choices={engines} value={sheet.settings.value["gsql.engine"]} onChange={(value) => sheet.set("gsql.engine", value)} />}
          <button type="button" class="button" disabled={sheet.isRunning} title={`Draw the plan of the statement at the cursor (${modifier}+E)`} onClick={() => sheet.explain()}>
            <Icon name="plan" />Explain
          </button>
          <button type="button" class={`button run ${sheet.isRunning ? "danger" : "primary"}`} onClick={() => (sheet.isRunning ? sheet.cancel() : sheet.run())}>
            <Icon name={sheet.isRunning ? "stop" : "play"} />
            {sheet.isRunning ? "Cancel" : "Run"}
            <kbd aria-hidden="true">{modifier} {sheet.isRunning ? "." : "↵"}</kbd>
          </button>
        </div>
        <KeptSettings sheet={sheet} />
        <div class="editor-pane" style={{ height: `${editorHeight}px` }}><Editor sheet={sheet} /></div>
        <div class="divider" role="separator" tabIndex={0} aria-label="Height of the editor" aria-valuenow={editorHeight} aria-valuemax={innerHeight}
          onPointerDown={(down) => drag(down, (_, below) => resize(editorHeight + below))}
          onKeyDown={({ key }) => resize(editorHeight + (key === "ArrowDown" ? 24 : key === "ArrowUp" ? -24 : 0))} />
        {execution ? <Results key={execution} sheet={sheet} execution={execution} /> : <Welcome />}
      </main>
    </div>
  );
}

function Tabs(): VNode {
  return (
    <nav class="tabs" aria-label="Queries">
      {sheets.value.map((sheet) => (
        <div key={sheet} class="tab">
          <button type="button" aria-current={sheet === currentSheet.value} onClick={() => chooseSheet(sheet)}>
            {sheet.isRunning && <i class="spinner" />}
            <span>{sheet.title}</span>
          </button>
          <IconButton icon="close" label={`Close ${sheet.title}`} onClick={() => closeSheet(sheet)} />
        </div>
      ))}
      <IconButton icon="plus" label="New query" onClick={() => addSheet()} />
    </nav>
  );
}

function Welcome(): VNode | null {
  if (!catalog.value.loaded) return null;
  return (
    <section class="welcome scrolling">
      <div>
        <h2>Write a query and press <kbd>{modifier}</kbd> <kbd>Enter</kbd>, or start from an example</h2>
        <Examples />
        <p class="note">
          Drop a CSV or Parquet file anywhere to make a table of it.
          {!hasSample.value && <> Start the server with <code>--sample</code> for examples on a small shop.</>}
        </p>
      </div>
    </section>
  );
}
