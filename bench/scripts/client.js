// The Node client beside node-redis: a push and a pop of 256 bytes, and a peek at a small or a large item.
"use strict";

const assert = require("node:assert");

const seconds = Number(process.env.TABQ_BENCH_SECONDS);
const message = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
const groupSize = 32;

/** Times `group`, which makes `groupSize` calls, after a fifth of the set time to warm up. */
async function timeGroups(group) {
  const samples = [];
  const warm = performance.now() + seconds * 200;
  for (let began; (began = performance.now()) < warm + seconds * 1000 || samples.length < 20; ) {
    await group();
    if (began >= warm) samples.push(((performance.now() - began) * 1e6) / groupSize);
  }
  samples.sort((a, b) => a - b);
  return { p50_ns: samples[samples.length >> 1], p99_ns: samples[Math.floor(samples.length * 0.99)] };
}

async function withRedis() {
  const { createClient, commandOptions } = require("redis");
  const server = await createClient({ socket: { path: process.env.TABQ_BENCH_REDIS } }).connect();
  const bytes = commandOptions({ returnBuffers: true });
  const figures = await timeGroups(async () => {
    for (let i = 0; i < groupSize; i++) {
      await server.lPush("bench", message);
      assert(message.equals(await server.rPop(bytes, "bench")));
    }
  });
  await server.quit();
  return figures;
}

function withTabq(peer) {
  const tab = require("../../clients/node").open("bench");
  if (peer === "tabq") {
    return timeGroups(() => {
      for (let i = 0; i < groupSize; i++) {
        tab.push(message);
        assert(message.equals(tab.pop().data));
      }
    });
  }
  tab.push(Buffer.alloc(Number(peer.replace("peek-", "")), message));
  return timeGroups(() => {
    for (let i = 0; i < groupSize; i++) {
      const view = tab.peek();
      assert(view.data.at(-1) === message.at(-1));
      view.release();
    }
  });
}

const peer = process.argv[3];
(peer === "redis" ? withRedis() : withTabq(peer)).then((figures) => console.log(JSON.stringify(figures)));
