/** Streams snapshots to a WebSocket, without letting a slow reader fall far behind. */
import type { WebSocket } from "ws";
import { subscribe } from "./monitor";
import { changeCount } from "./changes";
import { guarded } from "./sockets";

/** How often to read the tabs anyway. Some changes raise no event, as when a runner dies with the broker down. */
const heartbeatMs = 5000;

/** Readers of one view share a rendered snapshot for this long. Short, since a snapshot contains the time. */
const sharedMs = 50;
const rendered = new Map<string, { text: Buffer; changeCount: number }>();

export function shared(key: string, render: () => object): Buffer {
  const found = rendered.get(key);
  if (found?.changeCount === changeCount) return found.text;
  const text = Buffer.from(JSON.stringify(render()));
  if (rendered.size === 0) setTimeout(() => rendered.clear(), sharedMs);
  rendered.set(key, { text, changeCount });
  return text;
}

/**
 * Sends the result of `render` on a WebSocket, at the start and whenever it changes. Returns a function that renders again.
 *
 * A ping follows each snapshot, and the next snapshot waits for the pong. So a slow reader gets one old
 * snapshot and then the newest, and not thousands from the kernel's buffers.
 */
export function feed(socket: WebSocket, render: () => Buffer): () => void {
  let last: Buffer | undefined;
  let ready = false;
  let awaitingPong = false;
  let missed = false;

  function sendIfChanged() {
    missed = awaitingPong;
    if (awaitingPong || !ready) return;
    guarded(socket, () => {
      const text = render();
      if (last?.equals(text)) return;
      last = text;
      awaitingPong = true;
      socket.send(text, { binary: false });
      socket.ping();
    });
  }

  const unsubscribe = subscribe(() => {
    ready = true;
    sendIfChanged();
  });
  const heartbeat = setInterval(sendIfChanged, heartbeatMs);
  socket.on("pong", () => {
    awaitingPong = false;
    if (missed) sendIfChanged();
  });
  socket.on("close", () => {
    unsubscribe();
    clearInterval(heartbeat);
  });
  return sendIfChanged;
}
