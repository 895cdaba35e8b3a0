/** Each tab's prompts that are not known to be queued, each with its chosen placement. */
import { newKey } from "../lib/api";
import { atTheEnd, type Placement } from "./Placement";
import { storedByTab } from "../lib/stored";

export interface Draft extends Placement {
  text: string;
  /** The idempotency key of the last attempt to add this draft, so that a retry cannot add it twice. */
  key?: string;
}

interface Drafts {
  box: Draft;
  /** Sent, with no answer yet. */
  pending: Draft[];
  /** Failed to be added, and shown beside the prompt box because the box now has other text. */
  returned: Draft[];
}

const blank: Draft = { text: "", ...atTheEnd };
const without = (drafts: Draft[], { key }: Draft) => drafts.filter((each) => each.key !== key);

const forget = ({ box, pending, returned }: Drafts, draft: Draft): Drafts => ({
  box: box.key === draft.key ? blank : box,
  pending: without(pending, draft),
  returned: without(returned, draft),
});

function putBack(drafts: Drafts, draft: Draft): Drafts {
  const rest = forget(drafts, draft);
  return rest.box.text ? { ...rest, returned: [...rest.returned, draft] } : { ...rest, box: draft };
}

// After a reload, no answer will come for a pending prompt, so it counts as returned.
const store = storedByTab<Drafts>("drafts", { box: blank, pending: [], returned: [] }, (drafts) =>
  drafts.pending.reduce(putBack, drafts),
);

export const useDrafts = store.useValue;

export function setDraft(tab: string, change: Partial<Draft>): void {
  store.update(tab, (drafts) => ({ ...drafts, box: { ...drafts.box, ...change, key: undefined } }));
}

/** Moves a returned prompt into the box. Any text that was in the box joins the returned prompts. */
export function swapIntoBox(tab: string, draft: Draft): void {
  store.update(tab, ({ box, pending, returned }) => {
    const displaced = box.text ? [{ ...box, key: box.key ?? newKey() }] : [];
    return { box: draft, pending, returned: [...without(returned, draft), ...displaced] };
  });
}

/** Discards a returned prompt, and returns a function that undoes that. */
export function discardReturned(tab: string, draft: Draft): () => void {
  store.update(tab, (drafts) => forget(drafts, draft));
  return () => store.update(tab, (drafts) => putBack(drafts, draft));
}

/** Sends the box's prompt. The box is reset at once, for the next one. If `add` fails, the prompt comes back. */
export async function sendDraft(tab: string, add: (draft: Draft) => Promise<boolean>): Promise<void> {
  const { box } = store.get(tab);
  const sent = { ...box, key: box.key ?? newKey() };
  store.update(tab, (drafts) => ({ ...drafts, box: blank, pending: [...drafts.pending, sent] }));
  const added = await add(sent);
  store.update(tab, (drafts) => (added ? forget : putBack)(drafts, sent));
}
