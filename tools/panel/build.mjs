// Builds the page, and the server as one file that needs only the tabq client: node build.mjs [FOLDER]
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import esbuild from "esbuild";
import * as vite from "vite";

const here = fileURLToPath(new URL(".", import.meta.url));
const out = resolve(process.argv[2] ?? join(here, "../../build/panel"));

await vite.build({
  root: join(here, "page"),
  configFile: false,
  logLevel: "error",
  // The server replaces this placeholder with a fresh nonce for each request.
  html: { cspNonce: "NONCE" },
  // The content security policy allows no data: URL.
  build: { outDir: join(out, "page"), emptyOutDir: true, assetsInlineLimit: 0, reportCompressedSize: false },
});

// The bundles carry other people's code, and so must carry their notices.
const { packages } = JSON.parse(readFileSync(join(here, "package-lock.json"), "utf8"));
const notices = Object.keys(packages)
  .filter((path) => path && !packages[path].dev && existsSync(join(here, path)))
  .flatMap((path) => readdirSync(join(here, path)).map((name) => join(path, name)))
  .filter((file) => /\/licen[cs]e[^/]*$/i.test(file))
  .map((file) => `${file}\n\n${readFileSync(join(here, file), "utf8")}`);
writeFileSync(join(out, "NOTICES.txt"), notices.join("\n\n"));

// The server is built last, since CMake takes this file's time for that of the whole build.
await esbuild.build({
  entryPoints: [join(here, "server/main.ts")],
  outfile: join(out, "server.cjs"),
  bundle: true,
  platform: "node",
  target: "node18",
  external: ["tabq", "bufferutil", "utf-8-validate"],
  logLevel: "warning",
});
