"use strict";

const assert = require("node:assert/strict");
const { once } = require("node:events");
const { readFileSync } = require("node:fs");
const { tabq, tabTest, elsewhere } = require("./support.js");

tabTest("waits get what another process pushes, in the order that they began", async (tab) => {
  const waits = [tab.waitPop(), tab.waitClaim(), tab.waitPeek()];
  await new Promise(setImmediate);
  elsewhere(tab, (other) => other.pushAll(["a", "b", "c"]));
  const got = await Promise.all(waits);
  assert.deepEqual(
    got.map((item) => item.text),
    ["a", "b", "c"],
  );
  assert.equal(tab.ack(got[1].id), true);
});

tabTest("a wait that timed out or was aborted takes nothing", async (tab) => {
  assert.equal(await tab.waitPop({ timeout: 0 }), null);
  assert.equal(await tab.waitClaim({ timeout: 20 }), null);
  assert.equal(await tab.waitChange({ timeout: 20 }), false);
  const control = new AbortController();
  const { signal } = control;
  const waits = [tab.waitPop({ signal, timeout: 2 ** 40 }), tab.waitPop(signal), tab.waitChange({ signal })];
  tab.push("kept");
  control.abort(new Error("enough"));
  waits.push(tab.waitPop({ signal }), tab.sync({ signal }), tab.consume({ signal }).next());
  await Promise.all(waits.map((wait) => assert.rejects(wait, /enough/)));
  await assert.rejects(tab.waitPop(500), TypeError);
  await assert.rejects(tab.waitPop({ timeout: NaN }), { code: "invalid" });
  assert.equal(tab.pop().text, "kept");
});

tabTest("a wait gets an item when it falls due", async (tab) => {
  const dueAt = new Date(Date.now() + 100);
  tab.push("later", { dueAt });
  assert.equal((await tab.waitPop()).text, "later");
  assert(new Date() >= dueAt);
});

tabTest("iteration takes nothing ahead, and ends at close", async (tab) => {
  tab.pushAll(["a", "b", "c"]);
  for await (const item of tab) if (item.text === "a") break;
  assert.equal(tab.items().length, 2);
  const seen = [];
  const rest = (async () => {
    for await (const item of tab.consume({ claim: true })) seen.push(item.state);
  })();
  while (seen.length < 2) await new Promise(setImmediate);
  const pending = assert.rejects(tab.waitChange(), { code: "closed" });
  tab.close();
  await Promise.all([rest, pending]);
  assert.deepEqual(seen, ["active", "active"]);
});

tabTest("iteration over a tab that never empties lets timers run", async (tab) => {
  tab.push("again");
  const signal = AbortSignal.timeout(20);
  await assert.rejects(async () => {
    for await (const item of tab.consume({ signal })) tab.push(item.data);
  }, /timeout/);
});

tabTest("changes() starts with the present, and gives a slow reader the latest", async (tab) => {
  const counts = [];
  for await (const status of tab.changes()) {
    if (counts.push(status.items) === 2) break;
    elsewhere(tab, (other) => ["a", "b"].forEach((text) => other.push(text)));
  }
  assert.deepEqual(counts, [0, 2]);
});

tabTest("change events come for each listener's turn, and when a hold ends through time", async (tab) => {
  for (const count of [1, 2]) {
    const changed = once(tab, "change");
    tab.push("a");
    assert.equal((await changed)[0].items, count);
    tab.removeAllListeners();
  }
  tab.own({ defaults: { bootGrace: 50 } });
  await new Promise((resolve) => {
    tab.on("change", (status) => status.hold === null && resolve());
    tab.report("idle");
  });
});

tabTest("a dropped tab is an error to its listeners and waits", async (tab) => {
  const failed = once(
    tab.on("change", () => {}),
    "error",
  );
  const wait = assert.rejects(tab.waitPop(), { code: "not-found" });
  await new Promise(setImmediate);
  tabq.dropTab(tab.name);
  assert.equal((await failed)[0].code, "not-found");
  await wait;
});

tabTest("a sync that the broker does not answer leaves the loop free, and can be given up", async (tab) => {
  const { pid } = tabq.brokerStatus();
  process.kill(pid, "SIGSTOP");
  let patient;
  try {
    while (!/\) T/.test(readFileSync(`/proc/${pid}/stat`, "utf8"))) await new Promise(setImmediate);
    tab.push("a");
    await assert.rejects(tab.sync({ timeout: 20 }), { code: "timeout" });
    await assert.rejects(tab.sync({ signal: AbortSignal.timeout(20) }), { name: "TimeoutError" });
    patient = Array.from({ length: 500 }, () => tab.sync());
    tab.close();
  } finally {
    process.kill(pid, "SIGCONT");
  }
  await Promise.all(patient);
  await assert.rejects(tab.sync(), { code: "closed" });
});

tabTest("the promised calls leave the event loop free while the broker is stopped", async () => {
  const { promises } = tabq;
  const { pid } = await promises.brokerStatus();
  process.kill(pid, "SIGSTOP");
  const opening = promises.open("promised");
  await new Promise(setImmediate);
  process.kill(pid, "SIGCONT");
  const tab = await opening;
  tab.push("kept");
  assert.ok((await promises.listTabs()).includes("promised"));
  await assert.rejects(promises.dropTab("promised"), { code: "conflict" });
  await promises.dropTab("promised", { force: true });
  tab.close();
  await assert.rejects(promises.open("promised", { create: false }), { code: "not-found" });
  await assert.rejects(promises.open(7), TypeError);
});
