import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { drawSelection, EditorView, highlightActiveLine, highlightActiveLineGutter, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { completion } from "./completion";
import { dialect } from "./dialect";

/** The content security policy lets the editor add its style element only with this. */
const nonce = document.currentScript?.nonce ?? "";

const highlighting = HighlightStyle.define([
  { tag: [tags.keyword, tags.null, tags.bool], class: "sql-keyword" },
  { tag: tags.string, class: "sql-string" },
  { tag: tags.special(tags.string), color: "inherit" },
  { tag: tags.number, class: "sql-number" },
  { tag: tags.typeName, class: "sql-type" },
  { tag: tags.comment, class: "sql-comment" },
]);

/** An error's underline goes with the first edit, after which it may no longer be true. */
const forgetErrors = EditorState.transactionExtender.of((change) =>
  change.docChanged ? { effects: setDiagnostics(change.startState, []).effects } : null,
);

const extensions: Extension = [
  EditorView.cspNonce.of(nonce),
  EditorView.contentAttributes.of({ "aria-label": "SQL" }),
  EditorState.allowMultipleSelections.of(true),
  // The page takes dropped files.
  EditorView.domEventHandlers({ drop: (event) => event.dataTransfer?.types.includes("Files") }),
  EditorView.lineWrapping,
  dialect,
  syntaxHighlighting(highlighting),
  completion,
  keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...searchKeymap, ...historyKeymap]),
  placeholder("SELECT …"),
  search({ top: true }),
  forgetErrors,
  ...[lineNumbers, history, drawSelection, bracketMatching, closeBrackets].map((extension) => extension()),
  ...[highlightActiveLine, highlightActiveLineGutter, highlightSelectionMatches].map((extension) => extension()),
];

export const newEditorState = (doc: string): EditorState => EditorState.create({ doc, extensions });

/** Underlines the word at an error's position, or the last one if that is past the text. */
export function withError(state: EditorState, error?: { position: number; message: string }): EditorState {
  if (!error) return state.update(setDiagnostics(state, [])).state;
  const at = Math.max(0, Math.min(error.position, state.doc.toString().trimEnd().length - 1));
  const token = /^(?:"[^"]*"|'[^']*'|[\p{L}\p{N}_$.]+|.)/su.exec(state.sliceDoc(at, at + 200))?.[0] ?? "";
  const from = at < error.position ? (state.wordAt(at)?.from ?? at) : at;
  return state.update(setDiagnostics(state, [{ from, to: at + token.length, severity: "error", message: error.message }])).state;
}
