/** Each tab's prompts that are not known to be queued, each with the mode that was chosen for it. */
import { newKey } from "./api";
import { atTheEnd, type Placement } from "./Placement";
import { storedByTab } from "./stored";

export interface Draft extends Placement {
  text: string;
  /** The idempotency key of its last try. Trying it again unchanged cannot add it twice. */
  key?: string;
}

interface Drafts {
  box: Draft;
  /** Sent, with no answer yet. */
  pending: Draft[];
  /** Not added, and waiting beside the box, which has another text. */
  returned: Draft[];
}

const blank: Draft = { text: "", ...atTheEnd };
const without = (drafts: Draft[], { key }: Draft) => drafts.filter((each) => each.key !== key);

const forget = ({ box, pending, returned }: Drafts, draft: Draft): Drafts => ({
  box: box.key === draft.key ? blank : box,
  pending: without(pending, draft),
  returned: without(returned, draft),
});

function giveBack(drafts: Drafts, draft: Draft): Drafts {
  const rest = forget(drafts, draft);
  return rest.box.text ? { ...rest, returned: [...rest.returned, draft] } : { ...rest, box: draft };
}

// The answers to what is pending went to the page before this one.
const store = storedByTab<Drafts>("drafts", { box: blank, pending: [], returned: [] }, (drafts) =>
  drafts.pending.reduce(giveBack, drafts),
);

export const useDrafts = store.useValue;

export function setDraft(tab: string, change: Partial<Draft>): void {
  store.update(tab, (drafts) => ({ ...drafts, box: { ...drafts.box, ...change, key: undefined } }));
}

/** Puts a returned prompt in the box, and what the box had among the returned ones. */
export function swapIntoBox(tab: string, draft: Draft): void {
  store.update(tab, ({ box, pending, returned }) => {
    const displaced = box.text ? [{ ...box, key: box.key ?? newKey() }] : [];
    return { box: draft, pending, returned: [...without(returned, draft), ...displaced] };
  });
}

/** Returns a function that brings it back. */
export function discardReturned(tab: string, draft: Draft): () => void {
  store.update(tab, (drafts) => forget(drafts, draft));
  return () => store.update(tab, (drafts) => giveBack(drafts, draft));
}

/** The box empties at once, mode and all, so that the next prompt can follow. Unless `add` succeeds, it comes back. */
export async function sendDraft(tab: string, add: (draft: Draft) => Promise<boolean>): Promise<void> {
  const { box } = store.get(tab);
  const sent = { ...box, key: box.key ?? newKey() };
  store.update(tab, (drafts) => ({ ...drafts, box: blank, pending: [...drafts.pending, sent] }));
  const added = await add(sent);
  store.update(tab, (drafts) => (added ? forget : giveBack)(drafts, sent));
}
