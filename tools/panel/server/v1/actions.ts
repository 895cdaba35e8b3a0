/** The routes that control a tab, such as pause and retry. Each can name what the caller saw, and conflicts if that has changed. */
import { z } from "zod";
import type { Launcher } from "../devhost/launcher";
import { route } from "../core/route";
import { openTab } from "../core/tabs";
import { InTab } from "../core/text";
import { change } from "./change";
import { Action, Changed, ChangedItem, Id, IfRevision } from "./schemas";

const steer = (verb: "pause" | "resume", summary: string) =>
  route({ at: `post /tabs/{tab}/${verb}`, summary, params: InTab, reply: Changed }, ({ params }) =>
    change(params.tab, (tab) => tab[verb](), verb === "pause"),
  );

const settle = (verb: "retry" | "skip", summary: string) =>
  route(
    {
      at: `post /tabs/{tab}/${verb}`,
      summary,
      params: InTab,
      body: IfRevision.extend({ id: Id.describe("Conflicts unless this is the stopped item.").optional() }),
      reply: ChangedItem,
    },
    ({ params, body }) =>
      change(params.tab, (tab) => ({ id: tab[verb](body.id, { ifRevision: body.if_revision }) })),
  );

export const actionRoutes = (launcher: Launcher) => [
  route(
    {
      at: "post /tabs/{tab}/actions",
      summary: "Perform one of the status's actions, if it still applies",
      params: InTab,
      body: z.strictObject(Action.shape).partial({ tab: true, item: true, revision: true }),
      reply: Changed,
    },
    async ({ params, body }) => {
      if (body.verb !== "start") return change(params.tab, (tab) => void tab.act(body));
      const tab = await openTab(params.tab);
      await launcher.start(tab);
      return { revision: tab.status().revision };
    },
  ),

  steer("pause", "Send nothing more until resume"),
  steer("resume", "Lift the pause, and the holds bad-turn and question"),
  settle("retry", "Send the stopped item again"),
  settle("skip", "Log the stopped item and go on"),
];
