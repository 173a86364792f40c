import type { FetchLike } from "@modelcontextprotocol/client";
import { isObject, isTooDeep, parseJson } from "../../core/json/json.ts";
import { markLongs, unmarkLongs } from "../../core/json/long.ts";
import { withJsonText } from "./json-bodies.ts";

const MAY_BE_SLOPPY = /"(?:_meta"\s*:\s*[^{\s]|(?:error|result)"\s*:\s*null)/;

/** The SDK's transports drop an answer with `"error": null` beside its result, or with a `_meta` that is no object. */
function tidied(json: string): string {
  const message = MAY_BE_SLOPPY.test(json) ? parseJson(json) : undefined;
  if (!isObject(message) || "method" in message || isTooDeep(message)) return markLongs(json);
  const { jsonrpc, id, result, error } = message;
  if (!isObject(result)) return JSON.stringify({ jsonrpc, id, error });
  return JSON.stringify({
    jsonrpc,
    id,
    result: { ...result, _meta: isObject(result["_meta"]) ? result["_meta"] : undefined },
  });
}

/** Gives a remote server's messages the treatment that those on stdio get. */
export const tidyFetch =
  (inner: FetchLike): FetchLike =>
  async (url, init) =>
    withJsonText(
      await inner(url, typeof init?.body === "string" ? { ...init, body: unmarkLongs(init.body) } : init),
      tidied,
    );
