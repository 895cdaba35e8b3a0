import { useSyncExternalStore } from "react";

/** For state kept outside any component: `useRead` reads it in one, and `changed` has each read it again. */
export function sharedState() {
  const readers = new Set<() => void>();
  function subscribe(reader: () => void) {
    readers.add(reader);
    return () => readers.delete(reader);
  }
  return {
    changed: () => readers.forEach((reader) => reader()),
    useRead: <T>(read: () => T): T => useSyncExternalStore(subscribe, read),
  };
}
