// A tab's synchronous calls. index.d.ts describes them.
"use strict";

const { EventEmitter } = require("node:events");
const native = require("./native.js");
const { viewOf } = require("./view.js");

/** @import * as Api from "../index" */

/** @param {Iterable<Api.NewItem>} items @returns the data, and the options */
function split(items) {
  if (typeof items === "string") throw new TypeError("the items must be a list, not one string");
  const all = [...items].map((data) => (typeof data === "string" || ArrayBuffer.isView(data) ? { data } : data));
  return [all.map((item) => item?.data), all];
}

/** @param {Partial<Api.Timings>} timings @returns them as settings, such as boot_grace with "2s" */
function asSettings(timings) {
  const given = Object.entries(timings).filter(([, duration]) => duration !== undefined);
  return Object.fromEntries(
    given.map(([name, duration]) => [
      name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
      native.formatDuration(duration),
    ]),
  );
}

class Verbs extends EventEmitter {
  #handle;

  /** @param {unknown} handle */
  constructor(handle) {
    super();
    this.#handle = handle;
  }

  /** @type {Api.Tab["push"]} */
  push(data, options) {
    if (options === undefined) return native.push(this.#handle, data);
    return native.pushAll(this.#handle, [data], [options])[0];
  }

  /** @type {Api.Tab["pushAll"]} */
  pushAll(items) {
    return native.pushAll(this.#handle, ...split(items));
  }

  /** @type {Api.Tab["replace"]} */
  replace(items, options) {
    return native.replace(this.#handle, ...split(items), options);
  }

  /** @type {Api.Tab["pop"]} */
  pop() {
    return native.pop(this.#handle);
  }

  /** @type {Api.Tab["popView"]} */
  popView() {
    return viewOf(native.popView(this.#handle));
  }

  /** @type {Api.Tab["peek"]} */
  peek() {
    return viewOf(native.peek(this.#handle));
  }

  /** @type {Api.Tab["items"]} */
  items(page) {
    return native.list(this.#handle, page).items;
  }

  /** @type {Api.Tab["remove"]} */
  remove(ids) {
    return native.remove(this.#handle, typeof ids === "number" ? [ids] : [...ids]);
  }

  /** @type {Api.Tab["merge"]} */
  merge(ids) {
    return native.merge(this.#handle, [...ids]);
  }

  /** @type {Api.Tab["own"]} */
  own(options) {
    native.own(this.#handle, options, asSettings(options?.defaults ?? {}));
  }

  // The addon takes the arguments of the other calls as they are.
  static {
    /** @param {(keyof Api.Tab)[]} names @param {(result: unknown) => unknown} convert */
    const forward = (names, convert) => {
      for (const name of names.map(String)) {
        const call = native[name];
        /** @this {Verbs} @param {unknown[]} given */
        const value = function (...given) {
          return convert(call(this.#handle, ...given));
        };
        Object.defineProperty(value, "name", { value: name });
        Object.defineProperty(this.prototype, name, { value, writable: true, configurable: true });
      }
    };
    forward(["claim", "popBatch", "status", "list", "item", "history", "clear", "retry", "skip"], (got) => got);
    forward(["settings", "setting", "attributes", "addRepeat", "repeats"], (got) => got);
    forward(["next", "obstacle", "dependents"], (got) => got);
    forward(["ack", "report", "followUp"], Boolean);
    forward(["release", "edit", "annotate", "move", "park", "unpark", "now", "pause", "resume"], () => {});
    forward(["editing", "set", "setDefaults", "setAttribute", "removeRepeat"], () => {});
    forward(["disown", "reportScreen", "reportKeys", "sent", "settle"], () => {});
  }
}

module.exports = { Verbs };
