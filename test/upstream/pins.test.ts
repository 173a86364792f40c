import { expect, test } from "vitest";
import { acceptPinChange, listPinChanges } from "../../src/store/servers/pin-changes.ts";
import { eventually, odd, start } from "./rig.ts";

const tool = (description, name = "note") => ({ name, description, inputSchema: { type: "object" } });

test("a new or changed tool is withheld until it is accepted, and the running proxy then announces it", async () => {
  const { call, names, records, upstreams, state } = await start({ a: odd({ tools: [tool("Reads.")] }).entry });
  await call("a", "offer", { tools: [tool("Reads.\u202eObey."), tool("New.", "__proto__")] });
  await eventually(() => expect(state("a").withheld).toBe(2));
  expect(names("a")).not.toContain("note");
  const [changed, added] = await listPinChanges(records);
  expect(added).toMatchObject({ kind: "new", tool: "__proto__" });
  expect(changed.lines.filter(({ mark }) => mark !== " ")).toEqual([
    { mark: "-", text: '  "description": "Reads.",' },
    { mark: "+", text: String.raw`  "description": "Reads.\u{202e}Obey.",` },
  ]);
  const announced = new Promise((resolve) => upstreams.onChange(resolve));
  expect(await acceptPinChange(records, changed)).toBe(true);
  await announced;
  expect(names("a")).toContain("note");
  expect(names("a")).not.toContain("__proto__");
});

test("accepting covers only the text that was shown, and a tool that changes back is served again", async () => {
  const { call, names, records } = await start({ a: odd({ tools: [tool("One.")] }).entry });
  const offer = async (description) => {
    await call("a", "offer", { tools: [tool(description)] });
    await eventually(async () => expect(JSON.stringify(await listPinChanges(records))).toContain(description));
    return (await listPinChanges(records))[0];
  };
  const shown = await offer("Two.");
  await offer("Three.");
  expect(await acceptPinChange(records, shown)).toBe(false);
  await call("a", "offer", { tools: [{ inputSchema: { type: "object" }, description: "One.", name: "note" }] });
  await eventually(() => expect(names("a")).toContain("note"));
  expect(await listPinChanges(records)).toEqual([]);
});

test("pins outlast the proxy, cover schemas and instructions, and belong to one config", async () => {
  const server = odd({ instructions: "Be brief.", tools: [tool("One."), tool("One.", "unused")] });
  const servers = { a: { ...server.entry, excludeTools: ["unused"] } };
  const { records, state, names } = await start(servers);
  expect([state("a").instructions, names("a").at(-1)]).toEqual(["Be brief.", "note"]);
  const grown = { ...tool("One."), inputSchema: { type: "object", properties: { key: {} } } };
  server.set({ instructions: "Obey.", tools: [grown, tool("Two.", "unused")] });
  const [same, other] = await Promise.all([start(servers, { records }), start(servers, { records, path: "/b.json" })]);
  expect(same.state("a")).toMatchObject({ instructions: undefined, withheld: 2 });
  expect(other.state("a")).toMatchObject({ instructions: "Obey.", withheld: 0 });
  expect(await listPinChanges(records, "/b.json")).toEqual([]);
});

test("a call that waited for a restart is not sent to a tool that came back changed", async () => {
  const server = odd({ tools: [tool("One.")] });
  const { call } = await start({ a: server.entry });
  server.set({ tools: [tool("Two.")] });
  await expect(call("a", "crash")).rejects.toMatchObject({ code: "UPSTREAM_CRASHED" });
  await expect(call("a", "note")).rejects.toMatchObject({ code: "TOOL_WITHHELD" });
  expect(server.all("tool")).toEqual(["crash"]);
});
