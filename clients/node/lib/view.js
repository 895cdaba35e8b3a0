"use strict";

const native = require("./native.js");

/** A Buffer, though Node's own cannot be extended. */
class View extends Uint8Array {
  #id;
  #address;

  /** @param {number} id @param {ArrayBuffer} memory @param {bigint | null} address */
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

/** @param {[number, ArrayBuffer, bigint | null] | null} lent */
function viewOf(lent) {
  return lent && /** @type {import("../index").View} */ (/** @type {unknown} */ (new View(...lent)));
}

module.exports = { viewOf };
