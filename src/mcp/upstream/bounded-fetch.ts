import type { FetchLike } from "@modelcontextprotocol/client";
import { tooLarge, type Host } from "./connection.ts";

/** Ends the connection when a body, or one event of a stream, passes the limit. The SDK would buffer it all. */
export function boundedFetch(host: Host, inner: FetchLike): FetchLike {
  return async (url, init) => {
    const response = await inner(url, init);
    if (!response.body) return response;
    const isStream = response.ok && response.headers.get("content-type")?.startsWith("text/event-stream");
    let bytes = 0;
    let edge = "";
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        const text = isStream
          ? edge + Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length).toString("latin1")
          : "";
        const eventEnd = Math.max(text.lastIndexOf("\n\n"), text.lastIndexOf("\n\r\n"));
        edge = text.slice(-2);
        bytes = eventEnd === -1 ? bytes + chunk.length : text.length - eventEnd;
        if (bytes <= host.messageBytes) return controller.enqueue(chunk);
        const fault = tooLarge(host.messageBytes);
        host.end(fault);
        controller.error(fault);
      },
    });
    return new Response(response.body.pipeThrough(counter), response);
  };
}
