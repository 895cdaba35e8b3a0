// Promises for the library's calls that block, such as a sync.
"use strict";

const native = require("./native.js");
const { TabqError } = require("./records.js");
const { abortable, fail } = require("./waits.js");

/** @typedef {(error: unknown, result: number) => void} Done */
/** @typedef {Set<(outcome: () => number) => void>} Waiters */

/**
 * A blocking call, run on another thread. One run is under way at a time, and all the callers who arrive
 * meanwhile share the next. A run cannot be stopped, but keeps the process alive only while someone waits.
 */
class BackgroundCall {
  #begin;
  #timeoutMessage;
  /** @type {Map<Waiters, unknown>} */
  #running = new Map();
  /** @type {Waiters} */
  #next = new Set();

  /** @param {(done: Done) => unknown} begin @param {string} timeoutMessage */
  constructor(begin, timeoutMessage) {
    this.#begin = begin;
    this.#timeoutMessage = timeoutMessage;
  }

  /** The result of a run that starts after this call. @param {import("../index").WaitOptions} [options] */
  run(options) {
    /** @param {(outcome: () => number) => void} finish */
    const join = (finish) => {
      const waiters = this.#next.add(finish);
      this.#advance();
      return () => {
        waiters.delete(finish);
        this.#advance();
      };
    };
    return abortable(options, () => fail(new TabqError("timeout", this.#timeoutMessage)), join);
  }

  /** Starts the next run now, if anyone waits for it. */
  flush() {
    const waiters = this.#next;
    if (waiters.size === 0) return;
    this.#next = new Set();
    /** @type {Done} */
    const done = (error, result) => {
      this.#running.delete(waiters);
      for (const finish of waiters) finish(() => (error ? fail(error) : result));
      this.#advance();
    };
    try {
      this.#running.set(waiters, this.#begin(done));
    } catch (error) {
      queueMicrotask(() => done(error, 0));
    }
  }

  #advance() {
    if (this.#running.size === 0) this.flush();
    for (const [waiters, run] of this.#running) native.keepAlive(run, waiters.size + this.#next.size > 0);
  }
}

module.exports = { BackgroundCall };
