// The line transport beside the SDK's. See src/mcp/README.md.
import { isJSONRPCNotification } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import fc from "fast-check";
import { PassThrough } from "node:stream";
import { setImmediate as tick } from "node:timers/promises";
import { expect, test } from "vitest";
import { lineTransport } from "../../src/mcp/downstream/stdio.ts";

const LIMIT = 2000;
const OURS = (input, output) => lineTransport(input, output, LIMIT);
const THEIRS = (input, output) => new StdioServerTransport(input, output, { maxBufferSize: LIMIT });

/** Feeds a transport the text in pieces of `size` bytes, and has it send back each valid message. */
async function fed(make, text, size) {
  const [input, output] = [new PassThrough(), new PassThrough()];
  let isClosed = false;
  const transport = Object.assign(make(input, output), {
    onmessage: (message) => isJSONRPCNotification(message) && void transport.send(message),
    onclose: () => (isClosed = true),
  });
  await transport.start();
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += size) input.write(bytes.subarray(at, at + size));
  await tick();
  const written = String(output.read() ?? "")
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
  return { isClosed, echoed: written.filter((it) => !it.error), errors: written.filter((it) => it.error) };
}

const note = (text) => JSON.stringify({ jsonrpc: "2.0", method: "note", params: { text } });

test("both transports find the same messages, however the bytes are cut", async () => {
  const valid = fc.string({ unit: "binary" }).map(note);
  const line = fc.oneof(
    valid,
    valid,
    valid.map((it) => it.slice(0, -1)),
    fc.constantFrom("", "1", "[]", "words"),
  );
  const text = fc.array(fc.tuple(line, fc.constantFrom("\n", "\r\n", " \n", ""))).map((it) => it.flat().join(""));
  let found = 0;
  const property = fc.asyncProperty(text, fc.integer({ min: 1, max: 200 }), async (text, size) => {
    const [ours, theirs] = [await fed(OURS, text, size), await fed(THEIRS, text, size)];
    expect({ ...ours, errors: [] }).toEqual(theirs);
    found += ours.echoed.length;
  });
  await fc.assert(property, { seed: 12, numRuns: 200 });
  expect(found).toBeGreaterThan(100);
});

test.each([
  ["is not JSON", '{"id":7,"method":"a",', -32700, { isClosed: false, echoed: [{}], errors: [] }],
  ["is too long", `{"id":7,"method":"${"a".repeat(LIMIT)}"}`, -32600, { isClosed: true, echoed: [], errors: [] }],
])("only ours answers a request that %s", async (_, line, code, theirs) => {
  const text = `${line}\n${note("next")}\n`;
  expect(await fed(OURS, text, 100)).toMatchObject({
    isClosed: false,
    echoed: [{}],
    errors: [{ id: 7, error: { code } }],
  });
  expect(await fed(THEIRS, text, 100)).toMatchObject(theirs);
});
