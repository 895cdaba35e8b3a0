import type { WebSocket } from "ws";
import { subscribe } from "./monitor";
import { news } from "./news";
import { guarded } from "./sockets";

/** Catches what no event tells of, such as an owner's death while the broker is down. */
const heartbeatMs = 5000;

/** Many readers of one view cost as one. A snapshot holds the time, so it is shared only briefly. */
const sharedMs = 50;
const rendered = new Map<string, { text: Buffer; news: number }>();

export function shared(key: string, render: () => object): Buffer {
  const found = rendered.get(key);
  if (found?.news === news) return found.text;
  const text = Buffer.from(JSON.stringify(render()));
  if (rendered.size === 0) setTimeout(() => rendered.clear(), sharedMs);
  rendered.set(key, { text, news });
  return text;
}

/**
 * Sends what `render` gives, once the tabs are open and whenever it differs. Returns a function that looks again.
 *
 * A ping follows each snapshot, and the next waits for its pong. So a reader that falls behind finds one old
 * snapshot and then the newest, where the kernel's buffers would have held thousands.
 */
export function feed(socket: WebSocket, render: () => Buffer): () => void {
  let last: Buffer | undefined;
  let ready = false;
  let unread = false;
  let missed = false;

  function offer() {
    missed = unread;
    if (unread || !ready) return;
    guarded(socket, () => {
      const text = render();
      if (last?.equals(text)) return;
      last = text;
      unread = true;
      socket.send(text, { binary: false });
      socket.ping();
    });
  }

  const unsubscribe = subscribe(() => {
    ready = true;
    offer();
  });
  const heartbeat = setInterval(offer, heartbeatMs);
  socket.on("pong", () => {
    unread = false;
    if (missed) offer();
  });
  socket.on("close", () => {
    unsubscribe();
    clearInterval(heartbeat);
  });
  return offer;
}
