// Callers of an instance's server.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";
import { load, whenever } from "./instance.mjs";

const { WebSocket } = load("ws");

const credentials = ({ token }, path) =>
  path.startsWith("/__devhost__")
    ? { "x-devhost-control-token": token }
    : { authorization: `Bearer ${token}` };

/** `line` is such as "GET /api/v1/tabs". A header that is null is left out. */
export async function request(instance, line, body, headers = {}) {
  const [method, path] = line.split(" ");
  const all = Object.entries({ ...credentials(instance, path), ...headers }).filter(
    ([, value]) => value !== null,
  );
  const call = http.request({
    host: "127.0.0.1",
    port: instance.port,
    method,
    path,
    headers: Object.fromEntries(all),
  });
  call.end(typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  const [response] = await once(call, "response");
  const reply = await text(response);
  const isJson = response.headers["content-type"]?.includes("json");
  return { status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(reply) : reply };
}

/** The body of a reply that must have this status. */
export async function answer(status, ...args) {
  const reply = await request(...args);
  assert.equal(reply.status, status, `${args[1]}: ${JSON.stringify(reply.body)}`);
  return reply.body;
}

export const ok = (...args) => answer(200, ...args);

/** An open socket that gathers its JSON in `messages` and its binary in `output`. A refusal rejects with its status. */
export async function socket(instance, path, headers = credentials(instance, path)) {
  const ws = new WebSocket(`ws://127.0.0.1:${instance.port}${path}`, { headers });
  Object.assign(ws, { messages: [], output: "" });
  ws.on("message", (data, binary) => (binary ? (ws.output += data) : ws.messages.push(JSON.parse(data))));
  ws.until = (check) =>
    whenever(ws, "message", () => ws.messages.length > 0 && check(ws.messages.at(-1)) && ws.messages.at(-1));
  await once(ws, "open");
  ws.on("error", () => undefined);
  return ws;
}
