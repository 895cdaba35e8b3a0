/** Decides who may call, for HTTP and WebSockets alike. Whoever can add a prompt can run code as this user. */
import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { Config } from "./config";
import { Refusal } from "./errors";

const loopback = ["127.0.0.1", "localhost", "[::1]"];
const digest = (text: string) => createHash("sha256").update(text).digest();
const foreign = (header: string, key: string) =>
  new Refusal("forbidden", `this ${header} is foreign; to allow it, list it under web.${key} in config.toml`);

/** A browser cannot set a WebSocket's headers, but it can offer `bearer.HEX` as a subprotocol. */
function bearer({ headers }: IncomingMessage): string | undefined {
  const offered = /\bbearer\.([\da-f]+)/.exec(headers["sec-websocket-protocol"] ?? "")?.[1];
  return (
    /^Bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1] ??
    (offered && Buffer.from(offered, "hex").toString())
  );
}

export class Access {
  constructor(
    private readonly token: string,
    readonly web: Config["web"],
  ) {}

  /** Refuses an unknown Host or Origin. Host may have any port, as ssh may forward one, but Origin must match. */
  checkSite({ headers }: IncomingMessage): void {
    const host = headers.host?.toLowerCase() ?? "";
    if (![...loopback, ...this.web.hosts].includes(host.replace(/:\d+$/, ""))) throw foreign("Host", "hosts");
    const origins = [`http://${host}`, `https://${host}`, ...this.web.origins];
    if (headers.origin !== undefined && !origins.includes(headers.origin)) throw foreign("Origin", "origins");
  }

  checkBearer(request: IncomingMessage): void {
    if (this.matches(bearer(request))) return;
    throw new Refusal(
      "unauthorized",
      "the token is missing or wrong; send it as Authorization: Bearer TOKEN",
    );
  }

  checkDevhost(given: unknown): void {
    if (!this.matches(given)) throw new Refusal("forbidden", "the control token is missing or wrong");
  }

  private matches(given: unknown): boolean {
    return typeof given === "string" && timingSafeEqual(digest(given), digest(this.token));
  }
}
