// Between a proxy and the model's process: one connection for each request, with a line of JSON for each message.
// The proxy sends the key, the host its proof, the proxy the request, and the host its reply. Closing cancels.
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import type { Json, JsonObject } from "../../core/json/json.ts";

/** Kept in the home folder. The proof keeps hidden text from whatever takes the port of a host that has died. */
export interface HostAddress {
  readonly pid: number;
  readonly port: number;
  readonly key: string;
  readonly proof: string;
}

export interface HostFiles {
  readonly runtime: string;
  readonly weights: string;
  readonly address: string;
}

/** `history`, `functions` and `grammar` are in node-llama-cpp's forms. */
export interface HostRequest {
  readonly history: readonly JsonObject[];
  /** `history` as far as its last document, which later requests will repeat. */
  readonly documents?: readonly JsonObject[];
  readonly functions?: JsonObject;
  readonly grammar?: JsonObject;
  readonly window: number;
  readonly maxTokens: number;
  readonly temperature: number;
  readonly idleSeconds: number;
}

export type HostReply =
  | {
      readonly text: string;
      readonly calls: readonly { readonly functionName: string; readonly params?: Json }[];
      readonly isCut: boolean;
      readonly tokens: { readonly input: number; readonly output: number };
    }
  | { readonly tooLong: { readonly tokens: number; readonly most: number } }
  | { readonly error: string; readonly isLoading: boolean };

export function talkOver(socket: Socket) {
  const reader = createInterface({ input: socket });
  const lines = reader[Symbol.asyncIterator]();
  socket.on("error", () => {}).on("close", () => reader.close());
  reader.on("error", () => {});
  return {
    send: (message: unknown) => void socket.write(`${JSON.stringify(message)}\n`),
    /** Undefined once the other side has gone, or has sent something else. */
    next: <T>(): Promise<T | undefined> =>
      lines
        .next()
        .then(({ value }) => JSON.parse(value as string) as T)
        .catch(() => undefined),
  };
}
