import type { Tab } from "tabq";
import { commit, openTab } from "../tabs";

/** Changes a tab, and once that is on disk gives what `action` returned, with the revision it led to. */
export function change<T>(name: string, action: (tab: Tab) => T, create = false) {
  return commit(openTab(name, create), (tab) => ({ ...action(tab), revision: tab.status().revision }));
}
