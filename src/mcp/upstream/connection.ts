import type { JsonObject } from "../../core/json/json.ts";
import { words, type Fixed, type Words } from "../../core/for-planner.ts";
import { fromSetup } from "../../core/known-words.ts";
import type { Relay, RequestOptions } from "../../monitor/upstream-types.ts";

/** Why a request or a connection failed. INVARIANT: `message` is the proxy's own words, to follow "The server x …". */
export class Fault<const Code extends string = never, const Message extends string = never> extends Error {
  readonly code: Words;
  declare readonly message: Words;

  constructor(code: Fixed<Code>, message: Fixed<Message>, cause?: unknown) {
    super(message, { cause });
    this.code = words`${code}`;
  }
}

/** The server turned this request away unread, so it may be sent once more, in the life that follows `ended`. */
export class SessionLost extends Fault<"UPSTREAM_FAILED", "no longer knows its session"> {
  constructor(readonly ended: Promise<void>) {
    super("UPSTREAM_FAILED", "no longer knows its session");
  }
}

export const asFault = (error: unknown, message: Words): Fault =>
  error instanceof Fault ? error : new Fault("UPSTREAM_FAILED", message, error);

export const malformed = (what: Words): Fault => new Fault("UPSTREAM_MALFORMED", words`sent ${what}`);

export const tooLarge = (limit: number): Fault =>
  new Fault("UPSTREAM_TOO_LARGE", words`sent a message of more than ${fromSetup(limit)} bytes (limits.messageBytes)`);

export const cancelled = (): Fault => new Fault("CANCELLED", "was told to stop, because the call was cancelled");

export const timedOut = (ms: number): Fault =>
  new Fault("UPSTREAM_TIMEOUT", words`gave no answer and no progress for ${fromSetup(ms / 1000)} s (callSeconds)`);

/** One life of one server, after the handshake. It takes the methods of 2025-11-25, whatever the server speaks. */
export interface Connection {
  readonly capabilities: JsonObject;
  readonly instructions: string | undefined;
  readonly version?: string | undefined;
  readonly protocol: string;
  /** Throws a `Fault` or an `UpstreamError`. */
  request(method: string, params: JsonObject, options?: RequestOptions): Promise<JsonObject>;
  rootsChanged(): void;
}

/** What a connection needs from its supervisor. */
export interface Host {
  readonly name: string;
  readonly messageBytes: number;
  callMs(): number;
  readonly relay: Relay;
  inputSchemaOf(tool: string): JsonObject | undefined;
  onNotification(method: string, params: JsonObject): void;
  /** Text outside the protocol. It may hold anything that the server has read. */
  onOutput(stream: "stdout" | "stderr", unsafeText: string): void;
  /** Ends this life, which runs what was given to `atEnd`. Only the first call counts. */
  end(fault: Fault): void;
  /** Runs `release` when this life ends, or now if it has. */
  atEnd(release: (fault: Fault) => void | Promise<void>): void;
}
