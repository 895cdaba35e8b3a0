// Promises that end at an AbortSignal or a timeout.
"use strict";

const { TabqError } = require("./records.js");

/** @typedef {import("../index").WaitOptions} WaitOptions */

/** setTimeout() fires at once for a longer delay. */
const MAX_DELAY = 2 ** 31 - 1;

/**
 * Calls `start`, which begins a wait and returns a function to stop it. That function is called once, just
 * before the promise resolves or rejects with what `outcome` returns or throws.
 * @template T
 * @param {WaitOptions | undefined} options
 * @param {() => T} atTimeout
 * @param {(finish: (outcome: () => T) => void) => () => void} start must not call `finish` before it returns
 * @returns {Promise<T>}
 */
function abortable(options, atTimeout, start) {
  return new Promise((resolve, reject) => {
    const { signal, timeout } = checkWait(options);
    const stop = start(finish);
    const deadline = performance.now() + timeout;
    /** @type {NodeJS.Timeout | undefined} */
    let timer;
    let finished = false;

    /** @param {() => T} outcome */
    function finish(outcome) {
      if (finished) return;
      finished = true;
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
      finish(() => fail(signal?.reason));
    }

    function expire() {
      const left = deadline - performance.now();
      if (left <= 0) finish(atTimeout);
      else timer = setTimeout(expire, Math.min(left, MAX_DELAY));
    }

    signal?.addEventListener("abort", abort);
    if (timeout !== Infinity) expire();
  });
}

/** Returns the signal and the timeout. Throws if they are bad or aborted. @param {WaitOptions | undefined} options */
function checkWait(options) {
  // A bare signal is accepted. If it were read as options that have no signal, the wait would never end.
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

module.exports = { abortable, checkWait, fail };
