/** While any socket listens, keeps every tab open and watched, and checks that the broker answers. */
import { watch } from "node:fs";
import { join } from "node:path";
import { promises, stateDir } from "tabq";
import { toRefusal, warn } from "./errors";
import { notifyChange, listeners } from "./changes";
import { hasUnreadableTabs, openAllTabs, watchTabs } from "./tabs";

const checkPeriodMs = 1000;

/** Why the broker did not answer the last ping, or null if it did. */
export let brokerError: string | null = null;
let monitor: { opened: Promise<void>; stop: () => void } | undefined;

async function track(call: Promise<unknown>): Promise<void> {
  const before = brokerError;
  brokerError = await call.then(
    () => null,
    (error: unknown) => toRefusal(error).message,
  );
  if (brokerError !== before) notifyChange();
}

/** A broker that is not running is not an error, as the next change starts one. */
const ping = () =>
  promises.brokerStatus().catch((error: unknown) => {
    if (toRefusal(error).code !== "no-broker") throw error;
  });

function start() {
  // The broker sends no event for a new or dropped tab, so watch the folder of the tabs' lock files.
  const folder = watch(join(stateDir(), "tabs"), (event, file) => {
    if (event === "rename" && file?.endsWith(".lock")) void track(openAllTabs());
  }).on("error", warn);
  watchTabs(true);

  let checking = false;
  const timer = setInterval(() => {
    if (checking) return;
    checking = true;
    void track(brokerError || hasUnreadableTabs() ? openAllTabs() : ping()).then(() => (checking = false));
  }, checkPeriodMs);

  function stop() {
    clearInterval(timer);
    folder.close();
    watchTabs(false);
  }
  return { opened: track(openAllTabs()), stop };
}

/** Calls `listener` once the tabs are open, and then when one is created, changed or dropped. */
export function subscribe(listener: () => void): () => void {
  let opened = false;
  const notify = () => opened && listener();
  monitor ??= start();
  listeners.add(notify);
  void monitor.opened.then(() => {
    opened = listeners.has(notify);
    notify();
  });
  return () => {
    listeners.delete(notify);
    if (listeners.size > 0) return;
    monitor?.stop();
    monitor = undefined;
    // Nothing watches the tabs any more, so invalidate the cached snapshots.
    notifyChange();
  };
}
