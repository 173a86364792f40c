// The tables of docs/reference/errors.md. The codes are those that the source can give a model.
import { readdirSync, readFileSync } from "node:fs";
import { failure, type FailureCode } from "../../src/agent/failures.ts";
import { RULES } from "../../src/core/rules/rules.ts";
import { code, requireSame, table, type Meanings } from "./table.ts";

const calls = {
  APPROVAL_PENDING: "The call waits for you. Answer in `sheepfold console`, then have the assistant repeat it.",
  DENIED: "You said no.",
  NOT_WAITING: "The question was answered or has expired, or an identical request used its answer.",
  TOO_MANY_WAITING: "200 calls wait already, or an untrusted chat has a batch open. Answer those first.",
  UNKNOWN_HANDLE: "The handle is unknown, expired or forgotten. Repeat the call that gave it.",
  BAD_PATH: "The path after a handle names nothing.",
  UNKNOWN_TOOL: "No such tool is offered to this caller.",
  BAD_ARGUMENTS: "The arguments do not fit the tool.",
  BAD_SCHEMA: "A query's JSON Schema cannot be used.",
  TOO_LARGE: "The call or value is over a [limit](config.md#limits).",
  TOO_MANY_ITEMS: "A list is longer than `limits.eachItems`.",
  BUSY: "Another write to the same file has held its turn for a minute.",
  SOURCE_CHANGED: "The file was written to meanwhile, so it was not moved or edited. Repeat the call.",
  REPLY_FAILED: "An action ran, but the model could not word its reply.",
  BAD_CHOICE: "The question does not offer that answer.",
  BAD_NOTE: "The note with a denial is too long.",
  BAD_RULE: "A standing rule's amounts cannot be used.",
  NOT_READ: "You chose to vouch, but for none of the sources. The call still waits.",
  NO_CLIENT: "A server asked for input while no call was under way.",
  BAD_CONFIG: "The config cannot be used. The message says where.",
  USAGE: "A hook was started with a wrong argument. Run `sheepfold init`.",
  VALUE_GONE: "The question's text is no longer stored. Have the assistant repeat the call.",
  NOT_RELAYED: "A server asked a question that could not be passed on.",
  HANDLE_NOT_EXPANDED:
    "One of Claude Code's tools got a handle [where it takes none](hooks.md#handles-in-claude-codes-tools).",
  FETCH_UNTRACKED:
    "A shell line would lose the record of where a stranger's commits came from. Run each fetch as its own command.",
  HOOK_INPUT: "A hook got an event that it cannot read.",
  HOOK_SETTINGS: "Claude Code's settings lack some of the hooks. Run `sheepfold init`.",
  HOOK_TIMEOUT: "A hook took too long, and blocked the call. Try again.",
  INTERNAL: "Sheepfold itself failed. The console has the cause.",
};

const servers = {
  UPSTREAM_ERROR: "The server reported an error. Its text is hidden, and a pack may give a more exact code.",
  UPSTREAM_DOWN: "The server is not running, so the call was not sent. Run `sheepfold doctor`.",
  UPSTREAM_UNSET: "In the log: the server needs a variable that is not set.",
  UPSTREAM_LATE: "In the log: the server missed its start deadline, and will join when it answers.",
  TOOL_WITHHELD: "The tool has changed, so the call was not sent. Run `sheepfold pins`.",
  UPSTREAM_LOGIN: "The server answered 401 or 403. Run `sheepfold login SERVER`.",
  UPSTREAM_CRASHED: "The server's process or connection ended. The call may have run.",
  UPSTREAM_FAILED: "HTTP failed. The call may have run.",
  UPSTREAM_TIMEOUT: "The call was sent, and the server was silent for `limits.callSeconds`.",
  UPSTREAM_TOO_LARGE: "The call was sent, and its answer was too large or too deep.",
  UPSTREAM_MALFORMED: "The call was sent, and its answer was not valid.",
  UPSTREAM_FLOOD: "The call was sent, and the server sent too many messages.",
  UPSTREAM_ASKED: "The call was sent, and the server needed input that was not passed on.",
};

const plans = {
  PLAN_SYNTAX: "The code does not parse.",
  PLAN_UNSUPPORTED:
    "The code uses something outside [the language](plans.md#the-language), or is nested over 300 deep.",
  PLAN_TOO_LARGE: "The code is over 200,000 characters.",
  PLAN_TYPE_ERROR: "A `TypeError` was not caught.",
  PLAN_RANGE_ERROR: "A `RangeError` was not caught.",
  PLAN_PARSE_ERROR: "Text did not parse, and the error was not caught.",
  PLAN_THROWN: "The plan threw. You can read its message in the console.",
  PLAN_UNTRUSTED_SCHEMA: "Hidden data would have become a query's schema or tool list.",
  PLAN_HIDDEN_ARGUMENT: "Hidden data would have become an argument's name.",
  PLAN_WAITS: "A call in the plan waits for you.",
  PLAN_INTERRUPTED: "An earlier run sent a call and got no answer. That call is never sent again.",
  PLAN_RUNNING: "Another process is running the same plan.",
  PLAN_EXPIRED: "The paused run is over two hours old, or its values are gone.",
  PLAN_STEP_LIMIT: "It passed `limits.planSteps`, or 5 million steps in one operation, or a search was too costly.",
  PLAN_TIME_LIMIT: "It passed `limits.planSeconds`.",
  PLAN_CALL_LIMIT: "It passed `limits.planCalls`.",
  PLAN_MEMORY_LIMIT: "It passed `limits.planBytes`, 32 million characters in a string, or 2 million items in a list.",
  PLAN_DEPTH_LIMIT: "Its calls or values are nested over 200 deep.",
  PLAN_NUMBER_LIMIT: "An integer has over 100 digits, or would have been rounded.",
};

const store = {
  STORE_FAILED: "The store could not be used, so the result was dropped. See [its faults](store.md#faults).",
  STORE_IN_USE: "An older release has the store open. Quit every client and gateway that runs it.",
  STORE_FORMAT: "A newer release has opened the store, or this Node cannot [convert an older one](store.md#formats).",
  STORE_KEY: "`storeKey` is missing, or is not the key that encrypted the store.",
  STORE_UNSAFE: "Redis may evict entries. Set its `maxmemory-policy` to `noeviction`.",
};

const read = (path: string): string => readFileSync(path, "utf8");
const found = (text: string, pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, name]) => name ?? "");
const rows = (meanings: Meanings) =>
  table(
    ["Code", "Meaning"],
    Object.entries(meanings).map(([name, meaning]) => [code(name), meaning]),
  );

export function errorTables() {
  const files = readdirSync("src", { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".ts"));
  const source = files.map((name) => read(`src/${name}`)).join("\n");
  const ofModels = found(read("src/agent/failures.ts"), /^ {2}([A-Z_]+): \[/gm) as FailureCode[];
  // Some codes reach a refusal through a helper, so their families are taken whole.
  const raised = found(source, /(?:Refusal\(\s*"|"(?=(?:PLAN|UPSTREAM|STORE|APPROVAL|TOO)_|DENIED"))([A-Z_]+)"/g);
  const elsewhere = new Set([...ofModels, ...Object.keys(RULES)]);
  requireSame(
    [...new Set(raised)].filter((name) => !elsewhere.has(name)),
    { ...calls, ...servers, ...plans, ...store },
  );
  const models = Object.fromEntries(ofModels.map((name) => [name, failure(name).message]));
  return { calls: rows(calls), servers: rows(servers), models: rows(models), plans: rows(plans), store: rows(store) };
}
