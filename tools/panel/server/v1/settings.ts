/** The routes on a tab's settings and repeats. */
import { z } from "zod";
import { route } from "../core/route";
import { openTab } from "../core/tabs";
import { Duration, InTab, Prompt, Text } from "../core/text";
import { addRepeat, Idempotent } from "./add";
import { change } from "./change";
import { openSettings, repeats, settings } from "./describe";
import { AtItem, Changed, ChangedItem, Repeat, Setting } from "./schemas";

const SettingName = z.enum(
  openSettings,
  "this setting is unknown, or only tabq set and config.toml may change it",
);

export const settingsRoutes = [
  route(
    {
      at: "get /tabs/{tab}/settings",
      summary: "The settings that the API may change",
      params: InTab,
      reply: z.object({ settings: z.array(Setting) }),
    },
    async ({ params }) => ({ settings: settings(await openTab(params.tab)) }),
  ),

  route(
    {
      at: "put /tabs/{tab}/settings/{name}",
      summary: "Change a setting. The value default undoes it",
      params: InTab.extend({ name: SettingName }),
      body: z.strictObject({ value: Text }),
      reply: Changed,
    },
    ({ params, body }) => change(params.tab, (tab) => tab.set(params.name, body.value)),
  ),

  route(
    {
      at: "get /tabs/{tab}/repeats",
      summary: "The prompts that are queued again and again",
      params: InTab,
      reply: z.object({ repeats: z.array(Repeat) }),
    },
    async ({ params }) => ({ repeats: repeats(await openTab(params.tab)) }),
  ),

  route(
    {
      at: "post /tabs/{tab}/repeats",
      summary: "Queue a prompt once every period",
      params: InTab,
      headers: Idempotent,
      body: z.strictObject({ every: Duration, text: Prompt }),
      reply: ChangedItem,
    },
    ({ params, headers, body }) =>
      change(params.tab, (tab) => ({ id: addRepeat(tab, body.every, body.text, headers) })),
  ),

  route(
    { at: "delete /tabs/{tab}/repeats/{id}", summary: "End a repeat", params: AtItem, reply: Changed },
    ({ params }) => change(params.tab, (tab) => tab.removeRepeat(params.id)),
  ),
];
