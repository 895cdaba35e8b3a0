// The package's entry point. index.d.ts documents each export.
"use strict";

const { promisify } = require("node:util");
const native = require("./lib/native.js");
const { INSTANCE, only, onlyWait } = require("./lib/options.js");
const { TabqError } = require("./lib/records.js");
const { Tab } = require("./lib/tab.js");
const { BackgroundCall } = require("./lib/waits.js");

/** @import * as Api from "./index" */

const OPEN = [...INSTANCE, "create", "lockTimeout"];
const DROP = [...INSTANCE, "force"];

// Each name is assigned by itself, as that is how `import` finds those of a CommonJS module.
exports.TabqError = TabqError;

/** @param {string} name @param {Api.OpenOptions} [options] */
exports.open = (name, options) => new Tab(native.open(name, only("open", options, OPEN)));
/** @param {string} directory @param {Api.OpenOptions} [options] */
exports.openDirectory = (directory, options) =>
  new Tab(native.openDirectory(directory, only("openDirectory", options, OPEN)));

/** @param {string} name @returns {(options?: Api.Instance) => any} */
const onInstance = (name) => (options) => native[name](only(name, options, INSTANCE));

exports.stateDir = onInstance("stateDir");
exports.listTabs = onInstance("listTabs");
exports.brokerStatus = onInstance("brokerStatus");
exports.startBroker = onInstance("startBroker");
/** @type {typeof Api.dropTab} */
exports.dropTab = (name, options) => void native.dropTab(name, only("dropTab", options, DROP));
/** @type {typeof Api.stopBroker} */
exports.stopBroker = async (options) => {
  onlyWait("stopBroker", options, INSTANCE);
  const stop = new BackgroundCall((done) => native.stopBroker(options, done), "the broker did not stop in time");
  return Boolean(await stop.run(options));
};

/** @type {typeof Api.promises} */
exports.promises = {
  open: async (name, options) => new Tab(await promisify(native.open)(name, only("open", options, OPEN))),
  listTabs: async (options) => promisify(native.listTabs)(only("listTabs", options, INSTANCE)),
  dropTab: async (name, options) => void (await promisify(native.dropTab)(name, only("dropTab", options, DROP))),
  brokerStatus: async (options) => promisify(native.brokerStatus)(only("brokerStatus", options, INSTANCE)),
};

exports.cleanPrompt = native.cleanPrompt;
exports.checkName = native.checkName;
exports.checkSetting = native.checkSetting;
/** @type {typeof Api.printable} */
exports.printable = (bytes, options) => native.printable(bytes, only("printable", options, ["keepLines"]));
exports.parseDuration = native.parseDuration;
exports.formatDuration = native.formatDuration;
/** @type {typeof Api.parseTime} */
exports.parseTime = (text) => new Date(native.parseTime(text));
exports.listFields = native.listFields;
