/** The server's entry point, which `tabq web` runs. */
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { setFlagsFromString } from "node:v8";
import { startBroker } from "tabq";
import { Access } from "./core/access";
import { createPanel } from "./app";
import { Port, readConfig } from "./core/config";
import { Launcher } from "./devhost/launcher";
import { Refusal, toRefusal, warn } from "./core/errors";
import { keptToken, takeGivenToken } from "./core/token";

function givenPort(): number | undefined {
  const { port } = parseArgs({ options: { port: { type: "string" } } }).values;
  if (port === undefined) return undefined;
  if (/^\d+$/.test(port) && Port.safeParse(Number(port)).success) return Number(port);
  throw new Refusal("invalid", `--port takes a number from 0 to 65535, not ${JSON.stringify(port)}`);
}

async function main(): Promise<void> {
  const given = takeGivenToken();
  const config = readConfig();
  const port = givenPort() ?? config.web.port;
  const { stateDir } = startBroker();
  const token = given ?? keptToken(stateDir);
  const launcher = new Launcher(config);
  const server = createPanel(new Access(token, config.web), launcher, join(__dirname, "page"));

  await once(server.listen(port, "127.0.0.1"), "listening").catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "EADDRINUSE") throw error;
    throw new Refusal(
      "system",
      `port ${port} is in use, perhaps by another tabq web; choose one with --port`,
    );
  });
  const address = server.address() as AddressInfo;
  console.log(`http://127.0.0.1:${address.port}/#token=${encodeURIComponent(token)}`);
  launcher.resumeAll().catch(warn);
}

// By default, V8 lets the garbage of snapshots grow to several times the live heap.
setFlagsFromString("--heap-growing-percent=30");

// Every change was on disk before its reply, so there is nothing to finish.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(0));

main().catch((error: unknown) => {
  warn(error);
  process.exit(toRefusal(error).code === "invalid" ? 2 : 1);
});
