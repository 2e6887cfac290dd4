import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Empty } from "../ui/parts";
import { UploadDialog } from "./dialog";

/** The files that wait for their turn in the dialog. */
const queue = signal<{ file: File; key: number }[]>([]);
let offered = 0;

export function offerFiles(files?: FileList | null): void {
  queue.value = [...queue.value, ...Array.from(files ?? [], (file) => ({ file, key: offered++ }))];
}

/** Takes files that are dropped anywhere on the page. */
export function DropTarget(): VNode {
  const [hovering, setHovering] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    // Leaving one element comes after entering the next.
    let depth = 0;
    const steps = { dragenter: () => depth++, dragover: () => depth, dragleave: () => depth--, drop: () => (depth = 0) };
    for (const type of ["dragenter", "dragover", "dragleave", "drop"] as const) {
      addEventListener(type, (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        steps[type]();
        setHovering(depth > 0);
        if (type === "drop") offerFiles(event.dataTransfer.files);
      }, { signal: listening.signal });
    }
    return () => listening.abort();
  }, []);
  const [first] = queue.value;
  return (
    <>
      {hovering && <div class="drop"><Empty icon="upload" title="Drop to preview">CSV, Parquet, JSON lines or Arrow</Empty></div>}
      {first && <UploadDialog key={first.key} file={first.file} onClose={() => (queue.value = queue.value.filter((entry) => entry !== first))} />}
    </>
  );
}
