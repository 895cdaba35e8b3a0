import type { Tab } from "tabq";
import { Refusal } from "../core/errors";
import { commit, openTab } from "../core/tabs";

/** Changes a tab, and once that is on disk gives what `action` returned, with the revision it led to. */
export async function change<T>(name: string, action: (tab: Tab) => T, create = false) {
  return commit(await openTab(name, create), (tab) => ({ ...action(tab), revision: tab.status().revision }));
}

/** For a call on several items that takes no revision itself. */
export function checkUnchanged(
  tab: Tab,
  { ids, if_revision }: { ids: number[]; if_revision?: number },
): void {
  const changed = if_revision !== undefined && ids.find((id) => tab.item(id).revision > if_revision);
  if (changed) throw new Refusal("conflict", `item ${changed} has just changed; look at it, and try again`);
}
