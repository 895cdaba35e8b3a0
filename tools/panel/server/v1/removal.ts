/** The routes that remove items and bring them back. */
import type { Tab } from "tabq";
import { z } from "zod";
import { Refusal, unless } from "../core/errors";
import { changeRoute, checkUnchanged } from "./route";
import { Action, AtItem, IfRevision, Position, Selection, WithId } from "./schemas";

const Removed = z.object({
  removed: z.int(),
  undo: z.union([Action, z.null()]).describe("The action that brings them back, if they are kept."),
});

function afterRemoval(tab: Tab, removed: number) {
  const undo = removed > 0 ? tab.status().actions.find(({ verb }) => verb === "undo") : undefined;
  return { removed, undo: undo ?? null };
}

/** The ticket with which a caller undoes a removal. Only names the item; the tab keeps the item's contents. */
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
  changeRoute(
    "delete /tabs/{tab}/items/{id}",
    "Remove an item",
    {
      params: AtItem,
      query: z.object({ if_revision: z.coerce.number().int().min(0).optional() }),
      reply: z.object({ undo: z.string().nullable().describe("A ticket for restore.") }),
    },
    (tab, { params, query }) => {
      const { id } = tab.item(params.id);
      tab.act({ verb: "remove", item: id, revision: query.if_revision });
      return { undo: tab.status().undoable > 0 ? ticketFor(tab, id) : null };
    },
  ),

  changeRoute(
    "post /tabs/{tab}/remove",
    "Remove items, as one removal",
    { body: Selection, reply: Removed },
    (tab, { body }) => {
      checkUnchanged(tab, body);
      return afterRemoval(tab, tab.remove(body.ids));
    },
  ),

  changeRoute(
    "post /tabs/{tab}/clear",
    "Remove all items that are not active, stopped or set aside, unless the tab changed after if_revision",
    { body: IfRevision, reply: Removed },
    (tab, { body: { if_revision } }) => {
      if (if_revision !== undefined && if_revision !== tab.status().revision)
        throw new Refusal("conflict", "the queue has just changed; look at it, and clear it again");
      return afterRemoval(tab, tab.clear());
    },
  ),

  changeRoute(
    "post /tabs/{tab}/undo",
    "Bring back the last removal, with its ids, places and terms",
    { reply: z.object({ restored: z.int() }) },
    (tab) => ({ restored: tab.undo() }),
  ),

  changeRoute(
    "post /tabs/{tab}/restore",
    "Undo the removal that a ticket names",
    { body: z.strictObject({ undo: z.string(), position: Position.optional() }), reply: WithId },
    (tab, { body: { undo, position } }) => {
      const id = restore(tab, undo);
      // The agent may have taken the item already.
      if (position)
        unless(["conflict", "not-found"], () => tab.move(id, Math.min(position, tab.status().items)));
      return { id };
    },
  ),
];
