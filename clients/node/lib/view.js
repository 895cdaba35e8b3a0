// An item's bytes in shared memory, as peek() and popView() return them.
"use strict";

const native = require("./native.js");

/** Buffer cannot be extended, so this extends Uint8Array and then gets Buffer's prototype. */
class View extends Uint8Array {
  #id;
  #address;

  /** @param {number} id @param {ArrayBuffer} memory @param {bigint} address */
  constructor(id, memory, address) {
    super(memory);
    this.#id = id;
    this.#address = address;
  }

  static get [Symbol.species]() {
    return Uint8Array;
  }

  get id() {
    return this.#id;
  }

  get data() {
    return this.length === 0 ? Buffer.alloc(0) : Buffer.from(this.buffer);
  }

  get text() {
    return this.toString();
  }

  release() {
    native.unpin(this.buffer, this.#address);
  }
}
Object.setPrototypeOf(View.prototype, Buffer.prototype);

/** @param {[number, ArrayBuffer, bigint] | null} taken */
function viewOf(taken) {
  return taken && /** @type {import("../index").View} */ (/** @type {unknown} */ (new View(...taken)));
}

module.exports = { viewOf };
