/** Returns a copy in which a name has a value, or is absent. */
export function withEntry(entries: Record<string, string>, name: string, value?: string): Record<string, string> {
  const others = Object.entries(entries).filter(([other]) => other !== name);
  return Object.fromEntries(value === undefined ? others : [...others, [name, value]]);
}
