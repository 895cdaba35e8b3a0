// index.d.ts is the reference.
"use strict";

const native = require("./lib/native.js");
const { Jobs } = require("./lib/jobs.js");
const { TabqError } = require("./lib/records.js");
const { Tab } = require("./lib/tab.js");

/** @import * as Api from "./index" */

// Each name is assigned by itself, as that is how `import` finds those of a CommonJS module.
exports.TabqError = TabqError;

/** @param {string} name @param {Api.OpenOptions} [options] */
exports.open = (name, options) => new Tab(native.open(name, options));
/** @param {string} directory @param {Api.OpenOptions} [options] */
exports.openDirectory = (directory, options) => new Tab(native.openDirectory(directory, options));

exports.stateDir = native.stateDir;
exports.listTabs = native.listTabs;
exports.dropTab = native.dropTab;
exports.brokerStatus = native.brokerStatus;
exports.startBroker = native.startBroker;
/** @type {typeof Api.stopBroker} */
exports.stopBroker = async (options) => {
  const stop = new Jobs((done) => native.stopBroker(options, done), "the broker did not stop in time");
  return Boolean(await stop.run(options));
};

exports.cleanPrompt = native.cleanPrompt;
exports.checkName = native.checkName;
exports.checkSetting = native.checkSetting;
exports.printable = native.printable;
exports.parseDuration = native.parseDuration;
exports.formatDuration = native.formatDuration;
/** @type {typeof Api.parseTime} */
exports.parseTime = (text) => new Date(native.parseTime(text));
