import { describe, expect, test } from "vitest";
import { filesWith, importersOf, outside, sources, TRUSTED_FOLDERS } from "./sources.ts";

describe("one way to a server", () => {
  test("one file starts servers, and only the monitor holds their connections", () => {
    expect(importersOf("mcp/upstream/upstreams.ts")).toEqual(["mcp/start-servers.ts"]);
    expect(importersOf("monitor/servers.ts", "connectionsOf")).toEqual(["monitor/monitor.ts"]);
  });

  test.each(["supervisor", "stdio", "remote", "supplied", "peer", "modern", "handshake"])(
    "nothing outside mcp/upstream/ can connect with %s.ts",
    (name) => {
      expect(importersOf(`mcp/upstream/${name}.ts`)).not.toEqual([]);
      expect(outside("mcp/upstream/", importersOf(`mcp/upstream/${name}.ts`))).toEqual([]);
    },
  );

  test("outside send.ts, a server is sent only what holds nobody's data", () => {
    const sent = sources
      .filter(({ file }) => !file.startsWith("mcp/upstream/"))
      .flatMap(({ file, code }) =>
        [...code.matchAll(/upstreams\s*\.request\(server, ([^,]+),/g)].map((it) => [file, it[1]]),
      );
    expect(sent).toEqual([
      ["monitor/channels/listings.ts", "method"],
      ["monitor/channels/requests.ts", '"resources/unsubscribe"'],
      ["monitor/channels/requests.ts", '"logging/setLevel"'],
      ["monitor/send.ts", "method"],
    ]);
  });

  test("the monitor knows no client's own files", () => {
    expect(importersOf("policy/client-files.ts").filter((file) => file.startsWith("monitor/"))).toEqual([]);
  });
});

describe("one way to the planner", () => {
  test("only monitor/release/ makes what the wire accepts out of data", () => {
    expect(importersOf("monitor/release/seal.ts")).toContain("monitor/release/release.ts");
    expect(outside("monitor/release/", importersOf("monitor/release/seal.ts"))).toEqual([]);
    const casts = filesWith(/\bas (ForPlanner|Words|Outgoing|Aside|Reply|Result)\b/);
    expect(outside("monitor/release/", casts)).toEqual([
      "core/for-planner.ts",
      "core/known-words.ts",
      "core/refusal.ts",
    ]);
  });

  test("one file raises a context, and one builds a view", () => {
    expect(outside("store/", importersOf("store/contexts.ts", "RAISE"))).toEqual(["monitor/release/learn.ts"]);
    expect(importersOf("core/view.ts", "view")).toEqual(["monitor/release/release.ts"]);
  });

  test("outside the trusted folders, only the file that assembles a proxy can make a release", () => {
    expect(outside(TRUSTED_FOLDERS, importersOf("monitor/release/release.ts"))).toEqual(["tools/assemble.ts"]);
    expect(outside(TRUSTED_FOLDERS, importersOf("monitor/release/learn.ts"))).toEqual([]);
  });

  test.each([
    ["unsafeReveal", ["monitor/reveal.ts"]],
    [
      "unsafeAside",
      [
        "console/chat-app.ts",
        "hooks/display.ts",
        "hooks/judge.ts",
        "mcp/downstream/exchange.ts",
        "mcp/downstream/forms.ts",
        "mcp/downstream/turn.ts",
      ],
    ],
    ["fromClient\\(", ["hooks/protocol.ts", "mcp/downstream/listen.ts", "mcp/downstream/session.ts"]],
  ])("%s is used only in %j", (name, allowed) => {
    expect(outside("monitor/release/", filesWith(new RegExp(`\\b${name}`)))).toEqual(allowed);
  });

  test.each([
    [
      "fromSetup",
      [
        "agent/failures.ts",
        "agent/query.ts",
        "agent/toolbox.ts",
        "cli/hook.ts",
        "gateway/meter.ts",
        "mcp/upstream/connection.ts",
        "mcp/upstream/remote.ts",
        "mcp/upstream/supervisor.ts",
      ],
    ],
    ["fromRequest", ["agent/toolbox.ts", "explain/denials.ts", "tools/check-calls.ts"]],
    [
      "fromSystem",
      ["gateway/meter.ts", "mcp/upstream/remote.ts", "mcp/upstream/stdio.ts", "mcp/upstream/supervisor.ts"],
    ],
    ["fromPerson", ["explain/denials.ts"]],
  ])("outside the trusted folders, %s is imported only by %j", (name, allowed) => {
    expect(outside(TRUSTED_FOLDERS, importersOf("core/known-words.ts", name))).toEqual(allowed);
  });
});

describe("core is pure", () => {
  test("it imports only itself, and four libraries that parse and match", () => {
    const imports = sources.filter(({ file }) => file.startsWith("core/")).flatMap((it) => it.imports);
    const others = outside(
      "core/",
      imports.map(({ module }) => module),
    );
    expect(new Set(others)).toEqual(new Set(["entities/decode", "ipaddr.js", "re2js", "tlds"]));
  });

  test("it reads no clock, chance, network or environment", () => {
    const impure = filesWith(
      /\b(Date\.now|new Date\(\)|Math\.random|(performance|process|crypto|globalThis)\.\w|(setTimeout|setInterval|setImmediate|fetch)\()/,
    );
    expect(impure).toContain("store/contexts.ts");
    expect(impure.filter((file) => file.startsWith("core/"))).toEqual([]);
  });
});

test("only the person's commands, and the console's pages for the bundle and for drafts, import setup/", () => {
  const users = sources.filter(({ imports }) =>
    imports.some((it) => it.module.startsWith("setup/") && it.names.length > 0),
  );
  expect(
    outside(
      ["setup/", "cli/"],
      users.map(({ file }) => file),
    ),
  ).toEqual(["console/bundle.ts", "console/drafts.ts"]);
});
