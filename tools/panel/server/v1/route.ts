/** Declares routes that act on the tab that their path names. `params` is needed only if the path has more. */
import type { Tab } from "tabq";
import { Refusal } from "../core/errors";
import { type Address, type Input, type Reply, route, type Spec } from "../core/route";
import { commit, openTab } from "../core/tabs";
import { InTab } from "../core/text";
import { Changed, type Selection } from "./schemas";

/** With `create`, a missing tab is made. */
type TabSpec = Spec & { create?: boolean };
type Handler<S, Result> = (tab: Tab, input: Input<S>) => Result;

/** A route whose handler is given the open tab. */
export const tabRoute = <S extends TabSpec>(
  address: Address,
  summary: string,
  spec: S,
  handle: Handler<S, Reply<S> | Promise<Reply<S>>>,
) =>
  route<Spec>(address, { summary, params: InTab, ...spec }, async (input) =>
    handle(await openTab((input.params as { tab: string }).tab, spec.create), input as Input<S>),
  );

/** Changes a tab. Once the change is on disk, resolves to what `action` returned, plus the new revision. */
export const change = <T>(tab: Tab, action: () => T) =>
  commit(tab, () => ({ ...action(), revision: tab.status().revision }));

/** A route whose handler runs in change(). `spec.reply` has only the fields that the handler returns. */
export const changeRoute = <S extends TabSpec>(
  address: Address,
  summary: string,
  spec: S,
  handle: Handler<S, Reply<S, void>>,
) =>
  tabRoute<TabSpec>(
    address,
    summary,
    { ...spec, reply: Changed.extend(spec.reply?.shape ?? {}) },
    (tab, input) => change(tab, () => handle(tab, input as Input<S>)),
  );

/** Throws "conflict" if one of the items has changed, for client calls that take no revision themselves. */
export function checkUnchanged(tab: Tab, { ids, if_revision }: Selection): void {
  const changed = if_revision !== undefined && ids.find((id) => tab.item(id).revision > if_revision);
  if (changed) throw new Refusal("conflict", `item ${changed} has just changed; look at it, and try again`);
}
