/** A client of a runner's attach socket, which tools/attach/README.md specifies. */
import { once } from "node:events";
import { open } from "node:fs/promises";
import { connect, type Socket } from "node:net";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { stateDir } from "tabq";

const headBytes = 5;
const frameBytes = 65_536;

export function sendFrames(socket: Socket, type: string, data: Buffer | object): void {
  const bytes = Buffer.isBuffer(data) ? data : Buffer.from(JSON.stringify(data));
  for (let start = 0; start < bytes.length; start += frameBytes) {
    const part = bytes.subarray(start, start + frameBytes);
    const head = Buffer.alloc(headBytes, type);
    head.writeUInt32BE(part.length, 1);
    socket.write(Buffer.concat([head, part]));
  }
}

export async function* readFrames(source: Readable): AsyncGenerator<[type: string, data: Buffer]> {
  let rest = Buffer.alloc(0);
  for await (const chunk of source) {
    rest = Buffer.concat([rest, chunk as Buffer]);
    while (rest.length >= headBytes && rest.length >= headBytes + rest.readUInt32BE(1)) {
      const end = headBytes + rest.readUInt32BE(1);
      yield [rest.toString("latin1", 0, 1), rest.subarray(headBytes, end)];
      rest = rest.subarray(end);
    }
  }
}

function absent(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT" && error.code !== "ECONNREFUSED") throw error;
  return undefined;
}

/** Returns undefined if no runner listens. Connects through /proc/self/fd, since socket paths must be short. */
export async function attach(runId: string): Promise<Socket | undefined> {
  const folder = await open(join(stateDir(), "runs")).catch(absent);
  if (!folder) return undefined;
  const socket = connect(`/proc/self/fd/${folder.fd}/${runId}.sock`);
  // The caller sees any later error when it reads the socket.
  socket.on("error", () => undefined);
  return once(socket, "connect")
    .then(() => socket, absent)
    .finally(() => folder.close());
}

/** The saved output of an agent that has exited. The file's modification time is when it expires. */
export async function keptOutput(runId: string): Promise<Readable | undefined> {
  const file = await open(join(stateDir(), "runs", `${runId}.out`)).catch(absent);
  if (file && (await file.stat()).mtimeMs > Date.now()) return file.createReadStream();
  await file?.close();
  return undefined;
}
