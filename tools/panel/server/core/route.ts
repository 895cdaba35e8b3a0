/** A route is declared once. Its schemas validate the request, type the handler and make the OpenAPI document. */
import { isUtf8 } from "node:buffer";
import express, { type Request, type Router } from "express";
import type { z } from "zod";
import { bodyLimit, Refusal } from "./errors";

type Parts = Partial<Record<"params" | "query" | "headers", z.ZodObject>> & {
  body?: z.ZodType;
};

export interface Spec extends Parts {
  /** Such as "post /tabs/{tab}/items". */
  at: `${"get" | "post" | "put" | "patch" | "delete"} /${string}`;
  summary?: string;
  /** The body is a file's bytes, and not JSON. */
  upload?: true;
  reply?: z.ZodType;
}

type Input<S> = { [Part in keyof S & keyof Parts]: z.output<S[Part]> } & { file: Buffer };
type Reply<S> = S extends { reply: z.ZodType } ? z.output<S["reply"]> : object;

export interface Route extends Spec {
  method: "get" | "post" | "put" | "patch" | "delete";
  path: string;
  answer(request: Request): unknown;
}

export function route<S extends Spec>(
  spec: S,
  handle: (input: Input<S>) => Reply<S> | Promise<Reply<S>>,
): Route {
  const [method, path] = spec.at.split(" ") as [Route["method"], string];
  const answer = (request: Request) =>
    handle({
      params: spec.params?.parse(request.params),
      query: spec.query?.parse(request.query),
      headers: spec.headers?.parse(request.headers),
      body: spec.body?.parse(request.body ?? {}),
      file: (request.body as unknown) ?? Buffer.alloc(0),
    } as Input<S>);
  return { ...spec, method, path, answer };
}

// The token is never a cookie, so no content type needs to be demanded, and `curl -d` works as it is.
const anyType = { limit: bodyLimit, type: () => true };
const readFile = express.raw(anyType);
const readJson = express.json({
  ...anyType,
  verify(_request, _response, bytes) {
    if (!isUtf8(bytes)) throw new Error("the body is not valid UTF-8");
  },
});

export function mount(routes: Route[]): Router {
  const router = express.Router();
  for (const each of routes) {
    const path = each.path.replace(/\{(\w+)\}/g, ":$1");
    router[each.method](path, each.upload ? readFile : readJson, async (request, response) => {
      response.set("Cache-Control", "no-store").json(await each.answer(request));
    });
  }
  return router;
}

export function noRoute(): never {
  throw new Refusal("not-found", "there is no such route; /api/v1/openapi.json lists them");
}
