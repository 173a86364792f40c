import fc from "fast-check";
import { expect, test } from "vitest";
import { wholeText } from "../../src/console/answer/open.ts";
import { shownPart } from "../../src/console/shown.ts";
import { parseJson, withoutLongs, writeJson } from "../../src/core/json/json.ts";
import { labelled } from "../../src/core/value.ts";
import { TRUSTED } from "../../src/core/label.ts";
import { checkExact } from "../../src/monitor/resolve/exact-numbers.ts";
import { connect, ERAS, jsonOf, OPEN, startProxy, textOf, TRUSTED_TOOLS, urlFrom } from "../server/wire.ts";
import { scratch } from "../support/proxy.ts";
import { inTerminal } from "../support/terminal.ts";
import { scripted, scriptedRemote, toolsNamed } from "./scripted.ts";

const [ID, NEXT] = ["1234567890123456789", "1234567890123456790"];
const LONG = parseJson(ID) as string;
const RECORD = `{"id":${ID},"next":${NEXT},"note":"x"}`;

test("any JSON text is written back with the same numbers, and its strings are left alone", () => {
  const digits = fc.bigInt({ min: -(10n ** 25n), max: 10n ** 25n }).map(String);
  const piece = fc.oneof(digits, fc.constantFrom('"', "\\", ",", ":", "]", " ", "\uFDD0"), fc.constant(`x${LONG}`));
  const string = fc.array(piece).map((it) => JSON.stringify(it.join("")));
  const { text } = fc.letrec<{ text: string }>((tie) => ({
    text: fc.oneof(
      { maxDepth: 3 },
      digits,
      string,
      fc.constantFrom("0.1234567890123456", "1e+21"),
      fc.array(tie("text"), { maxLength: 4 }).map((it) => `[${it.join(",")}]`),
      fc.tuple(fc.oneof(string, fc.constant(`"${LONG}"`)), tie("text")).map(([key, it]) => `{${key}:${it}}`),
    ),
  }));
  const property = fc.property(text, (it) => {
    expect(writeJson(parseJson(it))).toBe(it);
    expect(withoutLongs(parseJson(it), "double")).toEqual(JSON.parse(it));
  });
  fc.assert(property, { seed: 17, numRuns: 500 });
  expect([`{${ID}:1}`, `[0${ID}]`].map(parseJson)).toEqual([undefined, undefined]);
});

test.each([
  ["1.234567890123456789e18", ID],
  ["-1.234567890123456789E+18", `-${ID}`],
  ["1234567890.123456789e9", ID],
  ["0.01234567890123456789e20", ID],
  ["12345678901234567890e-1", ID],
  ["1.2345678901234567895e18", `${ID}.5`],
  ["1.234567890123456789e20", `${ID}00`],
  ["9.007199254740993e15", "9007199254740993"],
  ["6.02214076e23", "6.02214076e+23"],
  ["1.7976931348623157e308", "1.7976931348623157e+308"],
  ["1.234567890123456e-7", "1.234567890123456e-7"],
  ['"1.234567890123456789e18,"', '"1.234567890123456789e18,"'],
])("%s is passed on as %s", (given, sent) => expect(writeJson(parseJson(`[${given}]`))).toBe(`[${sent}]`));

test("a sub-agent's number is refused where its provider's library may have rounded it", () => {
  const check = (digits, isFromAgent) => () =>
    checkExact({ a: labelled(parseJson(`[${digits}]`), TRUSTED) }, isFromAgent);
  expect(check(Number(ID), true)).toThrow("may have been rounded");
  expect(check(ID, true)).not.toThrow();
  expect(check(Number(ID), false)).not.toThrow();
});

const outputSchema = { type: "object", properties: { id: { type: "integer" } } };
const script = (era) => ({
  era,
  answers: {
    "tools/list": {
      tools: [
        ...toolsNamed("echo", "hidden").tools,
        { name: "get", inputSchema: { type: "object" }, outputSchema },
        {
          name: "byName",
          inputSchema: { type: "object", properties: { id: { type: "string" }, kind: { enum: [`#${ID}`] } } },
        },
      ],
    },
    "tools/call get": { content: [], structuredContent: { id: `#${ID}` } },
    "tools/call hidden": { content: [{ type: "text", text: RECORD }] },
  },
});

function configured(entryFor) {
  const place = scratch();
  const fields = { "$.id": { integrity: "constrained", schema: { type: "integer" } } };
  const hidden = { ...TRUSTED_TOOLS["*"], output: { ...OPEN, integrity: "untrusted", fields } };
  place.configure({ mcpServers: { s: entryFor(place) }, labels: { s: { ...TRUSTED_TOOLS, hidden } } });
  return place;
}

test.each(ERAS)("a long id is exact in arguments, results, views, paths and plans: %s", async (era) => {
  const remote = era === "modern" && (await scriptedRemote(script(era), true));
  const client = await connect(
    configured((place) => remote || scripted(place, "s", script(era))),
    era,
  );
  const { call, lines, request } = client;
  const plan = async (code) => textOf(await call("run_plan", { code }));
  /** What the server got. An echo of a hidden argument is hidden, so it is compared inside a plan. */
  const got = async (tool, args, expected) => {
    const result = await call(tool, args);
    const { handle } = jsonOf(result);
    return handle
      ? jsonOf(await call("run_plan", { code: `return JSON.stringify("${handle}").includes('${expected}')` })).value
      : textOf(result).includes(expected);
  };
  await request("tools/list");
  expect(lines.at(-1)).toContain(`"enum":[${ID}]`);
  const write = client.child.stdin.write.bind(client.child.stdin);
  client.child.stdin.write = (line) => write(line.replace(/"#(\d+)"/g, "$1"));
  expect(await got("s_echo", { ids: [`#${ID}`] }, `"ids":[${ID}]`)).toBe(true);
  await call("s_get");
  expect(lines.at(-1)).toContain(`"structuredContent":{"id":${ID}}`);

  const view = await call("s_hidden");
  expect(textOf(view)).toContain(`"id":${ID}`);
  const at = (path) => jsonOf(view).handle.replace("}}", `${path}}}`);
  expect(textOf(await call("view_handle", { handle: at(".id") }))).toContain(`"value":${ID}`);
  expect(await got("s_echo", { id: at(".next") }, `"id":${NEXT}`)).toBe(true);
  expect(await got("s_echo", { url: `/a/${at(".next")}/b` }, `"/a/${NEXT}/b"`)).toBe(true);
  expect(await got("s_byName", { id: at(".next") }, `"id":"${NEXT}"`)).toBe(true);

  const code = `const { id } = await tools.s_get({});
    return [id, \`/\${id}\`, "#" + id, typeof id, id === ${ID}, id === ${NEXT}, id < ${NEXT}, JSON.parse("[${ID}]")[0] === id]`;
  expect(await plan(code)).toContain(`[${ID},"/${ID}","#${ID}","number",true,false,true,true]`);
  expect(await plan(`return (await tools.s_echo({ id: ${ID} })).params.arguments.id === ${ID}`)).toContain(
    '"value":true',
  );
  expect(await plan(`return await tools.s_echo({ id: 2 ** 60 + 1 })`)).toContain("BAD_ARGUMENTS");
  expect(await plan(`return (await tools.s_echo({ id: ${ID} + 1 })).params.arguments.id`)).toContain(NEXT);
});

test("the person sees plain digits: in the console, an answer, a question and a mark", async () => {
  const record = labelled(parseJson(`[${RECORD},${ID}]`), TRUSTED);
  const inConsole = [shownPart(record), shownPart(record, [1]), wholeText(record), wholeText(labelled(LONG, TRUSTED))];

  const place = scratch();
  const answers = { ...script("legacy").answers, "tools/list": toolsNamed("hidden", "save", "pay") };
  const save = { input: { confidentiality: "private", args: { id: "untrusted" }, writes: ["db:x"] } };
  place.configure({ mcpServers: { s: scripted(place, "s", { answers }) }, labels: { s: { save } } });
  const { call } = await connect(place, "legacy");
  const id = jsonOf(await call("s_hidden")).handle.replace("}}", ".id}}");
  await call("show", { text: `It is ${id}` });
  for (const tool of ["s_save", "s_pay"]) await call(tool, { id });
  const commands = [["show"], ["show", id], ["approvals"], ["marks", "db:x"]];
  const printed = await Promise.all(commands.map((it) => inTerminal([...it, "--config", place.config], place.env)));
  for (const text of [...inConsole, ...printed].map((it) => JSON.stringify(it))) {
    expect(text).toContain(ID);
    expect(text).not.toMatch(/[\uFDD0\uFDD1]|fdd[01]}/);
  }
});

test("a client over HTTP sends and gets the same digits", async () => {
  const url = await urlFrom(
    startProxy(
      configured((place) => scripted(place, "s", script("legacy"))),
      "--http",
      "--port",
      "0",
    ).child,
  );
  const KEY = "io.modelcontextprotocol/";
  const _meta = {
    [`${KEY}protocolVersion`]: "2026-07-28",
    [`${KEY}clientInfo`]: { name: "t", version: "1" },
    [`${KEY}clientCapabilities`]: {},
  };
  async function call(name) {
    const headers = {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      "mcp-protocol-version": "2026-07-28",
      "mcp-method": "tools/call",
      "mcp-name": name,
    };
    const body = writeJson({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name, arguments: { id: LONG }, _meta },
    });
    return (await fetch(url, { method: "POST", headers, body })).text();
  }
  expect(await call("s_echo")).toContain(`{\\"id\\":${ID}}`);
  expect(await call("s_get")).toContain(`"structuredContent":{"id":${ID}}`);
});
