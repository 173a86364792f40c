import * as z from "zod";
import { isList, isObject, stringsIn, mapValues, type Json, type JsonObject } from "../../core/json/json.ts";
import { CLIENTS } from "../known-clients.ts";
import { thisSystem, type ClientName, type System } from "../../policy/client-files.ts";
import type { Rule } from "./client-rules.ts";
import { matchPack, type Packs } from "./match-pack.ts";
import { programOf, wordsIn } from "./program.ts";
import { makeConverter, type Forwards } from "./variables.ts";

const DAY_SECONDS = 86_400;

const text = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const texts = z.record(z.string(), text);
const names = z.array(z.string());

/** Every client's spelling of a server. */
const entrySchema = z
  .object({
    type: z.string(),
    transport: z.string(),
    command: z.string(),
    args: z.array(text),
    env: z.record(z.string(), text.nullable()),
    envFile: z.string(),
    cwd: z.string(),
    url: z.string(),
    serverUrl: z.string(),
    httpUrl: z.string(),
    headers: texts,
    http_headers: texts,
    env_http_headers: texts,
    env_vars: z.array(
      z.union([
        z.string(),
        z.object({ name: z.string(), source: z.literal("local").optional() }).transform((it) => it.name),
      ]),
    ),
    bearer_token_env_var: z.string(),
    disabled: z.boolean(),
    enabled: z.boolean(),
    includeTools: names,
    enabled_tools: names,
    excludeTools: names,
    disabledTools: names,
    disabled_tools: names,
    startup_timeout_sec: z.number().positive(),
    startup_timeout_ms: z.number().positive(),
  })
  .partial();

const OAUTH = "it has OAuth settings that belong to the client";
const ELSEWHERE = "the client may run it on another machine";

/** Keys whose loss would break a server or take a protection from it. */
const BINDING: Readonly<Record<string, string>> = {
  sandboxEnabled: "the client runs it in a sandbox",
  headersHelper: "the client runs a program for its headers",
  authProviderType: "the client signs in to it with its own credentials",
  oauth: OAUTH,
  auth: OAUTH,
  oauthClientId: OAUTH,
  oauth_resource: OAUTH,
  scopes: OAUTH,
  oidc: "the client signs in to it with its own credentials",
  http_headers_helper: "the client runs a program for its headers",
  remote: ELSEWHERE,
  experimental_environment: ELSEWHERE,
  environment_id: ELSEWHERE,
};

const TRANSPORTS: Readonly<Record<string, string>> = {
  stdio: "stdio",
  local: "stdio",
  http: "http",
  streamablehttp: "http",
  sse: "sse",
  remote: "http",
};

export type Translation =
  | { readonly server: JsonObject; readonly forwards: Forwards; readonly dropped: readonly string[] }
  /** Why the server stays with the client. */
  | { readonly stays: string };

export interface Context extends Rule {
  readonly system?: System;
  /** What the entry passes on already. */
  readonly forwards?: Forwards;
  /** Variables that the proxy has and the server had not. */
  readonly withheld?: readonly string[];
}

/** Drops what says nothing, lifts Zed's older `command: { path, args, env }`, and renames Copilot's and OpenCode's keys. */
function tidy(entry: JsonObject, client: ClientName): JsonObject {
  const { command, tools, environment = null, oauth } = entry;
  const flat = {
    ...entry,
    ...(isObject(command) && { ...command, command: command["path"] ?? null, path: null }),
    ...(client === "copilot" && { tools: null, includeTools: tools === "*" ? null : (tools ?? null) }),
    ...(client === "opencode" && {
      ...(isList(command) && { command: command[0] ?? null, args: command.slice(1) }),
      env: environment,
      environment: null,
      oauth: oauth && !isEmpty(oauth) ? oauth : null,
    }),
  };
  const said = (record: JsonObject) => Object.fromEntries(Object.entries(record).filter(([, part]) => part !== null));
  // In VS Code, null takes a variable away.
  return mapValues(said(flat), (part, key) =>
    isObject(part) && !(client === "vscode" && key === "env") ? said(part) : part,
  );
}

const isEmpty = (value: unknown) =>
  value === undefined || (typeof value === "object" && !Object.keys(value ?? {}).length);

type Entry = z.infer<typeof entrySchema>;

function remoteOf(entry: Entry, url: string, client: ClientName, forwards: Forwards, system: System) {
  const convert = makeConverter(client, forwards, system);
  const variable = (name: string, fallback = "") => (forwards[name] = `\${${name}${fallback}}`);
  const token = entry.bearer_token_env_var;
  return {
    url: convert(url),
    headers: {
      ...mapValues({ ...entry.headers, ...entry.http_headers }, (value) => convert(value)),
      ...mapValues(entry.env_http_headers ?? {}, (name) => variable(name, ":-")),
      ...(token && { Authorization: `Bearer ${variable(token)}` }),
    },
  };
}

function timesOf(entry: Entry, written: JsonObject, client: ClientName) {
  const { key = "", perSecond = 1 } = CLIENTS[client].timeout ?? {};
  const given = Number(written[key]);
  const call = given > 0 ? given / perSecond : undefined;
  // These have one time-out for both. The first list of tools waits for every server, so a long one is cut short.
  const both =
    /gemini|copilot|opencode/.test(client) && call !== undefined && call > 30 ? Math.min(call, 120) : undefined;
  const start = entry.startup_timeout_sec ?? (entry.startup_timeout_ms && entry.startup_timeout_ms / 1000) ?? both;
  return mapValues({ startSeconds: start, callSeconds: call }, (it) => it && Math.min(it, DAY_SECONDS));
}

function toolsOf(entry: Entry, client: ClientName): string[] | undefined {
  const listed = entry.includeTools ?? entry.enabled_tools;
  if (client === "copilot" && listed?.includes("*")) return undefined;
  // Gemini CLI reads `name(anything)` as the name.
  return client === "gemini" ? listed?.map((name) => name.replace(/\(.*/, "")) : listed;
}

/** A client's entry as one of the proxy's `mcpServers`. */
export function translate(raw: Json, client: ClientName, packs: Packs, context: Context = {}): Translation {
  if (!isObject(raw)) return { stays: "its entry is not an object" };
  const { system = thisSystem(), withheld = [] } = context;
  const { ignores = [], timeout } = CLIENTS[client];
  const written = tidy(raw, client);
  const binding = Object.entries(BINDING).find(([key]) => written[key] && written[key] !== "local");
  if (binding) return { stays: binding[1] };
  // Codex keeps these rules in the entry. `auto` is its default.
  const modes =
    client === "codex" ? stringsIn([written["default_tools_approval_mode"] ?? [], written["tools"] ?? []]) : [];
  if (modes.some((it) => it === "prompt" || it === "writes"))
    return { stays: "its approval mode makes the client ask, which would stop applying; remove that to move it" };
  const read = Object.entries(written).filter(([key]) => !ignores.includes(key));
  const parsed = entrySchema.safeParse(Object.fromEntries(read));
  if (!parsed.success) {
    const key = String(parsed.error.issues[0]?.path[0]);
    return { stays: `its "${client === "copilot" && key === "includeTools" ? "tools" : key}" has an unexpected form` };
  }
  const entry = parsed.data;

  const spelt = entry.httpUrl ? "http" : (entry.type ?? entry.transport);
  const type = spelt && TRANSPORTS[spelt.toLowerCase().replace(/[-_]/, "")];
  if (spelt && !type) return { stays: "the proxy does not speak its transport" };
  const url = type === "stdio" ? undefined : entry.httpUrl || entry.serverUrl || entry.url;
  const { command = "" } = entry;
  if (!url && !command.trim()) return { stays: "it has no command or URL; an extension may provide it" };

  const forwards: Forwards = { ...context.forwards };
  // These fall back to SSE, as the proxy does where no type is given.
  const isEither = type === "http" && /vscode|devin|opencode/.test(client);
  const connection = url
    ? { type: isEither ? undefined : type, ...remoteOf(entry, url, client, forwards, system) }
    : programOf({ ...entry, command }, client, forwards, system, withheld);
  if (typeof connection === "string") return { stays: connection };
  const isFixed = "url" in connection && !/(?<!\$)\$\{/.test(connection.url);
  if (isFixed && !z.url({ protocol: /^https?$/ }).safeParse(url).success) return { stays: "its URL is not HTTP" };

  const tools = toolsOf(entry, client);
  const excluded = [entry.excludeTools, entry.disabledTools, entry.disabled_tools, context.excludeTools];
  const optional = {
    ...connection,
    pack: matchPack(url ? [url] : [...wordsIn(command, client, system), ...(entry.args ?? [])], packs),
    disabled: entry.disabled || entry.enabled === false || context.isOff || undefined,
    excludeTools: [...new Set(excluded.flatMap((it) => it ?? []))],
    ...timesOf(entry, written, client),
  };
  const server = Object.fromEntries(Object.entries(optional).filter(([, value]) => !isEmpty(value))) as JsonObject;
  const isCarried = (key: string) =>
    (Object.hasOwn(entrySchema.shape, key) && !ignores.includes(key)) || key === "source" || key === timeout?.key;
  const dropped = Object.keys(written).filter((key) => !isCarried(key) && !isEmpty(written[key]));
  return { server: { ...server, ...(tools && { tools }) }, forwards, dropped };
}
