// A tab's waits and events. index.d.ts describes them.
"use strict";

const native = require("./native.js");
const { Jobs } = require("./jobs.js");
const { News } = require("./news.js");
const { onlyWait } = require("./options.js");
const { TabqError } = require("./records.js");
const { Verbs } = require("./verbs.js");
const { bounded, checked, fail } = require("./waits.js");

/** @import * as Api from "../index" */

/** An item that falls due, or whose claimer dies with no broker to notice, is no news. */
const ITEM_RECHECK = 250;
/** How long consume() runs on a full tab before timers and I/O get a turn. */
const TIME_SLICE = 5;

/** A watch keeps its tab open, so that of a Tab that nobody closed must be ended for it. */
const abandoned = new FinalizationRegistry((/** @type {News} */ news) => news.close());

/** What makes one status news after another. @param {Api.Status} status */
const gist = (status) => `${status.changes} ${status.revision} ${status.hold} ${status.ownerPid}`;
/** @param {unknown} error @param {Api.Code} code */
const is = (error, code) => error instanceof TabqError && error.code === code;

class Tab extends Verbs {
  #handle;
  #news;
  #syncs;
  #closed = false;
  #announced = "";

  /** @param {unknown} handle */
  constructor(handle) {
    super(handle);
    this.#handle = handle;
    this.#news = new News(handle);
    /** @type {string} */
    this.name = native.name(handle);
    const late = `the journal of tab "${this.name}" was not synced in time`;
    this.#syncs = new Jobs((done) => native.sync(handle, done), late);
    abandoned.register(this, this.#news);
  }

  get closed() {
    return this.#closed;
  }

  close() {
    if (this.#closed) return;
    this.#closed = true;
    this.#syncs.flush();
    native.close(this.#handle);
    this.#news.remove(this.#announce);
    this.#news.close();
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
    const limits = checked(options);
    for (let pause = performance.now() + TIME_SLICE; ; ) {
      const wait = claim ? this.waitClaim(limits) : this.waitPop(limits);
      const item = await wait.catch((error) => (is(error, "closed") ? null : fail(error)));
      if (!item) return;
      yield item;
      if (performance.now() < pause) continue;
      await new Promise(setImmediate);
      pause = performance.now() + TIME_SLICE;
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
        return gist(status) === last ? null : status;
      };
      const status = await this.#until(fresh, options).catch((error) => (is(error, "closed") ? null : fail(error)));
      if (!status) return;
      last = gist(status);
      yield status;
      await new Promise(setImmediate);
    }
  }

  /** @returns {Api.Status} and has the readers called again when time alone may have changed it. */
  #status() {
    const status = native.status(this.#handle);
    if (status.recheck !== null) this.#news.recheck(status.recheck);
    return status;
  }

  /** @template T @param {string} call @param {() => T | null} take @param {Api.WaitOptions} [options] */
  async #take(call, take, options) {
    onlyWait(call, options);
    return this.#until(() => {
      const taken = take();
      if (!taken) {
        const status = this.#status();
        if (status.items > status.parked) this.#news.recheck(ITEM_RECHECK);
      }
      return taken;
    }, options);
  }

  /**
   * Calls `look` now and at each piece of news, until it gives something.
   * @template T @param {() => T | null} look @param {Api.WaitOptions} [options] @returns {Promise<T | null>}
   */
  async #until(look, options) {
    checked(options);
    return (
      look() ??
      bounded(
        options,
        () => /** @type {T | null} */ (null),
        (settle) => {
          const reader = () => {
            try {
              const found = look();
              if (found !== null) settle(() => found);
            } catch (error) {
              settle(() => fail(error));
            }
          };
          this.#news.add(reader);
          return () => this.#news.remove(reader);
        },
      )
    );
  }

  #announce = () => {
    let status;
    try {
      status = this.#status();
    } catch (error) {
      if (is(error, "busy")) this.#news.recheck();
      else this.emit("error", error);
      return;
    }
    const before = this.#announced;
    this.#announced = gist(status);
    if (this.#announced !== before) this.emit("change", status);
  };

  // Not through "newListener", as removeAllListeners() would take that listener too.
  static {
    const adding = /** @type {const} */ (["on", "addListener", "prependListener"]);
    const removing = /** @type {const} */ (["off", "removeListener", "removeAllListeners"]);
    for (const name of [...adding, ...removing]) {
      const inherited = Verbs.prototype[name];
      /** @this {Tab} @param {unknown[]} given */
      this.prototype[name] = function (...given) {
        const listened = this.listenerCount("change") > 0;
        Reflect.apply(inherited, this, given);
        if (this.listenerCount("change") === 0) this.#news.remove(this.#announce);
        else if (!listened && !this.#closed) this.#listen();
        return this;
      };
    }
  }

  #listen() {
    this.#news.add(this.#announce);
    this.#announced = gist(this.#status());
  }
}

module.exports = { Tab };
