/** The tables `web`, `services` and `actions` of config.toml. The CLI reads the rest. */
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parse } from "smol-toml";
import { z } from "zod";
import { explain, Refusal } from "./errors";

const { TABQ_CONFIG, XDG_CONFIG_HOME } = process.env;
const file = resolve(TABQ_CONFIG || join(XDG_CONFIG_HOME || join(homedir(), ".config"), "tabq/config.toml"));

export const Port = z.int().min(0).max(65535);
const Host = z
  .string()
  .regex(/^([\w.-]+|\[[\da-f:]+\])$/i, "give a host's name alone, with no scheme, port or path")
  .toLowerCase();
const Origin = z
  .url({ protocol: /^https?$/, error: "give an origin such as https://app.localhost:3000" })
  .transform((url) => new URL(url).origin);
const Directory = z
  .string()
  .transform((path) => resolve(dirname(file), path.replace(/^~(?=\/|$)/, homedir())));
const Words = z.array(z.string());

/** An id is short, because a tab's name is made of a service's id, an action's id and a suffix. */
const table = <T extends z.ZodType>(row: T) =>
  z
    .record(z.string(), row)
    .default({})
    .transform((rows) => new Map(Object.entries(rows)))
    .refine(
      (rows) => [...rows.keys()].every((id) => /^\w[\w.-]{0,31}$/.test(id)),
      "an id has 1 to 32 letters, digits, dots, dashes and underscores",
    );

const Service = z.strictObject({
  hosts: z.array(Host).min(1),
  path: z.string().startsWith("/").default("/"),
  cwd: Directory.optional(),
});

const Action = z.strictObject({
  kind: z.enum(["agent", "command"]).default("agent"),
  command: Words.min(1),
  profile: z.string().optional(),
  cwd: Directory.optional(),
  env: z.record(z.string(), z.string()).default({}),
  light_args: Words.default([]),
  dark_args: Words.default([]),
});

const Config = z.object({
  web: z
    .strictObject({
      port: Port.default(7421),
      hosts: z.array(Host).default([]),
      origins: z.array(Origin).default([]),
    })
    .prefault({}),
  services: table(Service),
  actions: table(Action),
});

export type Config = z.output<typeof Config>;
export type Action = z.output<typeof Action>;

export function readConfig(): Config {
  try {
    // Decoding drops a byte order mark.
    const text = existsSync(file) ? new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file)) : "";
    return Config.parse(parse(text));
  } catch (error) {
    const cause = error instanceof z.ZodError ? explain(error) : (error as Error).message;
    throw new Refusal("invalid", `${file}: ${cause}`);
  }
}
