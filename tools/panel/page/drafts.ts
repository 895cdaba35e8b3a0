// Each tab's text that is not known to be queued. It outlives a change of tab and a reload, so it is kept outside
// any component.
import { sharedState } from "./shared";

/** A text with its idempotency key. Trying it again uses the same key, and so cannot add it twice. */
interface Try {
  text: string;
  key: string;
}

interface Draft {
  text: string;
  lastFailed?: Try;
  unanswered: Try[];
}

const drafts = new Map<string, Draft>();
const { changed, useRead } = sharedState();

const storageKey = (tab: string) => `draft:${tab}`;

const givenBack = (draft: Draft, failed: Try): Draft => ({
  text: draft.text ? `${failed.text}\n\n${draft.text}` : failed.text,
  lastFailed: failed,
  unanswered: draft.unanswered.filter((each) => each !== failed),
});

function draftOf(tab: string): Draft {
  let draft = drafts.get(tab);
  if (!draft) {
    const stored = JSON.parse(sessionStorage.getItem(storageKey(tab)) ?? "null") as Draft | null;
    // The answers went to the page before this one.
    draft = stored?.unanswered.reduceRight(givenBack, stored) ?? { text: "", unanswered: [] };
    drafts.set(tab, draft);
  }
  return draft;
}

function keep(tab: string, draft: Draft): void {
  drafts.set(tab, draft);
  try {
    sessionStorage.setItem(storageKey(tab), JSON.stringify(draft));
  } catch {
    // It is over the browser's quota, and is still in the box.
  }
  changed();
}

export const setDraft = (tab: string, text: string): void => keep(tab, { ...draftOf(tab), text });

/** The box empties at once, so that the next prompt can follow, and gets the text back unless `add` succeeds. */
export async function sendDraft(tab: string, add: (key: string) => Promise<boolean>): Promise<void> {
  const { text, lastFailed, unanswered } = draftOf(tab);
  const key = lastFailed?.text === text ? lastFailed.key : crypto.getRandomValues(new Uint32Array(4)).join();
  const sent = { text, key };
  keep(tab, { text: "", unanswered: [...unanswered, sent] });
  const added = await add(key);
  const now = draftOf(tab);
  keep(
    tab,
    added ? { ...now, unanswered: now.unanswered.filter((each) => each !== sent) } : givenBack(now, sent),
  );
}

export const useDraft = (tab: string): string => useRead(() => draftOf(tab).text);
