/** Matches a URL to one of the [services] of config.toml. */
import type { Config } from "../core/config";

/** `/api`, `/api/` and `/api/*` all match /api and every path under it. */
const base = (path: string) => path.replace(/\/\*?$/, "");

/** The id of the service that serves `url`: by host without regard to case, then by the longest path. */
export function serviceFor(services: Config["services"], url: string): string | undefined {
  if (!URL.canParse(url)) return undefined;
  const { hostname, pathname } = new URL(url);
  return [...services]
    .filter(([, { hosts, path }]) => hosts.includes(hostname) && `${pathname}/`.startsWith(`${base(path)}/`))
    .sort(([, a], [, b]) => base(b.path).length - base(a.path).length)[0]?.[0];
}
