/** Keeps unsent text in localStorage, so that it outlives the window and all windows share it. */
import { changed, useRead } from "./shared";

/** The entries that were over the browser's quota, and so are lost when the page closes. */
const inMemoryOnly = new Set<string>();
addEventListener("beforeunload", (event) => inMemoryOnly.size > 0 && event.preventDefault());

/** Stores one value of `kind` for each tab. `atLoad` adjusts a value that an earlier page left. */
export function storedByTab<T>(kind: string, empty: T, atLoad = (value: T) => value) {
  const values = new Map<string, T>();
  const keyOf = (tab: string) => `${kind}:${tab}`;
  const parse = (json: string | null) => (json === null ? empty : (JSON.parse(json) as T));

  addEventListener("storage", ({ key, newValue }) => {
    if (key === null || !values.has(key) || inMemoryOnly.has(key)) return;
    values.set(key, parse(newValue));
    changed();
  });

  function get(tab: string): T {
    const key = keyOf(tab);
    if (!values.has(key)) values.set(key, atLoad(parse(localStorage.getItem(key))));
    return values.get(key) as T;
  }

  function update(tab: string, change: (value: T) => T): void {
    const [key, value] = [keyOf(tab), change(get(tab))];
    const json = JSON.stringify(value);
    values.set(key, value);
    inMemoryOnly.delete(key);
    try {
      if (json === JSON.stringify(empty)) localStorage.removeItem(key);
      else localStorage.setItem(key, json);
    } catch {
      // Over quota. Remove the old value, or a prompt that has since been queued could come back.
      localStorage.removeItem(key);
      inMemoryOnly.add(key);
    }
    changed();
  }

  return { get, update, useValue: (tab: string) => useRead(() => get(tab)) };
}

/** Returns a copy of `record` with `key` set to `value`, or without `key` if `value` is undefined. */
export function withEntry<T>(record: Record<string, T>, key: string | number, value: T | undefined) {
  const others = Object.entries(record).filter(([each]) => each !== String(key));
  return Object.fromEntries(value === undefined ? others : [...others, [key, value]]) as Record<string, T>;
}
