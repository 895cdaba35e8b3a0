/** The routes on one item. */
import type { Item as QueuedItem } from "tabq";
import { z } from "zod";
import { route } from "../core/route";
import { openTab } from "../core/tabs";
import { Prompt, When } from "../core/text";
import { addItem, Idempotent } from "./add";
import { change } from "./change";
import { describeItem } from "./describe";
import { AtItem, Changed, ChangedItem, IfRevision, Item, Position } from "./schemas";

const Due = When.nullable().describe("The due time, or null for none.").optional();

/** The attributes that say how and when an item is sent. The others describe one item, or its turn. */
const isTerm = (tag: string) => /^(if|check|repair|after|after_met|fresh|as_file|raw|meta\..*)$/s.test(tag);
const termsOf = ({ attributes }: QueuedItem) =>
  Object.fromEntries(Object.entries(attributes).filter(([tag]) => isTerm(tag)));

const onItem = (verb: "park" | "unpark" | "now", summary: string) =>
  route(
    { at: `post /tabs/{tab}/items/{id}/${verb}`, summary, params: AtItem, body: IfRevision, reply: Changed },
    ({ params: { tab: name, id }, body: { if_revision } }) =>
      change(name, (tab) =>
        if_revision === undefined ? tab[verb](id) : void tab.act({ verb, item: id, revision: if_revision }),
      ),
  );

export const itemRoutes = [
  route(
    {
      at: "get /tabs/{tab}/items/{id}",
      summary: "One item, and a revision to edit it by",
      params: AtItem,
      reply: Changed.extend({ item: Item }),
    },
    async ({ params }) => {
      const tab = await openTab(params.tab);
      return { revision: tab.status().revision, item: describeItem(tab.item(params.id)) };
    },
  ),

  route(
    {
      at: "patch /tabs/{tab}/items/{id}",
      summary: "Change an item's text or due time, unless its text changed after if_revision",
      params: AtItem,
      body: IfRevision.extend({ text: Prompt.optional(), at: Due }).refine(
        ({ text, at }) => text !== undefined || at !== undefined,
        "give text, at or both",
      ),
      reply: Changed,
    },
    ({ params: { tab: name, id }, body: { text, at, if_revision } }) =>
      change(name, (tab) => {
        // Change the text before the time, or an item that falls due could be sent with the old one.
        if (text !== undefined) tab.edit(id, text, { ifRevision: if_revision });
        if (at !== undefined) tab.reschedule(id, at);
      }),
  ),

  route(
    {
      at: "post /tabs/{tab}/items/{id}/copy",
      summary: "Add a text with this item's terms. The copy of a parked or stopped item is parked",
      params: AtItem,
      headers: Idempotent,
      body: z.strictObject({ text: Prompt, at: Due, park: z.boolean().optional() }),
      reply: ChangedItem,
    },
    ({ params, headers, body }) =>
      change(params.tab, (tab) => {
        const item = tab.item(params.id);
        const park = body.park === true || item.state === "parked" || item.state === "stopped";
        const dueAt = body.at === undefined ? item.dueAt : body.at;
        return { id: addItem(tab, { data: body.text, park, dueAt, attributes: termsOf(item) }, headers) };
      }),
  ),

  route(
    {
      at: "post /tabs/{tab}/items/{id}/move",
      summary: "Move an item",
      params: AtItem,
      body: z.strictObject({ position: Position }),
      reply: Changed,
    },
    ({ params, body }) => change(params.tab, (tab) => tab.move(params.id, body.position)),
  ),

  onItem("park", "Have an item passed over"),
  onItem("unpark", "Queue a parked item again"),
  onItem("now", "Send an item next, past the pause, the countdown and its due time"),
];
