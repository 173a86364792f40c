import { INVALID_REQUEST, PARSE_ERROR, type JSONRPCMessage, type Transport } from "@modelcontextprotocol/server";
import type { Readable, Writable } from "node:stream";
import { parseJson, writeJson } from "../../core/json/json.ts";
import type { Hosted } from "../../monitor/proxy.ts";
import { splitLines, writeLine } from "../upstream/lines.ts";
import { attach, errorReply } from "./attach.ts";

const EDGE_CHARACTERS = 128;

// Serialisers put the id before the payload or after it. Anchoring keeps an "id" in the arguments from being taken.
const ID = String.raw`"id"\s*:\s*(-?\d{1,15}|"[\w .:/-]*")`;
const SHORT_MEMBER = String.raw`"(?:jsonrpc|method)"\s*:\s*"[^"\\]*"`;
const ID_FIRST = new RegExp(String.raw`^\s*\{(?:\s*${SHORT_MEMBER}\s*,)*\s*${ID}\s*,`);
const ID_LAST = new RegExp(String.raw`,\s*${ID}(?:\s*,\s*${SHORT_MEMBER})*\s*\}\s*$`);
const ANSWER = /^[^[{]*\{[^[{]*"(?:result|error)"\s*:/;

/** The SDK's own closes the connection at a message over its limit. Here that fails one request. */
export function lineTransport(input: Readable, output: Writable, maxBytes: number): Transport {
  let isClosed = false;

  function unreadable(head: string, tail: string, code: number, why: string): void {
    const id = (ID_FIRST.exec(head) ?? ID_LAST.exec(tail))?.[1];
    const reply = errorReply(id === undefined ? undefined : parseJson(id), code, why) as JSONRPCMessage;
    if (ANSWER.test(head)) transport.onmessage?.(reply);
    else void transport.send(reply);
  }

  const onData = splitLines(maxBytes, {
    line(text) {
      const message = parseJson(text);
      if (message !== undefined) return transport.onmessage?.(message as JSONRPCMessage);
      if (text.trim() === "") return;
      unreadable(text.slice(0, EDGE_CHARACTERS), text.slice(-EDGE_CHARACTERS), PARSE_ERROR, "The message is not JSON.");
    },
    overlong(head, tail) {
      const why = `The message is larger than limits.messageBytes, ${maxBytes} bytes.`;
      if (tail !== undefined) unreadable(head, tail, INVALID_REQUEST, why);
    },
  });

  const transport: Transport = {
    async start() {
      const close = () => void transport.close();
      input.on("data", onData).on("end", close).on("close", close).on("error", close);
      output.on("error", close);
    },
    async send(message) {
      if (!isClosed) writeLine(output, writeJson(message));
    },
    async close() {
      if (isClosed) return;
      isClosed = true;
      input.off("data", onData).destroy();
      transport.onclose?.();
    },
  };
  return transport;
}

/** Serves the proxy on this process's stdin and stdout. Resolves when the client has gone. */
export const serveStdio = (proxy: Hosted): Promise<void> =>
  attach(proxy, lineTransport(process.stdin, process.stdout, proxy.config.limits.messageBytes)).closed;
