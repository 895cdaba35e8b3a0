/** Tells the server's sockets that something has changed, so that each reads its tabs again. */

/** The least time between two notifications, so that a very busy tab does not keep the server busy too. */
const gapMs = 10;

export const listeners = new Set<() => void>();
let gap: NodeJS.Timeout | undefined;
let missed = false;
/** Increases with each change, so a value cached under an earlier count may be out of date. */
export let changeCount = 0;

export function notifyChange(): void {
  changeCount++;
  missed = gap !== undefined;
  if (missed) return;
  gap = setTimeout(() => {
    gap = undefined;
    if (missed) notifyChange();
  }, gapMs);
  for (const listener of listeners) listener();
}
