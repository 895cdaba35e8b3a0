/** The routes on whole tabs. */
import { z } from "zod";
import { cli } from "../core/cli";
import type { Launcher } from "../devhost/launcher";
import { Refusal } from "../core/errors";
import { route } from "../core/route";
import { commit, dropTab, openAllTabs, openTab } from "../core/tabs";
import { InTab } from "../core/text";
import { describeStatus, describeTurn, log, overview } from "./describe";
import { AtItem, Flag, Log, Overview, Paging, Status, Turn, WholeStatus } from "./schemas";

const status = async (name: string) => describeStatus((await openTab(name)).status());

export const tabRoutes = (launcher: Launcher) => [
  route({ at: "get /tabs", summary: "All tabs", reply: Overview }, () => openAllTabs().then(overview)),

  route(
    { at: "get /tabs/{tab}", summary: "A tab's status", params: InTab, reply: WholeStatus },
    async ({ params }) => {
      const whole = (await openTab(params.tab)).status();
      return { ...describeStatus(whole), detail: whole.detail || null };
    },
  ),

  route(
    { at: "put /tabs/{tab}", summary: "Make a tab, unless it exists", params: InTab, reply: Status },
    async ({ params }) => commit(await openTab(params.tab, true), (tab) => describeStatus(tab.status())),
  ),

  route(
    {
      at: "delete /tabs/{tab}",
      summary: "Delete a tab that has no agent",
      params: InTab,
      query: z.object({ force: Flag.describe("Even if it has items.") }),
      reply: z.object({}),
    },
    async ({ params, query }) => {
      await dropTab(params.tab, query.force);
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
    async ({ params, query }) => log(await openTab(params.tab), query),
  ),

  route(
    {
      at: "get /tabs/{tab}/log/{id}",
      summary: "An item's finished turn, whole",
      params: AtItem,
      reply: Turn,
    },
    async ({ params }) => {
      const turns = (await openTab(params.tab)).history().reverse();
      const turn = turns.find(({ id }) => id === params.id);
      if (!turn) throw new Refusal("not-found", `the log has no turn of item ${params.id}`);
      return describeTurn(turn, false);
    },
  ),

  route(
    {
      at: "post /tabs/{tab}/start",
      summary: "Start the agent that last ran here",
      params: InTab,
      reply: Status,
    },
    async ({ params }) => {
      await launcher.start(await openTab(params.tab));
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
      await cli("kill", (await openTab(params.tab)).name, []);
      return status(params.tab);
    },
  ),
];
