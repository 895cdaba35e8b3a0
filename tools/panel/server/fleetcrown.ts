/** FleetCrown's routes. Its queue is the texts of a tab's queued items: not those in flight, stopped or parked. */
import type { Item, NewItem, Tab } from "tabq";
import { z } from "zod";
import { Refusal, unless } from "./errors";
import { route } from "./route";
import { commit, eachTab, findTab, openTab } from "./tabs";
import { InTab, Prompt, TabName, Text } from "./text";
import { copyOf } from "./v1/undo";

const absent = { queue: [] as string[], revision: 0, exists: false };
const isQueued = (item: Item) => item.state === "queued";

/** Every reply holds the whole queue. Callers who shared a sync share one reading, within one turn of the loop. */
let recent: { tab: Tab; reply: typeof absent } | undefined;

function read(tab: Tab | undefined): typeof absent {
  if (!tab) return absent;
  if (recent?.tab === tab && recent.reply.revision === tab.status().revision) return recent.reply;
  const { status, items } = tab.list();
  const queue = items.filter(isQueued).map((item) => item.text);
  recent = { tab, reply: { queue, revision: status.revision, exists: true } };
  process.nextTick(() => (recent = undefined));
  return recent.reply;
}

const conflict = (tab: Tab | undefined) =>
  new Refusal("conflict", "the queue has changed since expectedRevision", { conflict: true, ...read(tab) });

/** A text that stays keeps its options, and parked items stay, as FleetCrown cannot see either. */
function replace(tab: Tab, queue: string[], expected: number | undefined): void {
  for (;;) {
    const { status, items } = tab.list();
    if (expected !== undefined && expected !== status.revision) throw conflict(tab);
    const queued = items.filter(isQueued);
    if (queued.length === queue.length && queued.every((item, index) => item.text === queue[index])) return;

    const byText = new Map<string, Item[]>();
    for (const item of queued) {
      if (!byText.get(item.text)?.push(item)) byText.set(item.text, [item]);
    }
    const wanted = queue.map((text): NewItem => {
      const old = byText.get(text)?.shift();
      return old ? copyOf(old) : text;
    });
    const parked = items.filter((item) => item.state === "parked").map(copyOf);
    if (unless(["conflict"], () => tab.replace([...wanted, ...parked], { ifRevision: status.revision })))
      return;
  }
}

/** Another consumer may take a match first, and the next match is then the first. */
function consume(tab: Tab, text: string): boolean {
  return tab
    .items()
    .some((item) => isQueued(item) && item.text === text && unless(["conflict"], () => tab.remove(item.id)));
}

export const fleetcrownRoutes = [
  route({ at: "get /beacon/queue/{tab}", params: InTab }, ({ params }) => read(findTab(params.tab))),

  route(
    {
      at: "put /beacon/queue/{tab}",
      params: InTab,
      body: z.object({ queue: z.array(Prompt), expectedRevision: z.int().min(0).nullish() }),
    },
    ({ params, body }) => {
      const found = findTab(params.tab);
      if (!found && body.expectedRevision) throw conflict(found);
      return commit(found ?? openTab(params.tab, true), (tab) => {
        replace(tab, body.queue, found ? (body.expectedRevision ?? undefined) : undefined);
        return { ok: true, ...read(tab) };
      });
    },
  ),

  route(
    { at: "post /beacon/queue/{tab}", params: InTab, body: z.object({ consumed: Text }) },
    ({ params, body }) => {
      const found = findTab(params.tab);
      if (!found) return { ok: true, consumed: false, ...absent };
      return commit(found, (tab) => ({ ok: true, consumed: consume(tab, body.consumed), ...read(tab) }));
    },
  ),

  route({ at: "post /beacon/queue/{tab}/shift", params: InTab }, async ({ params }) => {
    const tab = findTab(params.tab);
    const item = tab && (await commit(tab, () => tab.pop()));
    const { queue, revision } = read(tab);
    return { item: item?.text ?? null, queue, revision };
  }),

  route({ at: "get /control/auto-continue", query: InTab }, ({ query }) => ({
    enabled: !findTab(query.tab)?.status().paused,
  })),

  route(
    {
      at: "post /control/auto-continue",
      body: z.object({ tab: TabName.optional(), enabled: z.boolean(), all: z.boolean().optional() }),
    },
    async ({ body: { tab: name, enabled, all } }) => {
      const steer = (tab: Tab) => commit(tab, () => (enabled ? tab.resume() : tab.pause()));
      // A tab that cannot be opened is reported, but keeps no other from changing.
      const failures: Refusal[] = [];
      if (all) await Promise.all(eachTab(steer, (_name, failure) => failures.push(failure)));
      else if (name) await steer(openTab(name, true));
      else throw new Refusal("invalid", "give a tab, or all: true");
      if (failures[0]) throw failures[0];
      return { ok: true, enabled };
    },
  ),
];
