/** The WebSocket of an agent's terminal. Binary messages are its output and keys, and text messages are JSON. */
import { WebSocket } from "ws";
import { z } from "zod";
import { attach, keptOutput, readFrames, sendFrames } from "../core/attach";
import { type Endpoint, guarded, sendFailure } from "../core/sockets";
import { openTab } from "../core/tabs";
import { InTab } from "../core/text";
import { Flag } from "./schemas";

const Query = InTab.extend({ control: Flag });
const Resize = z.object({
  type: z.literal("size"),
  columns: z.int().min(2).max(1000),
  rows: z.int().min(2).max(1000),
});
const events: Record<string, string> = { S: "size", X: "exit" };

export type TerminalEvent =
  | z.output<typeof Resize>
  | { type: "exit"; status: number; killed: boolean }
  | { type: "absent" }
  | { type: "error"; error: string };

async function relay(socket: WebSocket, runId: string | undefined, control: boolean): Promise<void> {
  // Each send is awaited, so a slow page falls behind at the runner, which then sends it a redraw.
  const send = (data: Buffer | object) =>
    new Promise((resolve) => socket.send(Buffer.isBuffer(data) ? data : JSON.stringify(data), resolve));

  socket.pause();
  const live = runId ? await attach(runId) : undefined;
  const source = live ?? (runId ? await keptOutput(runId) : undefined);
  if (!source) return void (await send({ type: "absent" }));
  if (socket.readyState !== WebSocket.OPEN) return void source.destroy();
  socket.on("close", () => source.destroy());

  if (live) sendFrames(live, "H", { version: 1, role: control ? "control" : "watch" });
  if (live && control) {
    live.on("drain", () => socket.resume());
    socket.on("message", (data: Buffer, binary) => {
      guarded(socket, () =>
        sendFrames(live, binary ? "K" : "S", binary ? data : Resize.parse(JSON.parse(String(data)))),
      );
      if (live.writableNeedDrain) socket.pause();
    });
  }
  socket.resume();

  for await (const [frame, data] of readFrames(source)) {
    if (frame === "O") await send(data);
    else if (frame === "E") throw new Error((JSON.parse(String(data)) as { message: string }).message);
    else if (frame in events) await send({ ...(JSON.parse(String(data)) as object), type: events[frame] });
  }
}

export const terminalSocket: Endpoint = async (query) => {
  const { tab, control } = Query.parse(query);
  const runId = (await openTab(tab)).attributes()["run.id"];
  return (socket) => {
    relay(socket, runId, control)
      .catch((error: unknown) => sendFailure(socket, error))
      .finally(() => {
        socket.resume();
        socket.close();
      });
  };
};
