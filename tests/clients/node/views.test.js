"use strict";

const assert = require("node:assert/strict");
const { readFileSync, readSync, openSync, closeSync } = require("node:fs");
const { tabq, tabTest, elsewhere } = require("./support.js");

/** Finds `bytes` in the segments that this process has mapped. Returns the file and the offset of each match. */
function placesOf(bytes) {
  const folder = tabq.brokerStatus().runtimeDir;
  const mapped = readFileSync("/proc/self/maps", "utf8").matchAll(/^\S+ rw-s .* (\/.*)$/gm);
  const files = new Set([...mapped].map((match) => match[1]).filter((file) => file.startsWith(folder)));
  return [...files].flatMap((file) => {
    const start = Buffer.alloc(16 << 20);
    const fd = openSync(file);
    const offset = start.subarray(0, readSync(fd, start)).indexOf(bytes);
    closeSync(fd);
    return offset < 0 ? [] : [{ file, offset }];
  });
}

tabTest("a view is the segment's own memory", (tab) => {
  tab.push("a text that is nowhere else");
  const view = tab.peek();
  const places = placesOf(view);
  assert.equal(places.length, 1);
  // Only a test may write to a view. The bytes of the mapped file change with it.
  view.write("A TEXT");
  assert.deepEqual(placesOf("A TEXT that is nowhere else"), places);
  assert.deepEqual(placesOf("a text that is nowhere else"), []);
  view.release();
});

for (const size of [40, 1 << 20]) {
  tabTest(`a view of ${size} bytes stays intact while another process removes the item and pushes more`, (tab) => {
    const bytes = Buffer.alloc(size, "intact ");
    const id = tab.push(bytes);
    const view = tab.peek();
    elsewhere(tab, (other) => {
      const [{ id, data }] = other.items();
      other.remove(id);
      for (let i = 0; i < 60; ++i) {
        other.push(Buffer.alloc(data.length, i));
        if (i % 10 !== 0) other.pop();
      }
    });
    assert.throws(() => tab.item(id), { code: "not-found" });
    tab.close();
    assert(view.equals(bytes));
    assert.equal(view.id, id);
    view.release();
  });
}

tabTest("release detaches the view and its slices, and no other view", (tab) => {
  tab.pushAll(["first", "second", ""]);
  const view = tab.popView();
  assert(Buffer.isBuffer(view));
  assert.deepEqual([view.text, view.data], ["first", Buffer.from("first")]);
  const slices = [view.subarray(1), view.data, new Uint8Array(view.buffer)];
  view.release();
  assert.deepEqual([view.length, view.text, view.data.length], [0, "", 0]);
  for (const slice of slices) assert.equal(slice.length, 0);

  const other = tab.popView();
  assert.throws(() => view.release(), { code: "invalid" });
  assert.equal(other.text, "second");
  other.release();
  const empty = tab.popView();
  assert.equal(empty.text, "");
  empty.release();
  assert.equal(tab.peek(), null);
});

tabTest("views are limited, and the collector releases those that are dropped", (tab) => {
  tab.push("a");
  const views = Array.from({ length: 64 }, () => tab.peek());
  assert.throws(() => tab.peek(), { code: "full" });
  views.pop().release();
  assert.equal(tab.peek().text, "a");

  const collected = async (other) => {
    const slice = other.peek().subarray(0);
    for (let i = 0; i < 63; ++i) other.peek();
    other.edit(other.items()[0].id, "b");
    for (;;) {
      global.gc();
      await new Promise(setImmediate);
      try {
        return console.log(slice.toString(), other.peek().text);
      } catch (error) {
        if (error.code !== "full") throw error;
      }
    }
  };
  assert.equal(elsewhere(tab, collected, ["--expose-gc"]), "a b\n");
});
