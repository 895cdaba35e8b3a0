/** The routes on a tab's list of items. */
import { z } from "zod";
import { cli } from "../cli";
import { route } from "../route";
import { openTab } from "../tabs";
import { InTab } from "../text";
import { addOnce, toAddition } from "./add";
import { change } from "./change";
import { describeItem, listing } from "./describe";
import { Changed, ChangedItem, Id, Item, Listing, NewItem, Paging, Revision } from "./schemas";

const Added = z.object({ ids: z.array(Id) });

export const queueRoutes = [
  route(
    {
      at: "get /tabs/{tab}/items",
      summary: "A page of the queue",
      params: InTab,
      query: Paging,
      reply: Listing,
    },
    ({ params, query }) => listing(openTab(params.tab), query),
  ),

  route(
    {
      at: "post /tabs/{tab}/items",
      summary: "Add an item, and make the tab if need be",
      params: InTab,
      headers: z.object({
        "idempotency-key": z
          .string()
          .min(1)
          .describe("A retry adds nothing, and gets the same id.")
          .optional(),
      }),
      body: NewItem,
      reply: ChangedItem,
    },
    ({ params, headers: { "idempotency-key": key }, body }) => {
      const item = toAddition(body);
      return change(
        params.tab,
        (tab) => ({ id: key ? addOnce(tab, item, key) : tab.push(item.data, item) }),
        true,
      );
    },
  ),

  route(
    {
      at: "put /tabs/{tab}/items",
      summary: "Replace all but the active and stopped items, if the tab has not changed",
      params: InTab,
      body: z.strictObject({ items: z.array(NewItem), if_revision: Revision }),
      reply: Changed.extend(Added.shape),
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
      body: z.strictObject({ ids: z.array(Id) }),
      reply: ChangedItem,
    },
    ({ params, body }) => change(params.tab, (tab) => ({ id: tab.merge(body.ids) })),
  ),

  route(
    {
      at: "post /tabs/{tab}/clear",
      summary: "Remove all but the active and stopped items",
      params: InTab,
      reply: Changed.extend({ removed: z.int() }),
    },
    ({ params }) => change(params.tab, (tab) => ({ removed: tab.clear() })),
  ),

  route(
    {
      at: "post /tabs/{tab}/pop",
      summary: "Remove the first queued item that is due, and return it",
      params: InTab,
      reply: Changed.extend({ item: z.union([Item, z.null()]) }),
    },
    ({ params }) =>
      change(params.tab, (tab) => {
        const item = tab.pop();
        return { item: item && describeItem(item) };
      }),
  ),

  route(
    {
      at: "post /tabs/{tab}/import",
      summary: "Add a file's items, as tabq import does. A file that holds commands is refused",
      params: InTab,
      query: z.strictObject({ format: z.enum(["md", "text", "jsonl", "json"]) }),
      upload: true,
      reply: Added.extend({ notes: z.string() }),
    },
    async ({ params, query, file }) => {
      const { stdout, stderr } = await cli("import", params.tab, [`--format=${query.format}`, "-"], {
        input: file,
      });
      return { ids: (stdout.match(/^\d+/gm) ?? []).map(Number), notes: stderr };
    },
  ),
];
