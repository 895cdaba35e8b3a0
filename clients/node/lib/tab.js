// A tab's waits and events. index.d.ts describes them.
"use strict";

const native = require("./native.js");
const { ChangeNotifier } = require("./change_notifier.js");
const { onlyWait } = require("./options.js");
const { TabqError } = require("./records.js");
const { Verbs } = require("./verbs.js");
const { BackgroundCall, abortable, checkWait, fail } = require("./waits.js");

/** @import * as Api from "../index" */

/** How often a wait polls: no watch fires when an item falls due, or if its claimer dies while no broker runs. */
const ITEM_RECHECK = 250;
/** How long consume() runs on a full tab before it lets timers and I/O run. */
const TIME_SLICE = 5;

/** A watch keeps its tab open, so it is ended when a Tab that nobody closed is garbage-collected. */
const abandoned = new FinalizationRegistry((/** @type {ChangeNotifier} */ notifier) => notifier.close());

/** A "change" is emitted only when this key differs from the last. @param {Api.Status} status */
const changeKey = ({ changes, revision, hold, ownerPid, workers }) =>
  JSON.stringify([changes, revision, hold, ownerPid, workers]);
/** @param {unknown} error @param {Api.Code} code */
const is = (error, code) => error instanceof TabqError && error.code === code;

class Tab extends Verbs {
  #handle;
  #notifier;
  #syncs;
  #closed = false;
  #lastChangeKey = "";

  /** @param {unknown} handle */
  constructor(handle) {
    super(handle);
    this.#handle = handle;
    this.#notifier = new ChangeNotifier(handle);
    /** @type {string} */
    this.name = native.name(handle);
    const timeoutMessage = `the journal of tab "${this.name}" was not synced in time`;
    this.#syncs = new BackgroundCall((done) => native.sync(handle, done), timeoutMessage);
    abandoned.register(this, this.#notifier);
  }

  get closed() {
    return this.#closed;
  }

  close() {
    if (this.#closed) return;
    this.#closed = true;
    this.#syncs.flush();
    native.close(this.#handle);
    this.#notifier.remove(this.#emitChange);
    this.#notifier.close();
    this.emit("close");
  }

  /** @type {Api.Tab["sync"]} */
  async sync(options) {
    await this.#syncs.run(onlyWait("sync", options));
  }

  /** @type {Api.Tab["waitPop"]} */
  waitPop(options) {
    return this.#take("waitPop", () => this.pop(), options);
  }

  /** @type {Api.Tab["waitPeek"]} */
  waitPeek(options) {
    return this.#take("waitPeek", () => this.peek(), options);
  }

  /** @type {Api.Tab["waitClaim"]} */
  waitClaim(options) {
    return this.#take("waitClaim", () => native.claim(this.#handle), options);
  }

  /** @type {Api.Tab["waitChange"]} */
  async waitChange(options) {
    onlyWait("waitChange", options, ["seen"]);
    const seen = options?.seen ?? this.#status().changes;
    return (await this.#until(() => this.#status().changes !== seen || null, options)) ?? false;
  }

  /** @type {Api.Tab["consume"]} */
  async *consume(options) {
    const claim = onlyWait("consume", options, ["claim"])?.claim ?? false;
    if (typeof claim !== "boolean") throw new TypeError("claim must be a boolean");
    const limits = checkWait(options);
    for (let yieldAt = performance.now() + TIME_SLICE; ; ) {
      const wait = claim ? this.waitClaim(limits) : this.waitPop(limits);
      const item = await wait.catch((error) => (is(error, "closed") ? null : fail(error)));
      if (!item) return;
      yield item;
      if (performance.now() < yieldAt) continue;
      await new Promise(setImmediate);
      yieldAt = performance.now() + TIME_SLICE;
    }
  }

  [Symbol.asyncIterator]() {
    return this.consume();
  }

  /** @type {Api.Tab["changes"]} */
  async *changes(options) {
    onlyWait("changes", options);
    for (let last = ""; ; ) {
      const fresh = () => {
        const status = this.#status();
        return changeKey(status) === last ? null : status;
      };
      const status = await this.#until(fresh, options).catch((error) => (is(error, "closed") ? null : fail(error)));
      if (!status) return;
      last = changeKey(status);
      yield status;
      await new Promise(setImmediate);
    }
  }

  /** Reads the status, and sets the notifier's timer for when time alone may change it. @returns {Api.Status} */
  #status() {
    const status = native.status(this.#handle);
    if (status.recheck !== null) this.#notifier.recheck(status.recheck);
    return status;
  }

  /** @template T @param {string} call @param {() => T | null} take @param {Api.WaitOptions} [options] */
  async #take(call, take, options) {
    onlyWait(call, options);
    return this.#until(() => {
      const taken = take();
      if (!taken) {
        const status = this.#status();
        if (status.items > status.parked) this.#notifier.recheck(ITEM_RECHECK);
      }
      return taken;
    }, options);
  }

  /**
   * Calls `poll` now and at each notification, until it returns something other than null.
   * @template T @param {() => T | null} poll @param {Api.WaitOptions} [options] @returns {Promise<T | null>}
   */
  async #until(poll, options) {
    checkWait(options);
    /** @param {(outcome: () => T | null) => void} finish */
    const listen = (finish) => {
      const listener = () => {
        try {
          const found = poll();
          if (found !== null) finish(() => found);
        } catch (error) {
          finish(() => fail(error));
        }
      };
      this.#notifier.add(listener);
      return () => this.#notifier.remove(listener);
    };
    return poll() ?? abortable(options, () => null, listen);
  }

  #emitChange = () => {
    let status;
    try {
      status = this.#status();
    } catch (error) {
      if (is(error, "busy")) this.#notifier.recheck();
      else this.emit("error", error);
      return;
    }
    const before = this.#lastChangeKey;
    this.#lastChangeKey = changeKey(status);
    if (this.#lastChangeKey !== before) this.emit("change", status);
  };

  // The tab is watched only while "change" has a listener. These wrappers track that, as a "newListener"
  // listener would be lost to removeAllListeners().
  static {
    const adding = /** @type {const} */ (["on", "addListener", "prependListener"]);
    const removing = /** @type {const} */ (["off", "removeListener", "removeAllListeners"]);
    for (const name of [...adding, ...removing]) {
      const inherited = Verbs.prototype[name];
      /** @this {Tab} @param {unknown[]} given */
      this.prototype[name] = function (...given) {
        const listened = this.listenerCount("change") > 0;
        Reflect.apply(inherited, this, given);
        if (this.listenerCount("change") === 0) this.#notifier.remove(this.#emitChange);
        else if (!listened && !this.#closed) this.#listen();
        return this;
      };
    }
  }

  #listen() {
    this.#notifier.add(this.#emitChange);
    this.#lastChangeKey = changeKey(this.#status());
  }
}

module.exports = { Tab };
