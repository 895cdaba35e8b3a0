/** The routes that control a tab, such as pause and retry. A request with a stale item or revision conflicts. */
import { z } from "zod";
import type { Launcher } from "../devhost/launcher";
import { change, changeRoute, tabRoute } from "./route";
import { Action, Changed, Id, IfRevision, WithId } from "./schemas";

const pauseRoute = (verb: "pause" | "resume", summary: string) =>
  changeRoute(`post /tabs/{tab}/${verb}`, summary, { create: verb === "pause" }, (tab) => tab[verb]());

const IfStopped = IfRevision.extend({
  id: Id.describe("Conflicts unless this item is stopped or set aside.").optional(),
});

const stoppedItemRoute = (verb: "retry" | "skip", summary: string) =>
  changeRoute(`post /tabs/{tab}/${verb}`, summary, { body: IfStopped, reply: WithId }, (tab, { body }) => ({
    id: tab[verb](body.id, { ifRevision: body.if_revision }),
  }));

export const actionRoutes = (launcher: Launcher) => [
  tabRoute(
    "post /tabs/{tab}/actions",
    "Perform one of the status's actions, if it still applies",
    { body: z.strictObject(Action.shape).partial({ tab: true, item: true, revision: true }), reply: Changed },
    async (tab, { body }) => {
      if (body.verb !== "start") return change(tab, () => void tab.act(body));
      await launcher.start(tab);
      return { revision: tab.status().revision };
    },
  ),

  pauseRoute("pause", "Send nothing more until resume"),
  pauseRoute("resume", "Lift the pause, and the holds bad-turn and question"),
  stoppedItemRoute("retry", "Send the stopped item, or a set-aside one, again"),
  stoppedItemRoute("skip", "Log the stopped item, or a set-aside one"),
];
