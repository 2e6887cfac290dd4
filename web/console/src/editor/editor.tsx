import { closeCompletion } from "@codemirror/autocomplete";
import { EditorView } from "@codemirror/view";
import { effect, signal } from "@preact/signals";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Sheet } from "../sheets";

let shown: EditorView | undefined;
const focusRequests = signal(0);

/** Gives the editor the focus, also if it is only about to appear. */
export function focusEditor(): void {
  focusRequests.value++;
}

export function insertAtCursor(text: string): void {
  shown?.dispatch(shown.state.replaceSelection(text), { scrollIntoView: true });
  focusEditor();
}

export function dismissCompletion(): void {
  if (shown) closeCompletion(shown);
}

export function moveCursor(anchor: number): void {
  shown?.dispatch({ selection: { anchor: Math.min(anchor, shown.state.doc.length) }, scrollIntoView: true });
  focusEditor();
}

/** Shows a sheet's text. The sheet keeps the state, and so the undo history, while another is shown. */
export function Editor({ sheet }: { sheet: Sheet }): VNode {
  const parent = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const view = new EditorView({
      parent: parent.current!,
      state: sheet.editor.peek(),
      dispatchTransactions(transactions) {
        view.update(transactions);
        sheet.editor.value = view.state;
      },
    });
    shown = view;
    const stop = effect(() => {
      if (sheet.editor.value !== view.state) view.setState(sheet.editor.value);
    });
    return () => {
      stop();
      view.destroy();
      shown = undefined;
    };
  }, [sheet]);
  useLayoutEffect(() => shown?.focus(), [sheet, focusRequests.value]);
  return <div class="editor" ref={parent} />;
}
