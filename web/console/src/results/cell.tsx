import type { ComponentChild } from "preact";
import type { Value } from "../api/types";

const longestShown = 400;

/** What would not be seen: spaces at the end, and control and format characters but for the joiners. */
const unseen = /( +$|\r\n|(?![\u200c\u200d])[\p{Cc}\p{Cf}])/u;
const signs: Record<string, string> = { "\r\n": "↵", "\n": "↵", "\t": "⇥" };

function sign(text: string): string {
  if (text.startsWith(" ")) return "·".repeat(text.length);
  return signs[text] ?? `U+${text.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}`;
}

/** A value on one line. NULL and the empty string are marks, which no text can look like. */
export function shownValue(value: Value): ComponentChild {
  if (value === null) return <span class="mark null">NULL</span>;
  if (value === "") return <span class="mark blank">empty</span>;
  const start = value.length > longestShown ? `${value.slice(0, longestShown)}…` : value;
  return start.split(unseen).map((part, i) => (i % 2 === 0 ? part : <span key={i} class="unseen">{sign(part)}</span>));
}

/** About how many characters of a monospaced font a value takes. */
export function shownLength(value: Value): number {
  const start = value?.slice(0, longestShown) ?? "";
  if (/^[ -~]*$/.test(start)) return start.length;
  return start.split(unseen).map((part, i) => (i % 2 === 0 ? part : sign(part))).join("").replace(/[\u2e80-\ud7ff\uff00-\uff60]/g, "..").length;
}
