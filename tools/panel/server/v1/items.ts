/** The routes on one item. */
import { z } from "zod";
import { ifRoom, Refusal, unless } from "../errors";
import { route } from "../route";
import { openTab } from "../tabs";
import { InTab, Prompt } from "../text";
import { change } from "./change";
import { describeItem } from "./describe";
import { AtItem, Changed, ChangedItem, Item, Revision } from "./schemas";
import { restore, ticketFor } from "./undo";

const Position = z.int().min(1).describe("From 1, as the items are listed.");

const onItem = (verb: "park" | "unpark" | "now", summary: string) =>
  route(
    { at: `post /tabs/{tab}/items/{id}/${verb}`, summary, params: AtItem, reply: Changed },
    ({ params }) => change(params.tab, (tab) => tab[verb](params.id)),
  );

export const itemRoutes = [
  route(
    {
      at: "get /tabs/{tab}/items/{id}",
      summary: "One item, and a revision to edit it by",
      params: AtItem,
      reply: Changed.extend({ item: Item }),
    },
    ({ params }) => {
      const tab = openTab(params.tab);
      return { revision: tab.status().revision, item: describeItem(tab.item(params.id)) };
    },
  ),

  route(
    {
      at: "patch /tabs/{tab}/items/{id}",
      summary: "Edit an item, unless it changed after if_revision",
      params: AtItem,
      body: z.strictObject({ text: Prompt, if_revision: Revision.optional() }),
      reply: Changed,
    },
    ({ params, body }) =>
      change(params.tab, (tab) => tab.edit(params.id, body.text, { ifRevision: body.if_revision })),
  ),

  route(
    {
      at: "delete /tabs/{tab}/items/{id}",
      summary: "Remove an item",
      params: AtItem,
      reply: Changed.extend({ undo: z.string().nullable().describe("A ticket for restore.") }),
    },
    ({ params }) =>
      change(params.tab, (tab) => {
        const item = tab.item(params.id);
        // Without this, an undo could queue again what another client has just consumed.
        if (tab.remove(item.id) === 0)
          throw new Refusal("not-found", `item ${item.id} has just left the queue`);
        return { undo: ifRoom(() => ticketFor(tab, item)) ?? null };
      }),
  ),

  route(
    {
      at: "post /tabs/{tab}/restore",
      summary: "Undo a removal. The item gets a new id",
      params: InTab,
      body: z.strictObject({ undo: z.string(), position: Position.optional() }),
      reply: ChangedItem,
    },
    ({ params, body: { undo, position } }) =>
      change(params.tab, (tab) => {
        const id = restore(tab, undo);
        // The agent may have taken it already.
        if (position)
          unless(["conflict", "not-found"], () => tab.move(id, Math.min(position, tab.status().items)));
        return { id };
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
  onItem("now", "Send an item next, past the pause and the countdown"),
];
