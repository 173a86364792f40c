// The two stdio transports alone, since in a whole call their difference is close to the noise.
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { PassThrough } from "node:stream";
import { lineTransport } from "../../src/mcp/downstream/stdio.ts";
import { interleaved, median, printTable, short } from "./figures.ts";

const PIPE_BYTES = 65_536;
const TRANSPORTS = [
  (input) => lineTransport(input, new PassThrough(), Infinity),
  (input) => new StdioServerTransport(input, new PassThrough()),
];

export async function lineReading() {
  const line = Buffer.from(`${JSON.stringify({ jsonrpc: "2.0", method: "a", params: { a: "a".repeat(4e6) } })}\n`);
  const samples = await interleaved(TRANSPORTS, 15, async (make) => {
    const input = new PassThrough();
    const transport = make(input);
    const read = new Promise((onmessage) => Object.assign(transport, { onmessage }));
    await transport.start();
    const before = process.cpuUsage();
    for (let at = 0; at < line.length; at += PIPE_BYTES) input.write(line.subarray(at, at + PIPE_BYTES));
    await read;
    const { user, system } = process.cpuUsage(before);
    return [(user + system) / 1000];
  });
  printTable("Reading one 4 MB message, ms", ["The line transport", "The SDK's"], [samples.map(median).map(short)]);
}
