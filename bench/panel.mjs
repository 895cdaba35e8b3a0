// How long a change to a tab of 10,000 items takes to reach all of 50 open WebSockets, and the server's peak
// memory. Each socket gets the page's usual view, of 100 items. It prints one line of JSON.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Instance, load } from "../tests/tools/panel/support/instance.mjs";

const { WebSocket } = load("ws");
const readers = 50;
const changes = 500;

const instance = new Instance();
try {
  const backlog = Array.from(
    { length: 10_000 },
    (_, index) => `Write the tests for module ${index}, and mend what they find.`,
  );
  const tab = instance.tab("bench", backlog);
  const { port, token, server } = await instance.serve();

  let awaited;
  /** Resolves once every reader has a snapshot that contains `text`. They do not parse it, as they share one thread. */
  const arrival = (text) => new Promise((resolve) => (awaited = { text, got: new Set(), resolve }));
  const ready = arrival(backlog[0]);
  for (let reader = 0; reader < readers; reader++) {
    const headers = { authorization: `Bearer ${token}` };
    new WebSocket(`ws://127.0.0.1:${port}/api/v1/ws/snapshots?tab=bench`, { headers }).on(
      "message",
      (data) => {
        if (data.includes(awaited.text) && awaited.got.add(reader).size === readers) awaited.resolve();
      },
    );
  }
  await ready;

  const times = [];
  for (let change = 0; change < changes; change++) {
    await sleep(change % 20);
    const text = `Change ${change}.`;
    const arrived = arrival(text);
    const start = performance.now();
    tab.edit(1, text);
    await arrived;
    times.push(performance.now() - start);
  }

  times.sort((a, b) => a - b);
  const at = (share) => Number(times[Math.ceil(times.length * share) - 1].toFixed(2));
  const peakBytes = 1024 * /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, "utf8"))[1];
  const figures = { p50_ms: at(0.5), p99_ms: at(0.99), resident_bytes: peakBytes };
  console.log(JSON.stringify({ sockets: readers, changes, ...figures }));
} finally {
  await instance.close();
}
