import type { Tab } from "tabq";

const holders = new WeakMap<Tab, number>();

/** Takes the tab's `editing` hold, which all who use this handle share. Returns a function that lets go. */
export function holdForEditing(tab: Tab): () => void {
  tab.editing(true);
  holders.set(tab, (holders.get(tab) ?? 0) + 1);
  return () => {
    const left = (holders.get(tab) ?? 1) - 1;
    holders.set(tab, left);
    if (left > 0) return;
    try {
      tab.editing(false);
    } catch {
      // Closing ends the hold too. The server then opens the tab anew, if it still exists.
      tab.close();
    }
  };
}
