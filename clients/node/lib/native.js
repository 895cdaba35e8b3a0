// Finds and loads the addon, tabq.node. The addon then finds libtabq, and libtabq finds tabqd.
"use strict";

const { existsSync } = require("node:fs");
const { join, resolve } = require("node:path");
const { TabqError, Item, Turn } = require("./records.js");

const home = join(__dirname, "..");
const root = join(home, "../..");
const places = [home];
if (existsSync(join(home, "CMakeLists.txt"))) {
  places.push(resolve(process.env.TABQ_BUILD_DIR || join(root, "build"), "node_modules/tabq"));
}
places.push(join(root, "build-npm/dist/lib"));

const addon = places.map((place) => join(place, "tabq.node")).find((file) => existsSync(file));
if (!addon) {
  throw new TabqError(
    "system",
    `tabq's addon is not built: there is no tabq.node in ${places.join(" or ")}. ` +
      "In a checkout run cmake -B build && cmake --build build; with npm, let the package's prepare script run",
  );
}

// Not require(), whose cache would share one addon among copies of this file, each with its own classes.
/** @type {{exports: Record<string, ((...args: any[]) => any) & {arity?: number}>}} */
const loaded = { exports: {} };
process.dlopen(loaded, addon);
loaded.exports.load([TabqError, Item, Turn], process.env.TABQ_LIBRARY || null);

module.exports = loaded.exports;
