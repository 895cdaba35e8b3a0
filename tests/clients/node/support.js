// For the *.test.js files, which test_node.py runs inside an instance of their own.
"use strict";

const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const { test } = require("node:test");

const CLIENT = require.resolve("../../../clients/node");
const tabq = require(CLIENT);

let count = 0;

/** A test that gets a new tab. */
function tabTest(name, body) {
  test(name, async () => {
    const tab = tabq.open(`tab ${++count}`);
    try {
      await body(tab);
    } finally {
      tab.close();
    }
  });
}

/** Source that runs `body` with another handle on the tab. */
function script(tab, body) {
  return `const tabq = require(${JSON.stringify(CLIENT)}); (${body})(tabq.open(${JSON.stringify(tab.name)}))`;
}

/** Runs `body(tab)` in another process, to its end, and returns what it printed. */
function elsewhere(tab, body, flags = []) {
  return execFileSync(process.execPath, [...flags, "-e", script(tab, body)], { encoding: "utf8", timeout: 30000 });
}

/** Starts `body(tab)` in another process, and resolves once it has printed. */
async function started(tab, body) {
  const child = spawn(process.execPath, ["-e", script(tab, body)], { stdio: ["ignore", "pipe", "inherit"] });
  child.ended = once(child, "exit");
  await once(child.stdout, "data");
  return child;
}

module.exports = { tabq, tabTest, script, elsewhere, started };
