/** Lets components read state that is kept outside React. */
import { useSyncExternalStore } from "react";

const readers = new Set<() => void>();

function subscribe(reader: () => void) {
  readers.add(reader);
  return () => readers.delete(reader);
}

/** Call after any such state has changed. Renders each component whose `read` now gives another value. */
export const changed = () => readers.forEach((reader) => reader());
export const useRead = <T>(read: () => T): T => useSyncExternalStore(subscribe, read);
