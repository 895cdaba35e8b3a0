// The classes that the addon instantiates, in addon/records.cpp.
"use strict";

/** @typedef {import("../index").Attributes} Attributes */

class TabqError extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}
TabqError.prototype.name = "TabqError";

class Payload {
  /** @param {number} [id] @param {Buffer} [data] */
  constructor(id, data) {
    this.id = id;
    this.data = data;
  }

  get text() {
    return this.data?.toString();
  }

  toJSON() {
    return { ...this, data: undefined, text: this.text };
  }
}

class Item extends Payload {
  /**
   * @param {number} id @param {Buffer | string} data @param {string} state @param {string | null} outcome
   * @param {number} revision @param {number} attempts @param {boolean} urgent @param {number} addedAt
   * @param {number} dueAt 0 for none @param {Attributes | null} attributes
   */
  constructor(id, data, state, outcome, revision, attempts, urgent, addedAt, dueAt, attributes) {
    super(id, typeof data === "string" ? Buffer.from(data, "latin1") : data);
    this.state = state;
    this.outcome = outcome;
    /** @type {string | null} The addon sets it for an item that is set aside, so that a pop passes nothing. */
    this.detail = null;
    this.revision = revision;
    this.attempts = attempts;
    this.urgent = urgent;
    this.addedAt = new Date(addedAt);
    this.dueAt = dueAt === 0 ? null : new Date(dueAt);
    this.attributes = attributes ?? {};
  }
}

/** The addon sets the properties, from the library's table of fields. */
class Turn extends Payload {}

module.exports = { TabqError, Item, Turn };
