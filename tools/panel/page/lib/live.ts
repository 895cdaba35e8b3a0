/** The newest snapshot, over a socket that reconnects by itself. The page keeps no other copy of a tab. */
import { useEffect, useState } from "react";
import type { Snapshot } from "../../server/v1/schemas";
import { call, type Failure, keepAcceptedToken, openSocket } from "./api";
import { duration } from "./format";
import { changed, useRead } from "./shared";

export const pageSize = 100;
/** Reconnect after this long with no message. The server sends one at least every 5 s. */
const silenceMs = 12_000;

interface Live {
  snapshot?: Snapshot;
  trouble?: Pick<Failure, "code" | "message">;
}

let live: Live = {};
let socket: WebSocket | undefined;
let view: { tab?: string; offset: number } = { offset: 0 };
let skewMs = 0;
let failures = 0;
let timer: number | undefined;

function publish(next: Live): void {
  live = next;
  changed();
}

function send(message: object): void {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

function after(delayMs: number, action: () => void): void {
  clearTimeout(timer);
  timer = window.setTimeout(action, delayMs);
}

function disconnect(): void {
  if (!socket) return;
  socket.onclose = socket.onmessage = null;
  socket.close();
  socket = undefined;
}

function onConnectionLost(): void {
  disconnect();
  publish({ ...live, trouble: live.trouble ?? { code: "offline", message: "tabq web does not answer." } });
  after(Math.min(250 * 2 ** failures++, 3000), connect);
  // A browser does not say why a WebSocket was refused, so ask over HTTP.
  call("GET", "/tabs").catch((trouble: Failure) => live.trouble && publish({ ...live, trouble }));
}

export function connect(): void {
  disconnect();
  socket = openSocket("snapshots", view.tab ? { tab: view.tab, offset: String(view.offset) } : {});
  socket.onopen = () => {
    keepAcceptedToken();
    show(view.tab, view.offset);
  };
  socket.onclose = onConnectionLost;
  socket.onmessage = ({ data }: MessageEvent<string>) => {
    after(silenceMs, onConnectionLost);
    failures = 0;
    const message = JSON.parse(data) as Snapshot | { type: "error"; code: string; error: string };
    if (message.type === "error")
      return publish({ ...live, trouble: { code: message.code, message: message.error } });
    skewMs = Date.parse(message.now) - Date.now();
    publish({ snapshot: message });
  };
  after(silenceMs, onConnectionLost);
}

export function show(tab: string | undefined, offset: number): void {
  view = { tab, offset };
  send({ type: "view", ...view, limit: pageSize });
}

/** Starts or ends the shown tab's `editing` hold. The server also ends it after a minute with no key. */
export const setEditing = (on: boolean) => send({ type: "editing", on });

export const useLive = () => useRead(() => live);

/** The time on the server's clock, so that a device with a wrong clock counts down to the same moment. */
export const serverNow = () => Date.now() + skewMs;

export function useNow(periodMs: number): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const interval = setInterval(() => tick((count) => count + 1), periodMs);
    return () => clearInterval(interval);
  }, [periodMs]);
  return serverNow();
}

export function useCountdown(deadline: string) {
  const leftMs = Math.max(0, Date.parse(deadline) - useNow(100));
  return { leftMs, text: duration(Math.ceil(leftMs / 1000) * 1000) };
}
