// What the addon makes. addon/records.cpp gives the arguments in this order.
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
  /** @param {number} id @param {Buffer | string} data */
  constructor(id, data) {
    this.id = id;
    this.data = typeof data === "string" ? Buffer.from(data, "latin1") : data;
  }

  get text() {
    return this.data.toString();
  }

  toJSON() {
    return { ...this, data: undefined, text: this.text };
  }
}

class Item extends Payload {
  /**
   * @param {number} id @param {Buffer | string} data @param {string} state @param {string | null} outcome
   * @param {number} revision @param {number} attempts @param {boolean} urgent @param {number} addedAt
   * @param {Date | null} dueAt @param {Attributes | null} attributes
   */
  constructor(id, data, state, outcome, revision, attempts, urgent, addedAt, dueAt, attributes) {
    super(id, data);
    this.state = state;
    this.outcome = outcome;
    this.revision = revision;
    this.attempts = attempts;
    this.urgent = urgent;
    this.addedAt = new Date(addedAt);
    this.dueAt = dueAt;
    this.attributes = attributes ?? {};
  }
}

class Turn extends Payload {
  /**
   * @param {number} id @param {Buffer | string} data @param {string} outcome @param {number} startedAt
   * @param {number} endedAt @param {string} detail @param {Attributes | null} attributes
   */
  constructor(id, data, outcome, startedAt, endedAt, detail, attributes) {
    super(id, data);
    this.outcome = outcome;
    this.startedAt = new Date(startedAt);
    this.endedAt = new Date(endedAt);
    this.detail = detail;
    this.attributes = attributes ?? {};
  }
}

module.exports = { TabqError, Item, Turn };
