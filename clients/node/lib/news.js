"use strict";

const native = require("./native.js");

/** How soon to look again at a tab whose lock holder is stopped. */
const BUSY_RETRY = 1000;

/**
 * Calls its readers when a tab changes, and when time alone may have changed it. While it has none, it neither
 * keeps the process alive nor refers to the Tab, which can so be collected.
 */
class News {
  #handle;
  /** @type {Set<() => void>} */
  #readers = new Set();
  /** @type {unknown} */
  #watch;
  /** @type {NodeJS.Timeout | undefined} */
  #timer;
  #due = Infinity;

  /** @param {unknown} handle */
  constructor(handle) {
    this.#handle = handle;
  }

  /** Calls it soon, and so no change is missed, and then at each. @param {() => void} reader */
  add(reader) {
    this.#watch ??= this.#startWatch();
    if (this.#readers.size === 0) {
      native.clearWatch(this.#watch);
      native.keepAlive(this.#watch, true);
    }
    this.#readers.add(reader);
    queueMicrotask(() => this.#readers.has(reader) && reader());
  }

  /** @param {() => void} reader */
  remove(reader) {
    if (!this.#readers.delete(reader) || this.#readers.size > 0) return;
    native.keepAlive(this.#watch, false);
    this.#cancelTimer();
  }

  /** Calls the readers again within `delay`. */
  recheck(delay = BUSY_RETRY) {
    const due = performance.now() + delay;
    if (due >= this.#due || this.#readers.size === 0) return;
    this.#cancelTimer();
    this.#due = due;
    this.#timer = setTimeout(() => this.#tell(), delay);
  }

  /** Tells the readers one last time. */
  close() {
    if (this.#watch) native.endWatch(this.#watch);
    this.#tell();
  }

  /** Not in add(), where the callback would keep the reader, and so the Tab. */
  #startWatch() {
    // Node-API would swallow what a listener throws, were it not for the tick.
    return native.watch(this.#handle, () => process.nextTick(() => this.#tell()));
  }

  #cancelTimer() {
    clearTimeout(this.#timer);
    this.#due = Infinity;
  }

  #tell() {
    if (this.#readers.size === 0) return;
    this.#cancelTimer();
    native.clearWatch(this.#watch);
    for (const reader of [...this.#readers]) if (this.#readers.has(reader)) reader();
  }
}

module.exports = { News };
