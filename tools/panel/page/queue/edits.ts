/** Each tab's edits that were neither saved nor cancelled, by the item's id. */
import type { Item } from "../../server/v1/schemas";
import { storedByTab, withEntry } from "../lib/stored";

export interface Edit {
  /** The item as the person last saw it, and the tab's revision then. */
  item: Item;
  revision: number;
  text: string;
  /** In the format of a datetime-local field. Undefined while the due time is unchanged. */
  due?: string;
  /** The idempotency key for adding the edit as a new item. */
  key: string;
}

const store = storedByTab<Record<string, Edit>>("edits", {});

export const useEdits = store.useValue;
export const keptEdit = (tab: string, id: number): Edit | undefined => store.get(tab)[id];

export function keepEdit(tab: string, id: number, edit: Edit | undefined): void {
  const changed = edit && (edit.text !== edit.item.text || edit.due !== undefined);
  store.update(tab, (edits) => withEntry(edits, id, changed ? edit : undefined));
}
