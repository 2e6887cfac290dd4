import { computed, effect, signal } from "@preact/signals";
import { load, save } from "./stored";

type Theme = "light" | "dark";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const system = signal<Theme>(prefersDark.matches ? "dark" : "light");
prefersDark.addEventListener("change", ({ matches }) => (system.value = matches ? "dark" : "light"));

const chosen = signal(load<Theme | null>("theme", null));

export const theme = computed(() => chosen.value ?? system.value);
effect(() => void (document.documentElement.style.colorScheme = theme.value));

/** Going back to the system's theme also follows its later changes. */
export function toggleTheme(): void {
  const next = theme.value === "dark" ? "light" : "dark";
  chosen.value = next === system.value ? null : next;
  save("theme", chosen.value);
}

/** Resolves a colour of the style sheet, for a canvas. */
export function color(name: string): string {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(--${name})`;
  const resolved = getComputedStyle(probe).color;
  probe.remove();
  return resolved;
}
