/** devhost's routes, under /__devhost__. */
import { randomUUID } from "node:crypto";
import type { Item, Tab } from "tabq";
import { z } from "zod";
import { Refusal, unless } from "../core/errors";
import { feed, shared } from "../core/feed";
import { route } from "../core/route";
import type { Endpoint } from "../core/sockets";
import { commit, eachTab, openAllTabs, openTab } from "../core/tabs";
import { Prompt } from "../core/text";
import { ColorScheme, NewAnnotation, renderPrompt } from "./annotation";
import type { Launcher } from "./launcher";
import { entryTag, queueOf, queueTag, readQueues, sessionId, snapshots } from "./queues";
import type { Entry, Queue } from "./queues";
import { serviceFor } from "./services";

const NewSession = z.object({
  kind: z.enum(["agent", "command"]),
  annotation: NewAnnotation,
  actionId: z.string().default("agent"),
  colorScheme: ColorScheme.optional(),
  targetSessionId: z.string().nullish(),
});
const NewComment = z.object({ comment: Prompt });
const Resume = NewSession.pick({ colorScheme: true });
const ById = z.object({ id: z.string() });
const success = { success: true };

const labelOf = (comment: string) => [...comment.slice(0, 400)].slice(0, 200).join("");

/** Picks the tab for an annotation. The terminal that the caller names is used only if its action and service match. */
async function chooseTab({ actionId, service }: Queue, target: string | null | undefined): Promise<Tab> {
  const fits = (queue?: Queue) =>
    queue?.actionId === actionId && (!service || !queue.service || queue.service === service);
  const named =
    target && eachTab((tab) => (tab.status().ownerPid && sessionId(tab) === target ? [tab] : [])).flat()[0];
  if (named && fits(queueOf(named))) return named;
  const tab = await openTab(service ? `${actionId}@${service}` : `${actionId}@`, true);
  tab.setAttribute(queueTag, JSON.stringify({ actionId, service }));
  return tab;
}

async function waitingEntry(id: string) {
  await openAllTabs();
  for (const { tab, rows } of readQueues()) {
    const row = rows.find(({ entry }) => entry.entryId === id);
    if (row?.state === "active") throw new Refusal("conflict", "the active entry cannot be changed");
    if (row) return { tab, ...row };
  }
  throw new Refusal("not-found", "there is no such entry");
}

function editComment(tab: Tab, item: Item, entry: Entry, comment: string): void {
  const stored = item.attributes[entryTag];
  if (stored === undefined) return tab.edit(item.id, comment);
  const annotation = { ...entry.annotation, comment };
  const prompt = renderPrompt(annotation);
  // Change the entry first, as its size limit is lower than the text's. If the edit fails, restore the entry.
  tab.annotate(item.id, entryTag, JSON.stringify({ ...entry, annotation, updatedAt: Date.now() }));
  try {
    tab.edit(item.id, prompt);
  } catch (error) {
    tab.annotate(item.id, entryTag, stored);
    throw error;
  }
  tab.annotate(item.id, "label", labelOf(comment));
}

export const devhostRoutes = (launcher: Launcher) => [
  route("post /terminal-sessions", { body: NewSession }, async ({ body }) => {
    const { kind, actionId, annotation, colorScheme } = body;
    if (launcher.action(actionId).kind !== kind)
      throw new Refusal("invalid", `the action ${actionId} is not of kind ${kind}`);
    const service = serviceFor(launcher.config.services, annotation.url);
    await openAllTabs();
    if (kind === "command")
      return { sessionId: sessionId(await launcher.runCommand(actionId, service, annotation)) };

    const prompt = renderPrompt(annotation);
    const now = Date.now();
    const entry: Entry = {
      entryId: randomUUID(),
      createdAt: now,
      updatedAt: now,
      actionId,
      colorScheme,
      annotation,
    };
    const tab = await chooseTab({ actionId, service }, body.targetSessionId);
    const attributes = { [entryTag]: JSON.stringify(entry), label: labelOf(annotation.comment), as_file: "" };
    tab.push(prompt, { attributes });
    await launcher.resumeQueue(tab);
    return { sessionId: sessionId(tab) };
  }),

  route("get /annotation-queues", {}, () => openAllTabs().then(() => ({ queues: snapshots() }))),

  route("patch /annotation-queues/{id}", { params: ById, body: NewComment }, async ({ params, body }) => {
    const { tab, item, entry } = await waitingEntry(params.id);
    await commit(tab, () => editComment(tab, item, entry, body.comment));
    return success;
  }),

  route("delete /annotation-queues/{id}", { params: ById }, async ({ params }) => {
    const { tab, item } = await waitingEntry(params.id);
    await commit(tab, () => tab.remove(item.id));
    return success;
  }),

  route("post /annotation-queues/{id}/resume", { params: ById, body: Resume }, async ({ params, body }) => {
    await openAllTabs();
    const queue = readQueues().find(({ tab }) => tab.name === params.id);
    if (!queue) throw new Refusal("not-found", "there is no such queue");
    if (queue.status !== "paused") throw new Refusal("conflict", "the queue is not paused");
    const { tab, head } = queue;
    const { colorScheme } = body;
    if (colorScheme) tab.annotate(head.item.id, entryTag, JSON.stringify({ ...head.entry, colorScheme }));
    unless(["not-found"], () => tab.retry());
    tab.resume();
    await launcher.resumeQueue(tab);
    return { sessionId: sessionId(tab), ...success };
  }),
];

export const queuesSocket: Endpoint = () => (socket) => {
  feed(socket, () => shared("devhost", () => ({ type: "snapshot", queues: snapshots() })));
  socket.on("message", () => socket.close(1008, "this socket is read-only"));
};
