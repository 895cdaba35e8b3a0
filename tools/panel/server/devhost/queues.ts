/** Presents tabs as devhost's queues. A queue's id is its tab's name, and each item keeps its entry in an attribute. */
import type { Item, Status, Tab } from "tabq";
import { z } from "zod";
import { unless } from "../core/errors";
import { eachTab } from "../core/tabs";
import { Annotation, ColorScheme } from "./annotation";

export const queueTag = "devhost.queue";
export const entryTag = "devhost.entry";

const Queue = z.object({ actionId: z.string().default("agent"), service: z.string().optional() });
export type Queue = z.output<typeof Queue>;

const Entry = z.object({
  entryId: z.string(),
  createdAt: z.number(),
  updatedAt: z.number(),
  actionId: z.string().optional(),
  colorScheme: ColorScheme.optional(),
  annotation: Annotation,
});
export type Entry = z.output<typeof Entry>;

/** The agents that are being started, by tab. Such a queue has no agent yet, but is not reported as paused. */
export const launches = new Map<string, Promise<unknown>>();

function stored<T>(schema: z.ZodType<T>, json: string | undefined): T | undefined {
  return json === undefined ? undefined : unless(["invalid"], () => schema.parse(JSON.parse(json)));
}

export const queueOf = (tab: Tab) => stored(Queue, tab.attributes()[queueTag]);

const idIn = (tab: Tab, number: number) => `${Buffer.from(tab.name).toString("hex")}-${number}`;

/** devhost's id for a terminal, which here is one run of one tab. */
export function sessionId(tab: Tab): string {
  return idIn(tab, tab.status().ownerPid ?? Number(tab.attributes()["run.pid"] ?? 0));
}

/** Returns an item as a devhost entry. An item not added through devhost shows as a comment with no page. */
export function entryOf(tab: Tab, item: Item): Entry {
  const at = item.addedAt.getTime();
  return (
    stored(Entry, item.attributes[entryTag]) ?? {
      entryId: idIn(tab, item.id),
      createdAt: at,
      updatedAt: at,
      annotation: Annotation.parse({ comment: item.text, url: "", submittedAt: at }),
    }
  );
}

function progress(tab: Tab, status: Status) {
  if (status.workers.length > 0) return status.hold === "paused" ? "paused" : "working";
  if (launches.has(tab.name) && !status.ownerPid) return "launching";
  if (status.outcome || !status.ownerPid || (status.paused && !status.current)) return "paused";
  return status.started ? "working" : "launching";
}

function pauseReason(tab: Tab, status: Status) {
  if (status.ownerPid || status.workers.length > 0) return null;
  const attributes = tab.attributes();
  if ("run.killed" in attributes) return "user-terminated";
  return status.outcome || "run.pid" in attributes ? "session-exited-before-finished" : null;
}

/** The tab as a devhost queue. Undefined if devhost did not make the tab, or it has no items left. */
export function readQueue(tab: Tab) {
  const queue = queueOf(tab);
  if (!queue) return undefined;
  const { status: tabStatus, items } = tab.list();
  const status = progress(tab, tabStatus);
  const head = status === "paused" ? "paused-active" : "active";
  const rows = items
    .filter((item) => item.state !== "parked")
    .map((item, index) => ({ item, entry: entryOf(tab, item), state: index === 0 ? head : "queued" }));
  return rows[0] && { tab, tabStatus, status, head: rows[0], rows, actionId: queue.actionId };
}

export const readQueues = () => eachTab(readQueue).filter((queue) => queue !== undefined);

export function snapshots() {
  return readQueues().map(({ tab, tabStatus, status, rows, actionId }) => ({
    queueId: tab.name,
    status,
    activeSessionId: tabStatus.ownerPid && idIn(tab, tabStatus.ownerPid),
    pauseReason: status === "paused" ? pauseReason(tab, tabStatus) : null,
    entries: rows.map(({ entry, state }) => ({
      entryId: entry.entryId,
      state,
      annotation: entry.annotation,
      actionId: entry.actionId ?? actionId,
      createdAt: entry.createdAt,
      updatedAt: entry.updatedAt,
    })),
  }));
}
