// All the panel's tests in one process, so that they share a browser. Arguments choose files: `all.mjs api page`.
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { closeBrowser } from "./support/browser.mjs";

const wanted = process.argv.slice(2).map((name) => `${name}.test.mjs`);
const files = wanted.length
  ? wanted
  : readdirSync(new URL(".", import.meta.url)).filter((name) => name.endsWith(".test.mjs"));

// Each file gives a function that declares its tests, so that none runs before all are known.
const suites = await Promise.all(files.map((file) => import(`./${file}`)));
for (const [index, suite] of suites.entries()) {
  await test(files[index], suite.default);
}
await closeBrowser();
