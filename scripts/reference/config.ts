// The tables of docs/reference/config.md.
import { configSchema } from "../../src/policy/schema.ts";
import { keyTable } from "./table.ts";

const top = {
  $schema: "The path of [schemas/config.json](../../schemas/config.json), for completion in an editor.",
  mcpServers: "The [servers](#servers) to wrap, by name.",
  insiders: "Who may receive private data: [addresses, hosts and typed ids](rules.md#recipients).",
  trusted: "The folders, sites, repositories and servers that [you answer for](../how-to/trust-your-notes.md).",
  reveal: "Whether the planner may read hidden text: `ask` you first, `allow` it with no question, or `never`.",
  hidePrivate: "Hides every private value from the planner, even a trusted one, and refuses to reveal it.",
  approvals: "`auto` asks in the client's forms where it has them. `console` never does.",
  appClients: "More clients, by MCP name, that may [show answers in a panel](clients.md#where-answers-appear).",
  conversationKey:
    "The key in a request's `_meta` that holds the client's chat id, to keep a context for each. It is unsafe if a chat can start a sub-thread with a fresh id.",
  labels:
    "[Labels](labels.md) by server and then by tool, with `*` for the other tools. They override a pack key by key.",
  limits: "See [limits](#limits).",
  model: "The sub-agent's [model](#models), in place of the one that `sheepfold model` saved.",
  eachModel: "A cheaper [model](#models) for `each` and the detector.",
  spotlight:
    "How a sub-agent is told which text is untrusted. `delimiters` puts it between tags. `datamarking` also replaces its spaces, `encoding` turns it into base64, and `off` does nothing.",
  detector:
    "What looks for injections in a sub-agent's input: a few English `patterns`, one more `model` call for each value, or `off`. It only flags them in the console and the log.",
  mode: "`tools` serves every tool. `actions` serves only the actions.",
  actions: "Fixed calls that are served as tools. See [actions](#actions).",
  standingRules:
    "[Payments that need no question](asking-less.md#standing-rules), each with `tool`, `payees`, `max`, `perDay` and `currency`.",
  disclosure:
    "`named` lets private data go to [a recipient whom the planner wrote](asking-less.md#named-disclosure). `ask` asks.",
  "hooks.trusted":
    "The files that Claude Code may read directly. Globs are relative to the project, unless absolute or from `~`.",
  "hooks.untrusted": "Exceptions to `hooks.trusted`. A search of a folder that holds one is hidden too.",
  "hooks.commands": "More programs that print nothing from outside, such as a build tool.",
  store: "The URL of a Redis that holds all state, for a gateway with replicas.",
  storeKey:
    "Encrypts that Redis, which requires it, or a library's store. Make one with `openssl rand -hex 24`. It cannot be changed.",
  gateway: "Makes `serve --http` a [gateway](#gateway) for many people.",
};

const server = {
  type: "The transport. A `url` is tried as `http`, which `streamable-http` also names, and then as `sse`. A program uses `stdio`, and a client given to the library is `supplied`.",
  protocol: "Speak `legacy` (2025-11-25 and older) or `modern` (2026-07-28) to it. `auto` tries the older first.",
  command: "The program to start. It runs without a shell.",
  args: "Its arguments.",
  env: "Its variables, beside `HOME`, `LOGNAME`, `PATH`, `SHELL`, `TERM` and `USER`. `null` withholds one.",
  inheritEnv: "More of the proxy's variables to pass on: a list of names, or `true` for all but `SHEEPFOLD_*`.",
  envFile: "A dotenv file, which `env` overrides.",
  startSeconds: "Overrides `limits.startSeconds`.",
  callSeconds: "Overrides `limits.callSeconds`.",
  cwd: "Its working folder.",
  url: "A remote server's address. Redirects are followed only within its origin.",
  headers: "Headers for that server.",
  oauth:
    "`clientId`, `clientSecret`, `scope`, `callbackHost` and `callbackPort`, for [logging in](servers.md#logging-in).",
  disabled: "Leaves it out.",
  pack: "A [shipped pack's](packs.md) name, or the path of your own, relative to the config.",
  local: "Says that what is passed to its tools stays with you. A pack or an `audience` overrides this.",
  prefix: "`false` drops `<server>_` from its tools' names.",
  tools: "Serves only these tools, by the server's own names.",
  excludeTools: "Leaves these tools out.",
  resources: "The `integrity` and `confidentiality` of its resources. They are untrusted and private by default.",
  prompts: "The `integrity` and `confidentiality` of its prompts, with the same default.",
};

const model = {
  provider:
    "`anthropic`, `openai`, `google`, `openai-compatible` (Ollama, LM Studio, llama.cpp, OpenRouter), or `local` for the embedded model.",
  name: "The provider's name for the model. For `local` it is optional: a `.gguf` path, or `hf:OWNER/REPOSITORY/FILE.gguf`.",
  baseURL:
    "Where the API is. `openai-compatible` requires it. If `ANTHROPIC_BASE_URL` or `OPENAI_BASE_URL` is set and this is not, queries fail, because only the config may choose where private text goes.",
  apiKey: "The key, if it is not in `ANTHROPIC_API_KEY`, `OPENAI_API_KEY` or `GOOGLE_GENERATIVE_AI_API_KEY`.",
  headers: "More request headers.",
  temperature: "Passed to the model. It is 0 for `local`.",
  maxOutputTokens: "The longest answer. It is 2,048 for `local`.",
  contextTokens:
    "The model's window, at three bytes a token. Set it for a server that silently cuts input. It is 16,384 for `local`.",
  longInput:
    "For input beyond the window: read it in [`parts`](tools.md#long-input), as `local` does, or `refuse` it, as the others do.",
  idleSeconds: "How long the embedded model stays loaded after a query. It is 300 by default.",
  retries: "Further attempts after a 429, a 5xx or a failed connection. It is 2 by default.",
  schemaWithTools:
    "Whether the API can enforce a schema and still let the model call tools, as `anthropic` and `openai` can.",
};

const limits = {
  messageBytes: "One message, and one call after its handles are filled in.",
  vaultBytes: "All of one person's stored values. The oldest are deleted to make room.",
  handleDays: "How long a handle lasts.",
  viewItems: "How many items of a list a view shows.",
  waitSeconds: "How long a call is held open while you look at it in the console.",
  startSeconds: "How long the first tool list waits for a server. `init` writes 25.",
  callSeconds: "How long a server may be silent in a call. Node also ends an HTTP response that is silent for 300 s.",
  eachItems: "Items in one `each`.",
  eachAtOnce: "Items of an `each` that run at once.",
  agentSteps: "Model calls of one sub-agent. Each may make 64 tool calls.",
  agentTokens: "Tokens of one sub-agent.",
  agentSeconds: "Time of one sub-agent.",
  planSteps: "Steps of one plan.",
  planSeconds: "A plan's computing time, without its waits for tools.",
  planBytes: "How much a plan may grow the heap.",
  planCalls: "Tool calls of one plan.",
};

const action = {
  description: "What the client's model is told.",
  parameters:
    "A JSON Schema for each [parameter](plans.md#actions): an `enum`, a boolean, a number with `minimum` and `maximum`, or a date or time. Free text is refused.",
  tool: "The tool to call, as `<server>_<tool>`.",
  args: "Its arguments, in which `{name}` stands for a parameter.",
  reply: "An instruction with which a fresh model words the result for the person.",
};

const gateway = {
  url: "The origin that people use. It must be https, unless on loopback. `oauth` and `host` require it.",
  host: "The address to listen on. `--port` gives the port.",
  "oauth.issuer": "The issuer, exactly as in a token's `iss`.",
  "oauth.audience": "What `aud` must hold, if not `<url>/mcp`.",
  "oauth.jwksUri": "The issuer's keys, if its metadata does not name them.",
  "oauth.scopes": "A token needs all of these, in `scope` or `scp`.",
  "oauth.claim":
    "The claim that names the person. It must be equal in access and ID tokens (`oid` with Entra ID), and not the user's to choose.",
  "oauth.console": "The `clientId`, `clientSecret` and `scope` of the console's OpenID Connect client.",
  principals:
    "People by name, each with a `token` for their client, a `consoleKey` and their `credentials`. Tokens and keys have 16 or more characters, and all differ.",
  credentials: "The secrets that each person has their own of: a name, and the words that ask for it.",
  secret: "Encrypts the credentials that people enter. Without it, only the operator can supply them.",
  metricsToken: "A bearer token that `/metrics` then requires.",
  trustClients:
    "Lets clients carry forms, panels and sampling. A client's token can then approve calls and read hidden text.",
  ownInsiders: "Lets a person add insiders for themselves.",
  sharedMarks: "`false` keeps marks for each person apart. That is safe only if no two can reach the same resource.",
  "limits.requestsPerMinute": "For each person, over all replicas. More get 429.",
  "limits.openRequests": "For each person and replica. More get 429.",
  "limits.requestBytes": "For each request. More get 413.",
  "limits.modelTokensPerDay": "For each person, over all replicas. It is checked when a query or a plan begins.",
  "limits.activePrincipals":
    "For each replica. More get 503. A `command` server is one process for each active person.",
  "limits.idleSeconds": "How long after a person's last request their servers stop.",
  "limits.drainSeconds": "How long open calls may go on after SIGTERM.",
  "limits.sessionHours": "How long a sign-in to the console lasts.",
};

export const configTables = () => ({
  top: keyTable(configSchema, [], top),
  server: keyTable(configSchema, ["mcpServers"], server),
  model: keyTable(configSchema, ["model"], model),
  limits: keyTable(configSchema, ["limits"], limits),
  action: keyTable(configSchema, ["actions"], action),
  gateway: keyTable(configSchema, ["gateway"], gateway),
});
