// A place in which a proxy can be brought to store every kind of record. All that is private in it holds SECRET.
import { spawnSync } from "node:child_process";
import { connect, scratch } from "../support/proxy.ts";
import { AS_TERMINAL, PROGRAM } from "../support/terminal.ts";

export const SECRET = /ZQSECRET/i;
const READS = { access: "bounded", input: { confidentiality: "private" } };
const OPEN = { integrity: "trusted", confidentiality: "public" };
const TOOLS = {
  note: { result: "ZQSECRET note" },
  echo: {},
  look: {},
  send: {},
  act: {},
  save: {},
  load: { result: "a page" },
};
const LABELS = {
  note: READS,
  echo: READS,
  look: { ...READS, output: OPEN },
  send: { input: { audience: ["to"], args: { body: "untrusted" } }, output: OPEN },
  act: { input: { confidentiality: "private" }, output: OPEN },
  save: { input: { confidentiality: "private", args: { text: "untrusted" }, writes: ["page:{page}"] }, output: OPEN },
  load: { ...READS, output: { ...OPEN, reads: ["page:{page}"] } },
};

export function office(config = {}, place = scratch()) {
  const server = place.canned("x", TOOLS);
  const noisy = {
    ...server,
    args: ["-r", place.write("noise.cjs", 'console.error("ZQSECRET on stderr")'), ...server.args],
  };
  const configure = (more = {}) =>
    place.configure({ mcpServers: { x: noisy }, labels: { x: LABELS }, reveal: "allow", ...config, ...more });
  configure();
  /** One build of the program. */
  const release = (program = PROGRAM) => ({
    start: (name = "chat") => connect(place, { program, name }),
    run: (...argv) => {
      const args = [...AS_TERMINAL, program, ...argv, "--config", place.config];
      const { status, signal, stdout, stderr } = spawnSync(process.execPath, args, {
        env: place.env,
        encoding: "utf8",
        // The answer where `approve --vouch` asks.
        input: argv.includes("--vouch") ? "y\n" : "",
      });
      return { status, signal, stdout, output: stdout + stderr };
    },
  });
  return {
    place,
    configure,
    release,
    ...release(),
    store: (...names) => place.path("state", "store", ...names),
    made: (tool) =>
      place
        .reached("x")
        .filter(({ name }) => name === tool)
        .map(({ args }) => args),
    changeTools: () => place.canned("x", { ...TOOLS, echo: { inputSchema: { type: "object", title: "Changed" } } }),
  };
}
