/** Adding an item, at most once for each idempotency key. */
import { createHash } from "node:crypto";
import type { PushOptions, Tab } from "tabq";
import type { z } from "zod";
import { ifRoom, Refusal } from "../errors";
import type { NewItem } from "./schemas";

export type Addition = PushOptions & { data: string | Buffer };

/** On an item, and so on its turn in the log: the hashes of its key and its text. */
const markTag = "web.once";
/** On the tab: the latest marks with their ids, for items that were popped, merged or removed, and so never logged. */
const ledgerTag = "web.added";
const ledgerLength = 1000;

const hash = (data: string | Buffer, length: number) =>
  createHash("sha256").update(data).digest("base64url").slice(0, length);

export function toAddition(item: z.output<typeof NewItem>): Addition {
  const attributes = Object.fromEntries(
    Object.entries(item.meta ?? {}).map(([tag, value]) => [`meta.${tag}`, value]),
  );
  if (item.label) attributes.label = item.label;
  if (item.fresh) attributes.fresh = "";
  if (item.as_file) attributes.as_file = "";
  const dueAt = item.in === undefined ? item.at : new Date(Date.now() + item.in);
  return { data: item.text, front: item.front, park: item.park, key: item.key, dueAt, attributes };
}

/** The item's key covers it while it waits, and its mark once it is logged, even if the ledger was never written. */
export function addOnce(tab: Tab, { data, ...options }: Addition, key: string): number {
  const prefix = `${hash(key, 16)}.`;
  const mark = prefix + hash(data, 6);
  const ledger = JSON.parse(tab.attributes()[ledgerTag] ?? "[]") as [string, number][];
  const isOurs = ([each]: [string, number]) => each.startsWith(prefix);
  const logged = () =>
    tab.history().map((turn): [string, number] => [turn.attributes[markTag] ?? "", turn.id]);

  const earlier = ledger.find(isOurs) ?? logged().find(isOurs);
  if (earlier?.[0] === mark) return earlier[1];
  if (earlier)
    throw new Refusal("conflict", `this idempotency key added item ${earlier[1]}, with another text`);

  const attributes = { ...options.attributes, [markTag]: mark };
  const id = tab.push(data, { ...options, key: options.key ?? `web.${prefix}`, attributes });
  ifRoom(() => tab.setAttribute(ledgerTag, JSON.stringify([[mark, id], ...ledger].slice(0, ledgerLength))));
  return id;
}
