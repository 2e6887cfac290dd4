import { effect, signal } from "@preact/signals";

export type Page = "query" | "monitor";

const addressed = (): Page => (location.hash === "#monitor" ? "monitor" : "query");

/** Follows the address, so that Back and bookmarks work. */
export const page = signal(addressed());

addEventListener("hashchange", () => (page.value = addressed()));
effect(() => {
  if (page.value !== addressed()) location.hash = page.value;
});
