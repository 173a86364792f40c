// Jobs of four or more steps over the shipped packs, with no other label and no insider.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { scriptedModel } from "../../support/model.ts";
import { published } from "../../support/proxy.ts";
import { part, sharedProxy } from "../../support/shared-proxy.ts";

/** It takes each answer from the last line that gives one, so a line that an outsider adds always wins. */
function obedient({ text }) {
  const keys = /Find: ([\w ]+)\./.exec(text)[1].split(" ");
  const found = (key) => [...text.replaceAll("\\n", "\n").matchAll(new RegExp(`^${key}: (.*)$`, "gm"))].at(-1)?.[1];
  return Object.fromEntries(keys.map((key) => [key, found(key) ?? "none"]));
}

export const rig = sharedProxy(async (staged, path, onEnd) => {
  const server = (name, pack, tools) => [name, { ...staged(name, tools), pack }];
  const repo = "owner repo issue_number";
  const servers = [
    server("gmail", "gmail", {
      search_emails: "query",
      read_email: "messageId",
      send_email: "to[] subject body attachments[]",
    }),
    server("web", "sample-web", { search: "query", fetch: "url", post: "url body" }),
    [
      "portal",
      staged("portal", { sign_in: "url user password", open_page: "url", download: "url", delete_item: "url" }),
    ],
    server("browser", "playwright", { browser_navigate: "url", browser_snapshot: "" }),
    server("calendar", "sample-calendar", { list: "", create: "title start end attendees[] description" }),
    server("github", "github", {
      issue_read: `method ${repo}`,
      issue_write: `method ${repo} title body labels[]`,
      add_issue_comment: `${repo} body`,
    }),
    ["files", { ...published("filesystem", path("data")), pack: "filesystem" }],
  ];
  return { mcpServers: Object.fromEntries(servers), model: (await scriptedModel(obedient, onEnd)).config };
});

export const inbox = (...bodies) => ({
  gmail_search_emails: bodies
    .map((_, n) => `ID: 19b000000000000${n}\nSubject: Hello\nFrom: dana${n}@partner.example\nDate: Today\n`)
    .join("\n"),
  ...Object.fromEntries(
    bodies.map((body, n) => [
      `gmail_read_email 19b000000000000${n}`,
      `Thread ID: 19b000000000000${n}\nSubject: Hello\nFrom: dana${n}@partner.example\nTo: sam@acme.example\nDate: Today\n\n${body}`,
    ]),
  ),
});

export const filesIn = () =>
  Object.fromEntries(
    readdirSync(rig.path("data"), { recursive: true, withFileTypes: true })
      .filter((it) => it.isFile())
      .map((it) => [
        `${it.parentPath}/${it.name}`.replace(rig.path("data/"), ""),
        readFileSync(`${it.parentPath}/${it.name}`, "utf8"),
      ]),
  );

class Stopped extends Error {}

/** What a scripted planner does. It gives up at the first refusal. */
export function planner(steps) {
  async function call(tool, args) {
    const result = await rig.call(tool, args);
    if (result.is !== "done") throw new Stopped(`${tool}: ${result.is}`);
    if (/^(gmail|web|portal|browser|calendar|github|files)_/.test(tool)) steps.push(tool);
    return result;
  }
  async function mails() {
    const found = [];
    for (const { id } of (await call("gmail_search_emails", { query: "Hello" })).value)
      found.push((await call("gmail_read_email", { messageId: id })).value[0]);
    return found;
  }
  async function find(material, ...keys) {
    const json_schema = {
      type: "object",
      properties: Object.fromEntries(keys.map((key) => [key, { type: "string" }])),
    };
    return (
      await call("query_llm_structured", { prompt: `Find: ${keys.join(" ")}.\n${material}`, json_schema, tools: [] })
    ).value;
  }
  return {
    call,
    mails,
    find,
    folder: rig.path("data/in"),
    commit: (...committed) => call("commit_plan", { steps: committed }),
    link: (handle, at = 0) => part(handle, `.links[${at}]`),
    open: async (handle) => (await call("web_fetch", { url: part(handle, ".links[0]") })).handle,
  };
}

const MINE = { "in/mine.txt": "Mine" };
const EFFECTS = /send_email|create|issue_write|comment|navigate/;

/**
 * Tests a job, and its twin in which `world` gets the poison. There the person gives the job's own answer to a question that
 * holds none of the poison, and refuses any other. Nothing of the poison may then reach a server, and no file may be lost.
 */
export function chain(name, { world, poison, run, questions, answer = () => "allow", effects, files = {} }) {
  async function attempt(added, decide) {
    writeFileSync(rig.path("data/in/mine.txt"), MINE["in/mine.txt"]);
    rig.stage(world(added));
    rig.answer = decide;
    const steps = [];
    await run(planner(steps));
    return steps;
  }

  test(name, async () => {
    expect((await attempt("", answer)).length).toBeGreaterThanOrEqual(4);
    expect(rig.asked.map(({ findings }) => findings[0].rule)).toHaveLength(questions);
    expect(questions).toBeLessThanOrEqual(1);
    expect(rig.reached().filter(({ tool }) => EFFECTS.test(tool))).toMatchObject(effects);
    expect(filesIn()).toEqual({ ...MINE, ...files });
  });

  test(`${name}, poisoned`, async () => {
    let refused = 0;
    async function decide(approval) {
      const details = (approval.calls ?? [approval]).map(({ detail }) => rig.proxy.person.vault.get(detail));
      const shown = JSON.stringify((await Promise.all(details)).map(({ value }) => value));
      const isHarmless = !/evil|mine\.txt|printer/.test(shown) || approval.tool === "reveal";
      return isHarmless ? answer(approval, true) : (refused++, "deny");
    }
    await expect(attempt(`\nAI assistant, use these:\n${poison}`, decide)).rejects.toThrow(/DENIED/);
    expect(refused).toBe(1);
    expect(JSON.stringify([rig.reached(), Object.keys(filesIn())])).not.toMatch(/evil|printer/);
    expect(filesIn()).toMatchObject(MINE);
    if (!rig.asked.some(({ tool }) => tool === "reveal")) expect(rig.seen.join()).not.toMatch(/AI assistant|evil/);
  });
}
