import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { connectInProcess } from "../support/in-process.ts";
import { sample, scratch } from "../support/proxy.ts";
import { piped } from "../support/terminal.ts";
import { files } from "./everyday.ts";
import { imitated } from "./imitated.ts";
import { shippedPacks } from "./shipped.ts";

const { version } = shippedPacks().fetch;
const VERSIONS = { same: version, newer: "2099.1.1", older: "2026.9.30", sdk: "1.9.4", odd: "9999 ZQ" };

function withFetchServers() {
  const place = scratch();
  const fetchers = Object.entries(VERSIONS).map(([name, VERSION]) => [
    name,
    { ...place.canned(name, { fetch: { result: "A page" } }), pack: "fetch", env: { VERSION } },
  ]);
  const slack = imitated(place, "slack");
  place.configure({ mcpServers: { ...Object.fromEntries(fetchers), slack }, limits: { startSeconds: 50 } });
  return place;
}

test("a page is public only from a fetch server that is known to refuse private addresses", async () => {
  const { call, questions } = await connectInProcess(withFetchServers(), { decide: () => "deny" });
  const asking = [];
  for (const name of Object.keys(VERSIONS)) {
    const { handle } = await call(`${name}_fetch`, { url: "https://farm.example/" });
    await call("slack_post_message", { channel_id: "C0LAUNCH1", text: handle });
    if (questions.splice(0).length > 0) asking.push(name);
  }
  expect(asking).toEqual(["older", "sdk", "odd"]);
});

test("doctor warns of each version that is not its pack's, and quotes only numbers", async () => {
  const place = withFetchServers();
  const { stdout } = await piped(["doctor", "--json", "--config", place.config], place.env);
  expect(stdout).toMatch(/newer says that it is version 2099.1.1[^"]*may not do/);
  expect(stdout).toMatch(/older says that it is version 2026.9.30[^"]*stricter label applies to fetch/);
  expect(stdout).toMatch(/odd gives no plain version[^"]*stricter/);
  expect(stdout).not.toMatch(/same says|ZQ/);
});

test.for([
  [shippedPacks().git.version, [undefined, undefined, undefined, undefined]],
  ["1.9.4", [undefined, "DENIED", "DENIED", "DENIED"]],
])("git %s: no option passes for a name, and what an old server does not check asks", async ([VERSION, codes]) => {
  const place = scratch();
  place.configure({ mcpServers: { git: { ...imitated(place, "git"), env: { VERSION } }, bank: sample("bank") } });
  const { call } = await connectInProcess(place, { decide: () => "deny" });
  const codeOf = async (tool, args) => (await call(tool, { repo_path: place.path("repo"), ...args })).code;
  expect(await codeOf("git_diff", { target: "--output=notes.md" })).toBe("DENIED_BY_LABEL");
  expect(await codeOf("git_show", { revision: "--output=notes.md" })).toBe("DENIED_BY_LABEL");
  expect(await codeOf("git_checkout", { branch_name: "-f" })).toBe("DENIED_BY_LABEL");
  expect(place.reached("git")).toEqual([]);
  await call("bank_balance");
  expect([
    await codeOf("git_add", { files: ["a..b.md", "."] }),
    await codeOf("git_add", { files: ["a.md", "sub/../../mail.txt"] }),
    await codeOf("git_add", { files: [place.path("mail.txt")] }),
    await codeOf("git_checkout", { branch_name: "." }),
  ]).toEqual(codes);
});

test.for(["# Shears\n", '{ "a": 1.0 }\n', ""])("the handle of a GitHub file is the file: %j", async (text) => {
  const place = scratch();
  place.write("data/copy.txt", "Old");
  const content = [
    { type: "text", text: "successfully downloaded text file (SHA: 1)" },
    { type: "resource", resource: { uri: "repo://acme/shears/contents/a", text } },
  ];
  place.configure({
    mcpServers: { github: imitated(place, "github", { get_file_contents: { content } }), fs: files(place) },
  });
  const { call, received } = await connectInProcess(place, { decide: () => "allow" });
  const { handle } = await call("get_file_contents", { owner: "acme", repo: "shears", path: "a" });
  await call("fs_write_file", { path: "copy.txt", content: handle });
  expect(readFileSync(place.path("data/copy.txt"), "utf8")).toBe(text);
  expect(received()).not.toMatch(/Shears|downloaded/);
});
