/** Counts the users of a tab's `editing` hold, since they all share one handle. */
import type { Tab } from "tabq";

const counts = new WeakMap<Tab, number>();

/** Puts the tab in the hold `editing`, until every caller has called the release function that this returns. */
export function holdForEditing(tab: Tab): () => void {
  tab.editing(true);
  counts.set(tab, (counts.get(tab) ?? 0) + 1);
  return () => {
    const left = (counts.get(tab) ?? 1) - 1;
    counts.set(tab, left);
    if (left > 0) return;
    try {
      tab.editing(false);
    } catch {
      // Closing the handle ends the hold too. The server then reopens the tab, if it still exists.
      tab.close();
    }
  };
}
