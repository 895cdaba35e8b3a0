/** The server's handles on tabs, and news of their changes. It keeps nothing of what a tab holds. */
import { type FSWatcher, watch } from "node:fs";
import { join } from "node:path";
import { listTabs, open, stateDir, type Tab } from "tabq";
import { type Refusal, toRefusal, unless, warn } from "./errors";

const syncTimeoutMs = 30_000;
/** A tab that changes a million times a second must not keep the server busy. */
const newsGapMs = 10;

const handles = new Map<string, Tab>();
const listeners = new Set<() => void>();
/** The tabs' names, known only while someone listens. */
let names: string[] | undefined;
let folder: FSWatcher | undefined;
let gap: NodeJS.Timeout | undefined;
let missed = false;
/** Rises with each piece of news. */
export let news = 0;

/** Tells the listeners to look again. */
export function announce(): void {
  news++;
  missed = gap !== undefined;
  if (missed) return;
  gap = setTimeout(() => {
    gap = undefined;
    if (missed) announce();
  }, newsGapMs);
  for (const listener of listeners) listener();
}

export function openTab(name: string, create = false): Tab {
  const key = name.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  let tab = handles.get(key);
  if (!tab || !unless(["not-found"], tab.status.bind(tab))) {
    tab?.close();
    handles.delete(key);
    tab = open(name, { create });
    tab.on("error", announce);
    handles.set(key, tab);
  }
  if (listeners.size > 0 && tab.listenerCount("change") === 0) tab.on("change", announce);
  return tab;
}

export function findTab(name: string): Tab | undefined {
  return unless(["not-found"], () => openTab(name));
}

/** Makes a change, and resolves once it is on disk. */
export async function commit<T>(tab: Tab, change: (tab: Tab) => T): Promise<T> {
  const result = change(tab);
  await tab.sync({ timeout: syncTimeoutMs });
  return result;
}

/** What `read` gives for each tab. One that cannot be read is passed to `broken`, and hides no other. */
export function eachTab<T>(read: (tab: Tab) => T, broken?: (name: string, refusal: Refusal) => void): T[] {
  if (listeners.size > 0) names ??= listTabs();
  return (names ?? listTabs()).flatMap((name) => {
    try {
      return [read(openTab(name))];
    } catch (error) {
      const refusal = toRefusal(error);
      if (refusal.code !== "not-found") broken?.(name, refusal);
      return [];
    }
  });
}

/** Calls `listener` when a tab is made or dropped, or one that was read since has changed. */
export function subscribe(listener: () => void): () => void {
  // A tab's lock file comes and goes with it, and the broker has no other way to tell of a new tab.
  folder ??= watch(join(stateDir(), "tabs"), (event, file) => {
    if (event !== "rename" || !file?.endsWith(".lock")) return;
    names = undefined;
    announce();
  }).on("error", warn);
  listeners.add(listener);
  return () => {
    listeners.delete(listener);
    if (listeners.size > 0) return;
    // What was read until now is no longer watched.
    news++;
    folder?.close();
    folder = names = undefined;
    for (const tab of handles.values()) tab.off("change", announce);
  };
}
