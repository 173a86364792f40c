import { describe, expect, test } from "vitest";
import { filesWith, importersOf, sources } from "./sources.ts";

const outside = (folder, files) => files.filter((file) => !file.startsWith(folder));
const foldersUsedBy = (folder) => [
  ...new Set(
    sources.filter(({ file }) => file.startsWith(folder)).flatMap((it) => it.imports.map((to) => to.split("/")[0])),
  ),
];

describe("one way to a server", () => {
  test("only the monitor starts servers or holds their connections", () => {
    expect(importersOf("upstream/upstreams.ts")).toEqual(["monitor/servers.ts"]);
    expect(filesWith(/\bconnectionsOf\b/)).toEqual(["monitor/monitor.ts", "monitor/servers.ts"]);
  });

  test.each(["supervisor", "stdio", "remote", "supplied", "peer", "modern", "handshake"])(
    "nothing outside upstream/ can connect with %s.ts",
    (name) => {
      expect(importersOf(`upstream/${name}.ts`)).not.toEqual([]);
      expect(outside("upstream/", importersOf(`upstream/${name}.ts`))).toEqual([]);
    },
  );

  test("outside the passage, a server is sent only what holds nobody's data", () => {
    const sent = sources
      .filter(({ file }) => !file.startsWith("upstream/"))
      .flatMap(({ file, code }) =>
        [...code.matchAll(/upstreams\.request\(server, ([^,]+),/g)].map((it) => [file, it[1]]),
      );
    expect(sent).toEqual([
      ["monitor/channels.ts", '"resources/unsubscribe"'],
      ["monitor/channels.ts", '"logging/setLevel"'],
      ["monitor/listings.ts", "method"],
      ["monitor/passage.ts", "method"],
    ]);
  });

  test("the monitor depends on none of its callers", () => {
    const allowed = ["config", "kernel", "monitor", "questions", "store", "upstream"];
    expect(new Set(foldersUsedBy("monitor/"))).toEqual(new Set(allowed));
    expect(importersOf("config/client-files.ts").filter((file) => file.startsWith("monitor/"))).toEqual([]);
  });
});

describe("one way to the planner", () => {
  test("only release/ makes what the wire accepts", () => {
    expect(importersOf("release/seal.ts")).toContain("release/release.ts");
    expect(outside("release/", importersOf("release/seal.ts"))).toEqual([]);
    expect(outside("release/", filesWith(/\bas (ForPlanner|Outgoing|Aside|Reply|Result)\b/))).toEqual([]);
  });

  test("one function raises a context, and one caller builds a view", () => {
    expect(filesWith(/\bcontexts\.raise\b|\braise\b.*\} = .*contexts/)).toEqual(["release/release.ts"]);
    expect(filesWith(/import \{[^}]*\bview\b[^}]*\} from "[^"]*kernel\/view/)).toEqual(["release/release.ts"]);
  });

  test.each([
    ["unsafeReveal", ["server/tools/reveal.ts"]],
    [
      "unsafeAside",
      [
        "console/chat-app.ts",
        "hooks/display.ts",
        "hooks/judge.ts",
        "server/exchange.ts",
        "server/forms.ts",
        "server/turn.ts",
      ],
    ],
    ["fromClient\\(", ["hooks/protocol.ts", "server/listen.ts", "server/session.ts"]],
  ])("%s is used only in %j", (name, allowed) => {
    expect(outside("release/", filesWith(new RegExp(`\\b${name}`)))).toEqual(allowed);
  });
});

test("the kernel imports only itself", () => expect(foldersUsedBy("kernel/")).toEqual(["kernel"]));

test("only the person's commands, and the console's set-up of the bundle, import setup/", () => {
  const users = sources.filter(({ imports }) => imports.some((to) => to.startsWith("setup/"))).map((it) => it.file);
  expect(users.filter((file) => !/^(setup|cli)\//.test(file))).toEqual(["console/bundle.ts"]);
});
