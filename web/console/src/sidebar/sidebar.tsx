import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { openSheet } from "../sheets";
import { duration, moment } from "../ui/format";
import { Icon, IconButton } from "../ui/icon";
import { Empty, Switch } from "../ui/parts";
import { offerFiles } from "../upload/drop";
import { refreshCatalog } from "./catalog";
import { examples, runExample } from "./examples";
import { clearHistory, history } from "./history";
import { Tables } from "./tables";

const panels = ["Tables", "History", "Examples"];

export function Sidebar(): VNode {
  const [panel, setPanel] = useState("Tables");
  const [filter, setFilter] = useState("");
  const picker = useRef<HTMLInputElement>(null);
  const choose = (next: string): void => {
    setPanel(next);
    setFilter("");
  };
  return (
    <aside class="sidebar" aria-label="Sidebar">
      <Switch label="Panel" choices={panels.map((label) => ({ value: label, label }))} value={panel} onChange={choose} />
      {panel !== "Examples" && (
        <div class="filter">
          <input type="search" placeholder="Filter" aria-label="Filter" value={filter} onInput={(event) => setFilter(event.currentTarget.value)} />
          {panel === "Tables"
            ? <IconButton icon="refresh" label="Refresh the tables" onClick={() => void refreshCatalog()} />
            : <button type="button" class="link" onClick={clearHistory}>Clear</button>}
        </div>
      )}
      <div class="scrolling">
        {panel === "Tables" && <Tables filter={filter.toLowerCase()} />}
        {panel === "History" && <History filter={filter.toLowerCase()} />}
        {panel === "Examples" && <Examples />}
      </div>
      <button type="button" class="button add-file" onClick={() => picker.current!.click()}>
        <Icon name="upload" />Table from a file
      </button>
      <input ref={picker} type="file" multiple hidden onChange={({ currentTarget }) => {
        offerFiles(currentTarget.files);
        currentTarget.value = "";
      }} />
    </aside>
  );
}

function History({ filter }: { filter: string }): VNode {
  const entries = history.value.filter(({ sql }) => sql.toLowerCase().includes(filter));
  if (entries.length === 0) return <Empty icon="refresh" title={filter ? "No query matches" : "Nothing has run yet"}>The history stays in this browser.</Empty>;
  return (
    <>
      {entries.map(({ sql, at, elapsed = 0, state }) => (
        <button key={sql} type="button" class="entry" onClick={() => openSheet(sql)}>
          <code>{sql.slice(0, 300)}</code>
          <small>{moment(new Date(at))} · {state === "done" ? duration(elapsed) : <span class={state}>{state ?? "closed"}</span>}</small>
        </button>
      ))}
    </>
  );
}

export function Examples(): VNode {
  return (
    <div class="examples">
      {examples.value.map((example) => (
        <button key={example.title} type="button" class="entry" onClick={() => runExample(example)}>
          <Icon name={example.view} />
          <b>{example.title}</b>
          <small>{example.about}</small>
        </button>
      ))}
    </div>
  );
}
