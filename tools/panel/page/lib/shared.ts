import { useSyncExternalStore } from "react";

/** For state kept outside React. A component reads it with `useRead`, and `changed` renders those again. */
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
