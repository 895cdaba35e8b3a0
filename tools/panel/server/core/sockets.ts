/** Checks each WebSocket's access, and hands it to the Endpoint for its path. */
import { type IncomingMessage, type Server, STATUS_CODES } from "node:http";
import { type WebSocket, WebSocketServer } from "ws";
import type { Access } from "./access";
import { bodyLimit, toRefusal } from "./errors";
import { noRoute } from "./route";

/** Checks the query before the socket opens, and throws to refuse. Returns the function that serves the socket. */
export type Endpoint = (query: Record<string, string>) => Serve | Promise<Serve>;
type Serve = (socket: WebSocket) => void;

/** Sends an error message to the client. The socket stays open. */
export function sendFailure(socket: WebSocket, error: unknown): void {
  socket.send(JSON.stringify({ type: "error", ...toRefusal(error).body }));
}

/** Returns whether `action` succeeded. A failure is sent to the client. */
export function guarded(socket: WebSocket, action: () => void): boolean {
  try {
    action();
    return true;
  } catch (error) {
    sendFailure(socket, error);
    return false;
  }
}

export function serveSockets(server: Server, access: Access, endpoints: Map<string, Endpoint>): void {
  const sockets = new WebSocketServer({
    noServer: true,
    maxPayload: bodyLimit,
    // By default ws would echo the first subprotocol on offer, which may be the token.
    handleProtocols: (offered) => offered.has("tabq") && "tabq",
  });

  async function admit(request: IncomingMessage) {
    access.checkSite(request);
    const { pathname, searchParams } = new URL(request.url ?? "/", "http://localhost");
    if (pathname.startsWith("/__devhost__/")) access.checkDevhost(searchParams.get("token"));
    else access.checkBearer(request);
    return await (endpoints.get(pathname) ?? noRoute)(Object.fromEntries(searchParams));
  }

  server.on("upgrade", (request, stream, head) => {
    stream.on("error", () => stream.destroy());
    admit(request)
      .then((serve) => {
        sockets.handleUpgrade(request, stream, head, (socket) => {
          // ws has already begun to close a socket that broke the protocol.
          socket.on("error", () => undefined);
          if (!guarded(socket, () => serve(socket))) socket.close(1011);
        });
      })
      .catch((error: unknown) => {
        const { status, body } = toRefusal(error);
        const start = `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ""}`;
        stream.end(
          `${start}\r\nConnection: close\r\nContent-Type: application/json\r\n\r\n${JSON.stringify(body)}`,
        );
      });
  });
}
