import {
  acceptCompletion, autocompletion, completionKeymap, selectedCompletion, type Completion, type CompletionContext, type CompletionResult,
} from "@codemirror/autocomplete";
import { keywordCompletionSource, schemaCompletionSource, type SQLNamespace } from "@codemirror/lang-sql";
import { syntaxTree } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { keymap, type EditorView } from "@codemirror/view";
import { computed } from "@preact/signals";
import { catalog, type Table, type TableColumn } from "../sidebar/catalog";
import { dialect, quoted } from "./dialect";

const ofColumn = (column: TableColumn): Completion => ({ label: column.name, apply: quoted(column.name), detail: column.type, type: "property", boost: 3 });

/** A key of a namespace is split at its dots. */
const key = (name: string): string => name.replaceAll(".", "\\.");

/** Completes schemas, tables, and what follows a table's name or alias. */
const qualified = computed(() => {
  const schema = Object.create(null) as Record<string, SQLNamespace>;
  for (const table of catalog.value.tables) {
    const self = { label: table.name, apply: quoted(table.name), detail: table.isView ? "view" : "table", type: "class", boost: 2 };
    const entry = { self, children: table.columns.map(ofColumn) };
    schema[`${key(table.schema)}.${key(table.name)}`] = entry;
    if (table.visible) schema[key(table.name)] = entry;
  }
  return schemaCompletionSource({ dialect, schema });
});

const functions = computed(() =>
  catalog.value.functions.map((found): Completion => ({ label: found.name, detail: found.forms === "1" ? `(${found.arguments})` : "function", boost: -1 })),
);

/** Returns the tables that the statement around the cursor names. */
function namedTables({ state, pos }: CompletionContext): Table[] {
  const statement = syntaxTree(state).topNode.childBefore(pos);
  const words = state.sliceDoc(statement?.from ?? pos, statement?.to ?? pos).match(/"(?:[^"]|"")*"|[\p{L}\p{N}_$]+/gu) ?? [];
  const names = new Set(words.map((word) => (word.startsWith('"') ? word.slice(1, -1).replaceAll('""', '"') : word.toLowerCase())));
  return catalog.value.tables.filter((table) => names.has(table.name));
}

const isAfterDot = (context: CompletionContext): boolean => context.matchBefore(/\.\w*/) !== null;
const wantsTable = (context: CompletionContext): boolean => context.matchBefore(/\b(from|join|into|update|table)\s+\w*/i) !== null;
const isInText = ({ state, pos }: CompletionContext): boolean => /String|Comment/.test(syntaxTree(state).resolveInner(pos, -1).name);

/** Completes functions, and columns without their table. */
function unqualified(context: CompletionContext): CompletionResult | null {
  const word = context.matchBefore(/[\p{L}_][\p{L}\p{N}_]*/u);
  if (isAfterDot(context) || context.matchBefore(/"[^"\s]*/) || (!word && !context.explicit)) return null;
  const named = namedTables(context);
  const tables = named.length > 0 ? named : catalog.value.tables.filter((table) => table.visible);
  const columns = wantsTable(context) ? [] : tables.flatMap((table) => table.columns.map(ofColumn));
  return { from: word?.from ?? context.pos, options: [...columns, ...functions.value], validFor: /^[\p{L}\p{N}_]*$/u };
}

const keywords = keywordCompletionSource(dialect, true, (label, type) => ({ label, type }));

/** One letter is most often an alias, and what follows AS is a new name. */
const isUnwelcome = (context: CompletionContext): boolean => !context.explicit && context.matchBefore(/(?<![\w."])\w|\bas\s+\w*/i) !== null;

const sources = [(context: CompletionContext) => qualified.value(context), unqualified, keywords].map(
  (source) => (context: CompletionContext) => (isInText(context) || isUnwelcome(context) ? null : source(context)),
);

/** Enter after a whole word is meant to start a line. */
function acceptUnlessTyped(view: EditorView): boolean {
  const label = selectedCompletion(view.state)?.label ?? "";
  const { head } = view.state.selection.main;
  const typed = view.state.sliceDoc(view.state.wordAt(head)?.from ?? head, head);
  return typed.toLowerCase() !== label.toLowerCase() && acceptCompletion(view);
}

export const completion: Extension = [
  autocompletion({ override: sources, icons: false, defaultKeymap: false, interactionDelay: 0 }),
  keymap.of([
    { key: "Tab", run: acceptCompletion },
    { key: "Enter", run: acceptUnlessTyped },
    ...completionKeymap.filter(({ key }) => key !== "Enter"),
  ]),
];
