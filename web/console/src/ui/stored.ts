// The browser's storage may be full or turned off. The console then works on, and forgets.

export function load<T>(key: string, fallback: T): T {
  try {
    return (JSON.parse(localStorage.getItem(`gsqld.${key}`) ?? "null") as T | null) ?? fallback;
  } catch {
    return fallback;
  }
}

export function save(key: string, value: unknown): void {
  try {
    localStorage.setItem(`gsqld.${key}`, JSON.stringify(value));
  } catch {
    // See above.
  }
}
