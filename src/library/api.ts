// The library's whole public surface. It holds only types and imports nothing, so the build ships it as the .d.ts.

/** Starts the proxy inside this program. It rejects if the config is wrong; a server that fails is only left out. */
export declare function createSheepfold(options?: Options): Promise<Sheepfold>;

export interface Options {
  /** What a config file holds, or the path of one. */
  config?: string | Record<string, unknown>;
  /** Connected MCP clients, by server name. `config.mcpServers[name]` may give each a `pack`. You close them. */
  clients?: Record<string, McpClient>;
  /** Asks the person. Without it, or if it throws or answers something else than a choice, the call is refused. */
  approve?: (question: Question) => Choice | Answer | Promise<Choice | Answer>;
  /** Puts the text of the `show` tool before the person. It holds hidden text: never give it to the planner. */
  show?: (text: string, about: { conversation: string | undefined }) => void | Promise<void>;
  /** The sub-agents' model, from version 6 of the AI SDK. It replaces `config.model`. */
  model?: LanguageModel;
  /** Where handles, contexts and pins are kept, by one instance at a time. Default: in memory. */
  store?: Store;
  /** Gets an entry for each call and decision. It holds ids, names and labels, and no content. */
  audit?: (entry: AuditEntry) => void;
}

export interface Sheepfold {
  /** The tools to offer the planner: the servers' as `<server>_<tool>`, and the proxy's own. */
  listTools(): Promise<{ tools: Tool[] }>;
  /** Makes a call for the planner, and gives what the planner may read. A refusal is a result with `isError`. */
  callTool(call: { name: string; arguments?: Record<string, unknown> }, options?: CallOptions): Promise<ToolResult>;
  /** Makes a context trusted again. Call it only when the planner's messages have been discarded. */
  reset(conversation?: string): Promise<void>;
  /** A few lines for the planner's system prompt: how handles work, and the servers' own instructions. */
  instructions(): Promise<string>;
  servers(): Server[];
  /** What servers have added or changed since it was pinned. Each is withheld until it is accepted. */
  changes(): Promise<Change[]>;
  close(): Promise<void>;
}

export interface CallOptions {
  /** Which context the call belongs to. Your program chooses it, never the model. */
  conversation?: string;
  signal?: AbortSignal;
}

/** `trust` vouches for a revealed value, and `vouch` for the sources in `read`; `new_chat` resets the context; `grant` also allows like calls for a while. */
export type Choice =
  | "allow"
  | "deny"
  | "draft"
  | "trust"
  | "vouch"
  | "trust_source"
  | "new_chat"
  | "grant"
  | "add_insider"
  | "standing_rule"
  | "confirm"
  | "site";

export interface Answer {
  choice: Choice;
  /** The numbers of the `calls` that the person unticked. A choice alone covers them all. */
  except?: number[];
  /** The person's words to the planner, with a denial. It reads them as trusted text. */
  note?: string;
  /** With `vouch`: the ids of the `sources` whose whole text the person was shown. */
  read?: string[];
  /** The keys of the `values` that the person says are right. */
  confirm?: string[];
  /** With `standing_rule`: the caps for one payment and for a day. Each is this payment's amount by default. */
  max?: number;
  perDay?: number;
}

/** For the person only: it holds hidden text. */
export interface Question {
  /** Present where one question covers several calls. `tool` and `arguments` are then those of the first. */
  calls?: { number: number; tool: string; arguments: Record<string, unknown> }[];
  tool: string;
  /** With handles replaced by their values. */
  arguments: Record<string, unknown>;
  /** The codes of the rules that ask, such as `PRIVATE_DISCLOSURE`. */
  rules: string[];
  /** The whole question, as plain text. */
  text: string;
  choices: { choice: Choice; title: string }[];
  /** The one among them to show beside Allow and Deny. It would have spared this call its question. */
  offer?: { choice: Choice; title: string };
  /** The mails, pages or files that the doubtful values came from, each in full. */
  sources: { id: string; name: string; text: string }[];
  /** The short values that the person can confirm for this chat. */
  values: { key: string; argument: string; value: string | number; title: string }[];
  conversation: string | undefined;
}

export interface Server {
  name: string;
  status: "starting" | "up" | "down";
  problem: string | undefined;
}

/** For the person only: it holds a server's text that nobody has accepted. */
export interface Change {
  server: string;
  /** Undefined for the server's instructions. */
  tool: string | undefined;
  diff: string;
  /** False if the server has changed it again since. */
  accept(): Promise<boolean>;
}

export interface AuditEntry {
  id: string;
  event: "call" | "model" | "value" | "answer" | "flag" | "person";
  tool: string;
  outcome: "done" | "failed" | "refused" | "pending";
  code?: string;
}

export interface Tool {
  name: string;
  description?: string;
  inputSchema: Record<string, unknown>;
}

export interface ToolResult {
  content: { type: string; text?: string; [key: string]: unknown }[];
  structuredContent?: Record<string, unknown>;
  isError?: boolean;
}

/** A `Client` of `@modelcontextprotocol/sdk` 1 or `@modelcontextprotocol/client` 2. */
export interface McpClient {
  request(request: never, resultSchema: never, options: never): Promise<unknown>;
  getServerCapabilities(): object | undefined;
  getInstructions(): string | undefined;
}

export interface LanguageModel {
  readonly specificationVersion: "v3";
  readonly modelId: string;
  doGenerate(options: never): PromiseLike<unknown>;
}

/** A `Keyv` of version 5. Its `throwOnErrors` is switched on: a read that failed must not pass for an empty one. */
export interface Store {
  get(key: string): Promise<unknown>;
  set(key: string, value: string, ttl?: number): Promise<boolean>;
  delete(key: string): Promise<boolean>;
  throwOnErrors: boolean;
}
