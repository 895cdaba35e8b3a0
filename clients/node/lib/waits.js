// Promises that end at a signal or a timeout.
"use strict";

const { TabqError } = require("./records.js");

/** @typedef {import("../index").WaitOptions} WaitOptions */

/** setTimeout() fires at once for more. */
const LONGEST_DELAY = 2 ** 31 - 1;

/**
 * Calls `start`, whose result is how to stop it. That is called once, before the promise settles.
 * @template T
 * @param {WaitOptions | undefined} options
 * @param {() => T} atTimeout
 * @param {(settle: (outcome: () => T) => void) => () => void} start must not call `settle` before it returns
 * @returns {Promise<T>}
 */
function bounded(options, atTimeout, start) {
  return new Promise((resolve, reject) => {
    const { signal, timeout } = checked(options);
    const stop = start(settle);
    const deadline = performance.now() + timeout;
    /** @type {NodeJS.Timeout | undefined} */
    let timer;
    let settled = false;

    /** @param {() => T} outcome */
    function settle(outcome) {
      if (settled) return;
      settled = true;
      stop();
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
      try {
        resolve(outcome());
      } catch (error) {
        reject(error);
      }
    }

    function abort() {
      settle(() => fail(signal?.reason));
    }

    function expire() {
      const left = deadline - performance.now();
      if (left <= 0) settle(atTimeout);
      else timer = setTimeout(expire, Math.min(left, LONGEST_DELAY));
    }

    signal?.addEventListener("abort", abort);
    if (timeout !== Infinity) expire();
  });
}

/** Throws for bad options, or if the signal is aborted. @param {WaitOptions | undefined} options */
function checked(options) {
  // The signal itself would pass for options with no signal, and the wait would never end.
  const signal = options instanceof AbortSignal ? options : options?.signal;
  const timeout = /** @type {WaitOptions | undefined} */ (options)?.timeout ?? Infinity;
  if (typeof timeout !== "number") throw new TypeError("timeout must be a number");
  if (!(timeout >= 0)) throw new TabqError("invalid", "timeout must be a number from 0");
  signal?.throwIfAborted();
  return { signal, timeout };
}

/** @param {unknown} error @returns {never} */
function fail(error) {
  throw error;
}

module.exports = { bounded, checked, fail };
