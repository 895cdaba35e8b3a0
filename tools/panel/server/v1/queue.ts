/** The routes on a tab's list of items. */
import { z } from "zod";
import { popDurably } from "../core/pop";
import { route } from "../core/route";
import { openTab } from "../core/tabs";
import { InTab } from "../core/text";
import { addItem, Idempotent, toAddition } from "./add";
import { change, checkUnchanged } from "./change";
import { describeItem, listing } from "./describe";
import { Changed, ChangedItem, Id, Item, Listing, NewItem, Paging, Revision, Selection } from "./schemas";

export const queueRoutes = [
  route(
    {
      at: "get /tabs/{tab}/items",
      summary: "A page of the queue",
      params: InTab,
      query: Paging,
      reply: Listing,
    },
    async ({ params, query }) => listing(await openTab(params.tab), query),
  ),

  route(
    {
      at: "post /tabs/{tab}/items",
      summary: "Add an item, and make the tab if need be",
      params: InTab,
      headers: Idempotent,
      body: NewItem,
      reply: ChangedItem,
    },
    ({ params, headers, body }) =>
      change(params.tab, (tab) => ({ id: addItem(tab, toAddition(body), headers) }), true),
  ),

  route(
    {
      at: "post /tabs/{tab}/canned/{number}",
      summary: "Queue a canned prompt: first, and past the countdown, but not past a pause",
      params: InTab.extend({ number: z.coerce.number().int().min(1).max(9) }),
      reply: ChangedItem,
    },
    ({ params }) => change(params.tab, (tab) => ({ id: tab.pushCanned(params.number) })),
  ),

  route(
    {
      at: "put /tabs/{tab}/items",
      summary: "Replace all but the active and stopped items, if the tab has not changed",
      params: InTab,
      body: z.strictObject({ items: z.array(NewItem), if_revision: Revision }),
      reply: Changed.extend({ ids: z.array(Id) }),
    },
    ({ params, body }) =>
      change(params.tab, (tab) => ({
        ids: tab.replace(body.items.map(toAddition), { ifRevision: body.if_revision }),
      })),
  ),

  route(
    {
      at: "post /tabs/{tab}/merge",
      summary: "Join items into the first of them",
      params: InTab,
      body: Selection,
      reply: ChangedItem,
    },
    ({ params, body }) =>
      change(params.tab, (tab) => {
        checkUnchanged(tab, body);
        return { id: tab.merge(body.ids) };
      }),
  ),

  route(
    {
      at: "post /tabs/{tab}/pop",
      summary: "Remove the first queued item that is due, and return it",
      params: InTab,
      reply: Changed.extend({ item: z.union([Item, z.null()]) }),
    },
    async ({ params }) => {
      const tab = await openTab(params.tab);
      const item = await popDurably(tab);
      return { item: item && describeItem(item), revision: tab.status().revision };
    },
  ),
];
