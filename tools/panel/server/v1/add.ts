/** Adding an item or a repeat, at most once for each idempotency key. */
import { createHash } from "node:crypto";
import type { PushOptions, Tab } from "tabq";
import { z } from "zod";
import { ifRoom, Refusal } from "../errors";
import type { NewItem } from "./schemas";

type Addition = PushOptions & { data: string | Buffer };

export const Idempotent = z.object({
  "idempotency-key": z.string().min(1).describe("A retry adds nothing, and gets the same id.").optional(),
});
type Headers = z.output<typeof Idempotent>;
type Entry = [mark: string, id: number];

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

/** Calls `add` with the request's mark, unless the ledger or `logged` has this key. Returns the id. */
function once(
  tab: Tab,
  key: string,
  data: string | Buffer,
  add: (mark: string) => number,
  logged: () => Entry[],
) {
  const prefix = `${hash(key, 16)}.`;
  const mark = prefix + hash(data, 6);
  const ledger = JSON.parse(tab.attributes()[ledgerTag] ?? "[]") as Entry[];
  const isOurs = ([each]: Entry) => each.startsWith(prefix);

  const earlier = ledger.find(isOurs) ?? logged().find(isOurs);
  if (earlier?.[0] === mark) return earlier[1];
  if (earlier)
    throw new Refusal("conflict", `this idempotency key added item ${earlier[1]}, with another text`);

  const id = add(mark);
  ifRoom(() => tab.setAttribute(ledgerTag, JSON.stringify([[mark, id], ...ledger].slice(0, ledgerLength))));
  return id;
}

/** The item's key covers it while it waits, and its mark once it is logged, even if the ledger was never written. */
export function addItem(
  tab: Tab,
  { data, ...options }: Addition,
  { "idempotency-key": key }: Headers,
): number {
  if (key === undefined) return tab.push(data, options);
  const push = (mark: string) =>
    tab.push(data, {
      ...options,
      key: options.key ?? `web.${hash(key, 16)}.`,
      attributes: { ...options.attributes, [markTag]: mark },
    });
  const logged = () => tab.history().map((turn): Entry => [turn.attributes[markTag] ?? "", turn.id]);
  return once(tab, key, data, push, logged);
}

export function addRepeat(
  tab: Tab,
  period: number,
  text: string,
  { "idempotency-key": key }: Headers,
): number {
  const add = () => tab.addRepeat({ period, text });
  return key === undefined ? add() : once(tab, key, `${period} ${text}`, add, () => []);
}
