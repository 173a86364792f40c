import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { connectInProcess } from "../support/in-process.ts";
import { scratch } from "../support/proxy.ts";
import { inTerminal, piped } from "../support/terminal.ts";

const READS = { access: "bounded", input: { confidentiality: "private" } };
const takes = (...names) => ({ type: "object", properties: Object.fromEntries(names.map((name) => [name, {}])) });

export const PEOPLE = Array.from({ length: 10 }, (_, at) => `guest${at + 1}@out.example`);

/** Private, untrusted results, a tool that sends, and one that wants trusted values. */
export function office(config = {}, more = {}) {
  const place = scratch();
  const tools = {
    note: { result: "ZQMARK the forecast" },
    people: { result: PEOPLE },
    send: { inputSchema: takes("to", "body", "attach") },
    pay: { inputSchema: takes("payee", "memo") },
    act: {},
    ...more,
  };
  const send = { input: { audience: ["to"], refers: ["attach"], args: { body: "untrusted" } } };
  const pay = { input: { confidentiality: "private", integrity: "trusted" } };
  const act = { input: { confidentiality: "private" } };
  const { labels, ...rest } = config;
  place.configure({
    mcpServers: { x: place.canned("x", tools) },
    labels: { x: { "*": READS, send, pay, act, ...labels } },
    ...rest,
  });
  const command =
    (run) =>
    (...argv) =>
      run([...argv, "--config", place.config], place.env);
  const made = (tool) => place.reached("x").flatMap((it) => (it.name === tool ? [it.args] : []));
  const script = command(piped);
  const waiting = async () => JSON.parse((await script("approvals", "--json")).stdout);
  return { place, made, person: command(inTerminal), script, waiting };
}

/** An office with a bill whose total an outsider picked, and a tool that a standing rule can cover. */
export function payments() {
  const fields = { "$.total": { integrity: "constrained", schema: { type: "number" } } };
  const bill = { ...READS, output: { confidentiality: "public", fields } };
  const payment = { payee: "payee", amount: "amount" };
  const transfer = { input: { integrity: "trusted", audience: ["payee"], payment } };
  const tools = { bill: { result: { total: 40 } }, transfer: { inputSchema: takes("payee", "amount") } };
  return office({ labels: { bill, transfer } }, tools);
}

/** A client whose person fills in forms: `fill(message, fields)` gives the decision, or all the fields. */
export async function withForms(place, fill) {
  const proxy = await connectInProcess(place, { capabilities: { elicitation: {} } });
  proxy.client.setRequestHandler(ElicitRequestSchema, ({ params: { message, requestedSchema } }) => {
    proxy.questions.push(message);
    const filled = fill(message, requestedSchema.properties);
    return { action: "accept", content: typeof filled === "string" ? { decision: filled } : filled };
  });
  return proxy;
}
