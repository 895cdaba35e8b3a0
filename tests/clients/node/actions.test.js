"use strict";

const assert = require("node:assert/strict");
const { tabTest } = require("./support.js");

tabTest("a status has its actions, and one that is stale conflicts", (tab) => {
  tab.pushAll(["first", "second"]);
  tab.own({ defaults: { settle: 0 }, shell: true });
  tab.report("idle");
  const fail = () => {
    tab.next();
    tab.report("limit", { detail: "one\ntwo" });
  };
  fail();
  const { severity, excerpt, actions } = tab.status();
  assert.deepEqual([severity, excerpt], ["attention", "one\ntwo"]);
  assert.deepEqual(actions[1], { verb: "skip", tab: tab.name, item: 1, revision: tab.item(1).revision });
  assert.equal(tab.act(actions[1]), 1);
  fail();
  assert.throws(() => tab.act(actions[1]), { code: "conflict" });
  assert.throws(() => tab.retry(2, { ifRevision: actions[1].revision }), { code: "conflict" });
  assert.equal(tab.retry(2), 2);
});

tabTest("undo, due times, canned prompts and conditions", (tab) => {
  const dueAt = new Date("2040-01-01T00:00:00Z");
  tab.reschedule(tab.push("later", { attributes: { if: "true" } }), dueAt);
  tab.clear();
  assert.deepEqual([tab.status().undoable, tab.undo()], [1, 1]);
  tab.own({ defaults: { settle: 0 }, runsConditions: true });
  tab.report("idle");
  assert.deepEqual(tab.status().endsAt, dueAt);
  tab.reschedule(1, null);
  assert.equal(tab.status().hold, null);
  tab.set("canned.1", "commit");
  assert.equal(tab.pushCanned(1), tab.next().item.id);
});
