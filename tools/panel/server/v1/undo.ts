/**
 * Undoing a removal. The item must come back whole, with any `if` or `check` command, and yet no caller may
 * name a command. So the caller gets the item as a signed ticket, and the key stays in the tab.
 */
import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import type { Item, Tab } from "tabq";
import { bodyLimit, Refusal } from "../errors";
import { type Addition, addOnce } from "./add";

const secretTag = "web.undo_secret";

type Ticket = Omit<Addition, "data" | "dueAt"> & { data: string; dueAt: string | null };

/** A stopped item comes back parked: the agent may have had it already. */
export function copyOf({
  data,
  state,
  dueAt,
  attributes: { key, ...attributes },
}: Item): Addition & { data: Buffer } {
  return { data, park: state !== "queued", dueAt, key, attributes };
}

function sign(tab: Tab, payload: string): Buffer {
  let secret = tab.attributes()[secretTag];
  if (!secret) tab.setAttribute(secretTag, (secret = randomBytes(32).toString("hex")));
  return createHmac("sha256", secret).update(payload).digest();
}

/** Null for an item too large to come back in a request. */
export function ticketFor(tab: Tab, item: Item): string | null {
  const copy = copyOf(item);
  const json = JSON.stringify({ ...copy, id: item.id, data: copy.data.toString("base64") });
  const payload = Buffer.from(json).toString("base64url");
  return payload.length < bodyLimit - 1024 ? `${payload}.${sign(tab, payload).toString("hex")}` : null;
}

/** A ticket that is used again gives the same id. */
export function restore(tab: Tab, ticket: string): number {
  const [, payload = "", signature] = /^([\w-]+)\.([\da-f]{64})$/.exec(ticket) ?? [];
  if (!signature || !timingSafeEqual(Buffer.from(signature, "hex"), sign(tab, payload))) {
    throw new Refusal("invalid", "undo: this is not a ticket that this tab gave out");
  }
  const { data, dueAt, park, key, attributes } = JSON.parse(
    Buffer.from(payload, "base64url").toString(),
  ) as Ticket;
  const copy = {
    data: Buffer.from(data, "base64"),
    dueAt: dueAt ? new Date(dueAt) : null,
    park,
    key,
    attributes,
  };
  return addOnce(tab, copy, signature);
}
