/** The access token: from TABQ_WEB_TOKEN, or else from a file that is created on first use. */
import { randomBytes } from "node:crypto";
import { existsSync, linkSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "./errors";

function checked(token: string, source: string): string {
  if (/^[!-~]+$/.test(token)) return token;
  throw new Refusal("invalid", `${source} must hold one word of printable ASCII`);
}

/** Creates the token's file atomically. If two servers start together, the first one's token wins. */
function create(file: string): void {
  const temporary = `${file}.${process.pid}`;
  writeFileSync(temporary, `${randomBytes(32).toString("base64url")}\n`, { mode: 0o600 });
  try {
    linkSync(temporary, file);
  } catch (error) {
    if (!existsSync(file)) throw error;
  } finally {
    rmSync(temporary);
  }
}

/** Takes the token out of the environment. Call this first, so that no broker or agent inherits the token. */
export function takeGivenToken(): string | undefined {
  const given = process.env.TABQ_WEB_TOKEN;
  delete process.env.TABQ_WEB_TOKEN;
  return given ? checked(given, "TABQ_WEB_TOKEN") : undefined;
}

export function keptToken(stateDir: string): string {
  const file = join(stateDir, "web-token");
  if (!existsSync(file)) create(file);
  if (statSync(file).mode & 0o077) {
    throw new Refusal("refused", `${file} is open to other users; delete it, and a new token is made`);
  }
  return checked(readFileSync(file, "utf8").trim(), file);
}
