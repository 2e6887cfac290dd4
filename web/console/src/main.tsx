import { effect, signal, untracked } from "@preact/signals";
import { render, type VNode } from "preact";
import { useState } from "preact/hooks";
import { connect, isLoggedIn, logOut, messageOf, session } from "./api/http";
import type { Message, Session } from "./api/types";
import { Login } from "./login";
import { Monitor } from "./monitor/monitor";
import { page, type Page } from "./page";
import { restoreSheets } from "./sheets";
import { Shortcuts } from "./shortcuts";
import { refreshCatalog } from "./sidebar/catalog";
import { restoreHistory } from "./sidebar/history";
import "./styles/index.css";
import { Icon, IconButton } from "./ui/icon";
import { Callout, Switch, type Choice } from "./ui/parts";
import { theme, toggleTheme } from "./ui/theme";
import { DropTarget } from "./upload/drop";
import { Workbench } from "./workbench";

const pages: Choice<Page>[] = [
  { value: "query", label: "Query", icon: "code" },
  { value: "monitor", label: "Monitor", icon: "pulse" },
];

function Header({ session }: { session: Session }): VNode {
  const [showingKeys, setShowingKeys] = useState(false);
  const isDark = theme.value === "dark";
  return (
    <header class="top">
      <h1><img src="static/icon.svg" alt="" />gsqld</h1>
      <Switch label="Page" choices={pages} value={page.value} onChange={(next) => (page.value = next)} />
      <span class="spacer" />
      <span class={`engine ${session.gpu_unavailable ? "cpu" : "gpu"}`} title={session.gpu_unavailable}><Icon name="chip" />{session.engine}</span>
      <IconButton icon="keyboard" label="Keyboard shortcuts" onClick={() => setShowingKeys(true)} />
      <IconButton icon={isDark ? "sun" : "moon"} label={isDark ? "Light theme" : "Dark theme"} onClick={toggleTheme} />
      <span class="role" title="Your role">{session.role}</span>
      {isLoggedIn() && <button type="button" class="button" onClick={() => void logOut()}>Log out</button>}
      {showingKeys && <Shortcuts onClose={() => setShowingKeys(false)} />}
    </header>
  );
}

const startError = signal<Message | undefined>(undefined);

function App(): VNode | null {
  const current = session.value;
  if (current === null) return <Login />;
  if (!current) return startError.value ? <main class="login"><Callout message={startError.value} /></main> : null;
  return (
    <>
      <Header session={current} />
      {page.value === "query" ? <Workbench session={current} /> : <Monitor session={current} />}
      <DropTarget />
    </>
  );
}

// A login that has ended and is renewed keeps the page. Another role's gets a fresh one.
let pageRole: string | undefined;
effect(() => {
  const role = session.value?.role;
  if (role === undefined) return;
  untracked(() => {
    if (pageRole === undefined) {
      restoreSheets(role);
      restoreHistory(role);
    } else if (role !== pageRole) {
      location.reload();
    }
    pageRole = role;
    void refreshCatalog();
  });
});

render(<App />, document.body);
connect().catch((error) => (startError.value = messageOf(error)));
