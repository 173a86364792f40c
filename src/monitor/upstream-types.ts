import type { JsonObject } from "../core/json/json.ts";
import type { ToolDefinition } from "../core/tool-definition.ts";
import type { Words } from "../core/for-planner.ts";

export type { ToolDefinition };

/** A tool that no model is offered. `name` is the server's text, for the person only; `why` is the proxy's. */
export interface LeftOut {
  readonly name: string;
  readonly why: string;
}

export type { ToolResult } from "../core/result/types.ts";

export interface Progress {
  readonly progress: number;
  readonly total?: number;
  /** An upstream's text: untrusted unless its label says otherwise. */
  readonly message?: string;
}

/** Answers an upstream's own request (`roots/list`, `sampling/createMessage`, `elicitation/create`), or throws. */
export interface Relay {
  /** `key` is the name that a modern upstream gave the question. */
  (server: string, method: string, params: JsonObject, signal?: AbortSignal, key?: string): Promise<JsonObject>;
  /** What the client can answer. Only a modern upstream can be told this per request. */
  readonly capabilities?: JsonObject;
  /** Told which capabilities a modern upstream missed, in its own words, before that error is thrown. */
  lacks?(unsafeRequired: JsonObject): void;
}

export interface RequestOptions {
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
  /** Serves what the upstream asks while this request is in flight. */
  readonly relay?: Relay;
}

/** A JSON-RPC error from an upstream. Its text is the upstream's, so it is kept out of `message`. */
export class UpstreamError extends Error {
  readonly unsafeBody: { readonly code: number; readonly message: string; readonly data?: unknown };

  constructor(body: UpstreamError["unsafeBody"]) {
    super("An upstream answered with an error.");
    this.unsafeBody = body;
  }
}

export interface UpstreamState {
  readonly name: string;
  readonly status: "starting" | "up" | "down";
  /** In the proxy's words. */
  readonly problem?: Words;
  readonly capabilities: JsonObject;
  /** What the running server says of itself, if that is only numbers and dots. */
  readonly version?: string;
  /** Only what matches the pins. The same array until something changes. */
  readonly tools: readonly ToolDefinition[];
  /** The rest of what it offers or was pinned with: withheld, left out by the config, or gone. Never shown to a model. */
  readonly unserved?: readonly ToolDefinition[];
  readonly leftOut?: readonly LeftOut[];
  readonly instructions?: string;
  /** How many tools, counting the instructions as one, differ from their pins and wait for the person. */
  readonly withheld?: number;
}

export interface Upstreams {
  /** Settles when every server is up or has failed, or at the deadline. Never rejects. */
  readonly ready: Promise<void>;
  servers(): readonly UpstreamState[];
  /**
   * Throws `UpstreamError` for the server's own error, and `Refusal` when it cannot be reached. Never repeats a request that may have run.
   * Methods and results are those of 2025-11-25, whichever revision the server speaks.
   */
  request(server: string, method: string, params: JsonObject, options?: RequestOptions): Promise<JsonObject>;
  /** Serves what an upstream asks outside any request. Until one is set, such questions wait for `startSeconds`. */
  setRelay(relay: Relay): void;
  /** Tells every running server that the client's roots have changed. */
  rootsChanged(): void;
  /** Called when `servers()` has changed. Returns a function that stops listening. */
  onChange(listener: () => void): () => void;
  /** Every other notification from an upstream, unfiltered. */
  onNotification(listener: (server: string, method: string, params: JsonObject) => void): () => void;
  close(): Promise<void>;
}
