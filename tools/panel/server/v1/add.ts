/** Adding an item or a repeat, at most once for each idempotency key. */
import { createHash } from "node:crypto";
import type { PushOptions, Tab } from "tabq";
import { z } from "zod";
import { ifRoom, Refusal } from "../core/errors";
import type { NewItem } from "./schemas";

type Addition = PushOptions & { data: string | Buffer };

export const Idempotent = z.object({
  "idempotency-key": z.string().min(1).describe("A retry adds nothing, and gets the same id.").optional(),
});
type Headers = z.output<typeof Idempotent>;
type Add = (mark: string) => number;
type Entry = [mark: string, id: number];

/** An item attribute, kept in the log too. Its value, the "mark", is the hashes of the idempotency key and text. */
const markTag = "web.once";
/** A tab attribute, the "ledger": the latest marks with their ids. Covers items that leave without being logged. */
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

/** Calls `add` with the request's mark, unless the ledger or `logged` has this key. Returns the id. */
function addOnce(tab: Tab, key: string, data: string | Buffer, add: Add, logged = (): Entry[] => []) {
  const prefix = `${hash(key, 16)}.`;
  const mark = prefix + hash(data, 6);
  const ledger = JSON.parse(tab.attributes()[ledgerTag] ?? "[]") as Entry[];
  const hasKey = ([each]: Entry) => each.startsWith(prefix);

  const earlier = ledger.find(hasKey) ?? logged().find(hasKey);
  if (earlier?.[0] === mark) return earlier[1];
  if (earlier)
    throw new Refusal("conflict", `this idempotency key added item ${earlier[1]}, with another text`);

  const id = add(mark);
  ifRoom(() => tab.setAttribute(ledgerTag, JSON.stringify([[mark, id], ...ledger].slice(0, ledgerLength))));
  return id;
}

/** Even if the ledger is not written, a retry is caught: by the item's key in the queue, and its mark in the log. */
export function addItem(tab: Tab, { data, ...options }: Addition, headers: Headers): number {
  const key = headers["idempotency-key"];
  if (key === undefined) return tab.push(data, options);
  const push = (mark: string) =>
    tab.push(data, {
      ...options,
      key: options.key ?? `web.${hash(key, 16)}.`,
      attributes: { ...options.attributes, [markTag]: mark },
    });
  const logged = () => tab.history().map((turn): Entry => [turn.attributes[markTag] ?? "", turn.id]);
  return addOnce(tab, key, data, push, logged);
}

export function addRepeat(tab: Tab, period: number, text: string, headers: Headers): number {
  const key = headers["idempotency-key"];
  const add = () => tab.addRepeat({ period, text });
  return key === undefined ? add() : addOnce(tab, key, `${period} ${text}`, add);
}
