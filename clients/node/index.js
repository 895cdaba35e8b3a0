// index.d.ts is the reference.
"use strict";

const native = require("./lib/native.js");
const { Jobs } = require("./lib/jobs.js");
const { INSTANCE, only, onlyWait, withOptions } = require("./lib/options.js");
const { TabqError } = require("./lib/records.js");
const { Tab } = require("./lib/tab.js");

/** @import * as Api from "./index" */

const OPEN = [...INSTANCE, "create", "lockTimeout"];

// Each name is assigned by itself, as that is how `import` finds those of a CommonJS module.
exports.TabqError = TabqError;

/** @param {string} name @param {Api.OpenOptions} [options] */
exports.open = (name, options) => new Tab(native.open(name, only("open", options, OPEN)));
/** @param {string} directory @param {Api.OpenOptions} [options] */
exports.openDirectory = (directory, options) =>
  new Tab(native.openDirectory(directory, only("openDirectory", options, OPEN)));

exports.stateDir = withOptions(native.stateDir, 0, INSTANCE);
exports.listTabs = withOptions(native.listTabs, 0, INSTANCE);
exports.dropTab = withOptions(native.dropTab, 1, [...INSTANCE, "force"]);
exports.brokerStatus = withOptions(native.brokerStatus, 0, INSTANCE);
exports.startBroker = withOptions(native.startBroker, 0, INSTANCE);
/** @type {typeof Api.stopBroker} */
exports.stopBroker = async (options) => {
  onlyWait("stopBroker", options, INSTANCE);
  const stop = new Jobs((done) => native.stopBroker(options, done), "the broker did not stop in time");
  return Boolean(await stop.run(options));
};

/** @param {Function} call @param {unknown} options @param {string} [name] @returns {Promise<any>} */
const inBackground = (call, options, name) =>
  new Promise((resolve, reject) => {
    /** @param {unknown} error @param {unknown} result */
    const done = (error, result) => (error ? reject(error) : resolve(result));
    call(options, done, name);
  });

/** @type {typeof Api.promises} */
exports.promises = {
  open: async (name, options) =>
    new Tab(await inBackground(native.openInBackground, only("open", options, OPEN), name)),
  listTabs: async (options) => inBackground(native.listTabsInBackground, only("listTabs", options, INSTANCE)),
  dropTab: async (name, options) => {
    await inBackground(native.dropTabInBackground, only("dropTab", options, [...INSTANCE, "force"]), name);
  },
  brokerStatus: async (options) =>
    inBackground(native.brokerStatusInBackground, only("brokerStatus", options, INSTANCE)),
};

exports.cleanPrompt = native.cleanPrompt;
exports.checkName = native.checkName;
exports.checkSetting = native.checkSetting;
exports.printable = withOptions(native.printable, 1, ["keepLines"]);
exports.parseDuration = native.parseDuration;
exports.formatDuration = native.formatDuration;
/** @type {typeof Api.parseTime} */
exports.parseTime = (text) => new Date(native.parseTime(text));
