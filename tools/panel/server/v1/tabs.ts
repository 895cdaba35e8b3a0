/** The routes on whole tabs. */
import { dropTab } from "tabq";
import { z } from "zod";
import { cli } from "../cli";
import type { Launcher } from "../devhost/launcher";
import { route } from "../route";
import { commit, findTab, openTab } from "../tabs";
import { InTab } from "../text";
import { change } from "./change";
import { describeStatus, log, overview } from "./describe";
import { Changed, ChangedItem, Flag, Log, Overview, Paging, Status } from "./schemas";

const status = (name: string) => describeStatus(openTab(name).status());

const steer = (verb: "pause" | "resume", summary: string) =>
  route({ at: `post /tabs/{tab}/${verb}`, summary, params: InTab, reply: Changed }, ({ params }) =>
    change(params.tab, (tab) => tab[verb](), verb === "pause"),
  );

const settle = (verb: "retry" | "skip", summary: string) =>
  route({ at: `post /tabs/{tab}/${verb}`, summary, params: InTab, reply: ChangedItem }, ({ params }) =>
    change(params.tab, (tab) => ({ id: tab[verb]() })),
  );

export const tabRoutes = (launcher: Launcher) => [
  route({ at: "get /tabs", summary: "All tabs", reply: Overview }, overview),

  route({ at: "get /tabs/{tab}", summary: "A tab's status", params: InTab, reply: Status }, ({ params }) =>
    status(params.tab),
  ),

  route(
    { at: "put /tabs/{tab}", summary: "Make a tab, unless it exists", params: InTab, reply: Status },
    ({ params }) => commit(openTab(params.tab, true), (tab) => status(tab.name)),
  ),

  route(
    {
      at: "delete /tabs/{tab}",
      summary: "Delete a tab that has no agent",
      params: InTab,
      query: z.object({ force: Flag.describe("Even if it has items.") }),
      reply: z.object({}),
    },
    ({ params, query }) => {
      dropTab(params.tab, query);
      // This closes the handle, which would keep the tab's memory.
      findTab(params.tab);
      return {};
    },
  ),

  route(
    {
      at: "get /tabs/{tab}/log",
      summary: "Finished turns, newest first",
      params: InTab,
      query: Paging,
      reply: Log,
    },
    ({ params, query }) => log(openTab(params.tab), query),
  ),

  steer("pause", "Send nothing more until resume"),
  steer("resume", "Lift the pause, and the holds bad-turn and question"),
  settle("retry", "Send the stopped item again"),
  settle("skip", "Log the stopped item and go on"),

  route(
    {
      at: "post /tabs/{tab}/start",
      summary: "Start the agent that last ran here",
      params: InTab,
      reply: Status,
    },
    async ({ params }) => {
      await launcher.start(openTab(params.tab));
      return status(params.tab);
    },
  ),

  route(
    {
      at: "post /tabs/{tab}/kill",
      summary: "End the agent and all it started",
      params: InTab,
      reply: Status,
    },
    async ({ params }) => {
      await cli("kill", openTab(params.tab).name, []);
      return status(params.tab);
    },
  ),
];
