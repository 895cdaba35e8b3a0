/** Tells the server's sockets that something has changed, so that each reads its tabs again. */

/** A tab that changes a million times a second must not keep the server busy. */
const gapMs = 10;

export const listeners = new Set<() => void>();
let gap: NodeJS.Timeout | undefined;
let missed = false;
/** Rises with each announcement. What was read under an earlier value may be out of date. */
export let news = 0;

export function announce(): void {
  news++;
  missed = gap !== undefined;
  if (missed) return;
  gap = setTimeout(() => {
    gap = undefined;
    if (missed) announce();
  }, gapMs);
  for (const listener of listeners) listener();
}
