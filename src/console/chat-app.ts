import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import * as z from "zod";
import { isObject, type JsonObject } from "../core/json/json.ts";
import { selectAll } from "../core/json/jsonpath.ts";
import type { Proxy } from "../monitor/proxy.ts";
import { unsafeAside, type Aside, type ForPlanner } from "../monitor/release/for-planner.ts";
import { FRAMED_TOOLS, withFrame } from "../monitor/release/tool-list.ts";
import type { Notice, Person } from "../store/types.ts";
import type { ToolDefinition } from "../monitor/upstream-types.ts";
import type { Content } from "../monitor/release/answer-layout.ts";
import { openNotice, wholeText } from "./answer/open.ts";
import { FRAME_TOOL, TICKET_KEY } from "./frame-names.ts";

/** `show` inside the chat, as an MCP App. Each method gives undefined for what is not the app's. */
export interface ChatApp {
  tools(list: readonly ForPlanner<ToolDefinition>[]): readonly ForPlanner<ToolDefinition>[];
  /** INVARIANT: the result holds hidden text. It goes to the client as it is, and nowhere else. */
  call(name: string, args: JsonObject): Promise<Aside> | undefined;
  read(uri: string): Promise<Aside> | undefined;
  /** The `_meta` for the reply that carries this notice. It holds no hidden text. */
  deliver(notice: Notice & Content): Promise<Aside | undefined>;
  /** Calls `instead` if no frame fetches this answer in time. */
  unlessFetched(notice: Notice, instead: () => void): void;
  /** Whether that has happened, and no frame has fetched anything since. */
  missedLast(): boolean;
}

const FRAME_URI = "ui://sheepfold/show.html";
const MIME_TYPE = "text/html;profile=mcp-app";
const MIME_TYPES_PATH = "$.extensions['io.modelcontextprotocol/ui'].mimeTypes[*]";

/** Clients whose own source or docs say that an app-only tool is kept from the model. docs/reference/clients.md cites them. */
const KNOWN_CLIENTS = ["Visual Studio Code", "Visual Studio Code - Insiders", "claude-ai"];

/** Claude writes a result of over about 150,000 characters to a file that its model can read. Escaping adds to this. */
const SLICE_CHARACTERS = 30_000;

const MAX_COPIED = 1_000_000;

const FETCH_MS = 5000;

const request = z.object({
  ticket: z.string(),
  at: z.array(z.int().nonnegative()).optional(),
  from: z.int().nonnegative().optional(),
  whole: z.boolean().optional(),
  offset: z.int().nonnegative().optional(),
});

const frameTool: ToolDefinition = {
  name: FRAME_TOOL,
  description: "Used by the frame that displays `show`. Not for the model.",
  inputSchema: z.toJSONSchema(request) as JsonObject,
  annotations: { readOnlyHint: true },
  _meta: { ui: { visibility: ["app"] } },
};

async function signatureOf(person: Person, text: string): Promise<string> {
  const key = await person.records.update<string>(
    "console/ticket-key",
    (old) => old ?? randomBytes(32).toString("hex"),
  );
  if (!key) throw new Error("the ticket key was not stored");
  return createHmac("sha256", key).update(text).digest("base64url");
}

/** The frame's own key, which stands in its page. A ticket's text always has a `~`, so no ticket holds this. */
const frameKey = (person: Person) => signatureOf(person, "frame");

/**
 * The answer that a ticket opens. A ticket is either `VALUE~LAYOUT.SIGNATURE` from `_meta`, or `NOTICE.KEY` with the key
 * from the frame's page. So before any text leaks, a client must give its model both the app-only tool and one of those
 * two. Nothing in a result's content, and no handle, opens anything.
 */
async function answerFor(person: Person, ticket: string): Promise<Content | undefined> {
  const [ids = "", signature = ""] = ticket.split(".");
  const [value = "", layout] = ids.split("~");
  const wanted = Buffer.from(await (layout === undefined ? frameKey(person) : signatureOf(person, ids)));
  const given = Buffer.from(signature);
  if (given.length !== wanted.length || !timingSafeEqual(given, wanted)) return undefined;
  if (layout !== undefined) return { value, layout: layout || undefined };
  return (await person.notices.list()).find(({ id, tool }) => id === ids && FRAMED_TOOLS.includes(tool));
}

/** The timers of the answers that no frame has fetched yet, and whether one has run out since a frame last fetched. */
const watches = new WeakMap<Person, { waiting: Map<string, NodeJS.Timeout>; hasMissed: boolean }>();

function watchOf(person: Person) {
  const watch = watches.get(person) ?? { waiting: new Map<string, NodeJS.Timeout>(), hasMissed: false };
  watches.set(person, watch);
  return watch;
}

const refusal = (text: string): JsonObject => ({ content: [{ type: "text", text }], isError: true });

async function contentFor(person: Person, args: JsonObject): Promise<JsonObject> {
  const { ticket = "", at, from, whole: wantsText, offset = 0 } = request.safeParse(args).data ?? {};
  const answer = await answerFor(person, ticket);
  const opened =
    answer &&
    (wantsText
      ? await person.vault.get(answer.value).then((it) => it && wholeText(it))
      : await openNotice(person, answer, at, from));
  if (!opened) return refusal("This answer is no longer stored.");
  const watch = watchOf(person);
  clearTimeout(watch.waiting.get(answer.value));
  watch.waiting.delete(answer.value);
  watch.hasMissed = false;
  const whole = JSON.stringify(opened);
  if (wantsText && whole.length > MAX_COPIED) return refusal("Too long to copy here: use the console");
  const slice = { text: whole.slice(offset, offset + SLICE_CHARACTERS), length: whole.length };
  return { content: [{ type: "text", text: JSON.stringify(slice) }] };
}

async function frameResource(person: Person): Promise<JsonObject> {
  const { frameHtml } = await import("./frame-html.ts");
  const ui = { prefersBorder: true, permissions: { clipboardWrite: {} } };
  return {
    contents: [{ uri: FRAME_URI, mimeType: MIME_TYPE, text: frameHtml(await frameKey(person)), _meta: { ui } }],
  };
}

/** Undefined unless the client renders MCP Apps and is known to keep their traffic from its model. */
export function chatAppFor(
  { config, person }: Pick<Proxy, "config" | "person">,
  client: { readonly name: string; readonly capabilities: unknown },
): ChatApp | undefined {
  const rendersApps =
    isObject(client.capabilities) && selectAll(client.capabilities, MIME_TYPES_PATH).includes(MIME_TYPE);
  if (!rendersApps || ![...KNOWN_CLIENTS, ...config.appClients].includes(client.name)) return undefined;
  return {
    tools: (list) => withFrame(list, FRAME_URI, frameTool),
    call: (name, args) => (name === FRAME_TOOL ? contentFor(person, args).then(unsafeAside) : undefined),
    read: (uri) => (uri === FRAME_URI ? frameResource(person).then(unsafeAside) : undefined),
    deliver: async ({ tool, value, layout = "" }) =>
      FRAMED_TOOLS.includes(tool)
        ? unsafeAside({ [TICKET_KEY]: `${value}~${layout}.${await signatureOf(person, `${value}~${layout}`)}` })
        : undefined,
    missedLast: () => watchOf(person).hasMissed,
    unlessFetched({ value }, instead) {
      // Another of a gateway's processes may serve the frame.
      if (person.id !== "local") return;
      const watch = watchOf(person);
      const miss = () => {
        watch.waiting.delete(value);
        watch.hasMissed = true;
        instead();
      };
      watch.waiting.set(value, setTimeout(miss, FETCH_MS).unref());
    },
  };
}
