/** The routes that remove items and bring them back. */
import type { Tab } from "tabq";
import { z } from "zod";
import { Refusal, unless } from "../core/errors";
import { route } from "../core/route";
import { InTab } from "../core/text";
import { change, checkUnchanged } from "./change";
import { Action, AtItem, Changed, ChangedItem, IfRevision, Position, Selection } from "./schemas";

const Removed = Changed.extend({
  removed: z.int(),
  undo: z.union([Action, z.null()]).describe("The action that brings them back, if they are kept."),
});

function afterRemoval(tab: Tab, removed: number) {
  const undo = removed > 0 ? tab.status().actions.find(({ verb }) => verb === "undo") : undefined;
  return { removed, undo: undo ?? null };
}

/** The token that a caller gives to undo a removal. It only names the item; the tab keeps the item's contents. */
const ticketFor = (tab: Tab, id: number) => `${id}@${tab.name}`;

/** Brings a removed item back and returns its id. Repeating the call is harmless. */
function restore(tab: Tab, ticket: string): number {
  const id = Number.parseInt(ticket);
  if (!(id > 0) || ticket !== ticketFor(tab, id))
    throw new Refusal("invalid", "undo: this is not a ticket that this tab gave out");
  const isBack = unless(["not-found"], () => tab.item(id)) ?? tab.history().find((turn) => turn.id === id);
  if (!isBack) tab.act({ verb: "undo", item: id });
  return id;
}

export const removalRoutes = [
  route(
    {
      at: "delete /tabs/{tab}/items/{id}",
      summary: "Remove an item",
      params: AtItem,
      query: z.object({ if_revision: z.coerce.number().int().min(0).optional() }),
      reply: Changed.extend({ undo: z.string().nullable().describe("A ticket for restore.") }),
    },
    ({ params, query }) =>
      change(params.tab, (tab) => {
        const { id } = tab.item(params.id);
        tab.act({ verb: "remove", item: id, revision: query.if_revision });
        return { undo: tab.status().undoable > 0 ? ticketFor(tab, id) : null };
      }),
  ),

  route(
    {
      at: "post /tabs/{tab}/remove",
      summary: "Remove items, as one removal",
      params: InTab,
      body: Selection,
      reply: Removed,
    },
    ({ params, body }) =>
      change(params.tab, (tab) => {
        checkUnchanged(tab, body);
        return afterRemoval(tab, tab.remove(body.ids));
      }),
  ),

  route(
    {
      at: "post /tabs/{tab}/clear",
      summary: "Remove all but the active and stopped items, unless the tab changed after if_revision",
      params: InTab,
      body: IfRevision,
      reply: Removed,
    },
    ({ params, body: { if_revision } }) =>
      change(params.tab, (tab) => {
        if (if_revision !== undefined && if_revision !== tab.status().revision)
          throw new Refusal("conflict", "the queue has just changed; look at it, and clear it again");
        return afterRemoval(tab, tab.clear());
      }),
  ),

  route(
    {
      at: "post /tabs/{tab}/undo",
      summary: "Bring back the last removal, with its ids, places and terms",
      params: InTab,
      reply: Changed.extend({ restored: z.int() }),
    },
    ({ params }) => change(params.tab, (tab) => ({ restored: tab.undo() })),
  ),

  route(
    {
      at: "post /tabs/{tab}/restore",
      summary: "Undo the removal that a ticket names",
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
];
