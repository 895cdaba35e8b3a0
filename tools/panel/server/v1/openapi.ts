/** Makes the OpenAPI document of /api/v1 from the routes' schemas. */
import { OpenApiGeneratorV31, OpenAPIRegistry, type RouteConfig } from "@asteasolutions/zod-to-openapi";
import { z } from "zod";
import { type Route, route } from "../core/route";
import { Failure, Snapshot } from "./schemas";

const json = (schema: z.ZodType) => ({ "application/json": { schema } });

function operation({ method, path, spec }: Route): RouteConfig {
  const { summary, params, query, headers, body, upload, reply } = spec;
  const content = upload ? { "application/octet-stream": { schema: {} } } : body && json(body);
  const required = !body?.safeParse({}).success;
  return {
    method,
    path,
    summary,
    request: { params, query, headers, body: content && { required, content } },
    responses: {
      200: { description: "Done, and any change is on disk.", content: json(reply ?? z.object({})) },
      default: { description: "Refused or failed.", content: json(Failure) },
    },
  };
}

function generate(routes: Route[]): object {
  const registry = new OpenAPIRegistry();
  registry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
  for (const each of routes) registry.registerPath(operation(each));
  const snapshot = { type: "schema", schema: Snapshot } as const;
  return new OpenApiGeneratorV31([...registry.definitions, snapshot]).generateDocument({
    openapi: "3.1.0",
    info: {
      title: "tabq",
      version: "1",
      description: "The WebSocket /ws/snapshots sends the schema Snapshot.",
    },
    servers: [{ url: "/api/v1" }],
    security: [{ token: [] }],
  });
}

/** Returns `routes`, plus a route that serves their OpenAPI document. */
export function withDocument(routes: Route[]): Route[] {
  const all: Route[] = [
    ...routes,
    route("get /openapi.json", { summary: "This document" }, () => generate(all)),
  ];
  return all;
}
