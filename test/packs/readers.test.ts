// What was read in one place may go back there. A part that lies somewhere else may not.
import { expect, test } from "vitest";
import { connectInProcess } from "../support/in-process.ts";
import { scratch } from "../support/proxy.ts";
import { imitated } from "./imitated.ts";

const repo = { owner: "acme", repo: "open" };
const elsewhere = { number: 2, title: "The merger", repository: "acme/secret" };

async function reading(pack, results) {
  const place = scratch();
  place.configure({ mcpServers: { [pack]: imitated(place, pack, results) } });
  const { call } = await connectInProcess(place, { decide: () => "deny" });
  const read = async (tool, args) => {
    const { handle } = await call(tool, args);
    return (path = "") => handle.replace("}}", `${path}}}`);
  };
  const runs = async (tool, args) => (await call(tool, args)).code !== "DENIED";
  const goesTo = (name, body) => runs("add_issue_comment", { ...repo, repo: name, issue_number: 1, body });
  return { read, runs, goesTo };
}

test("sub-issues, and what a `..` leads to, have no readers", async () => {
  const { read, goesTo } = await reading("github", { issue_read: [{ id: 1, body: "The merger" }] });
  const listed = async (method) => (await read("issue_read", { ...repo, method }))("[0].body");
  expect(await goesTo("open", await listed("get_comments"))).toBe(true);
  expect(await goesTo("open", await listed("get_sub_issues"))).toBe(false);
  const commit = async (sha) => (await read("get_commit", { ...repo, sha }))();
  expect(await goesTo("open", await commit("main"))).toBe(true);
  for (const up of ["..", "%2E%2e"]) expect(await goesTo("open", await commit(`${up}/${up}/secret`))).toBe(false);
});

test("private text is not saved unasked in a calendar that others may read", async () => {
  const { read, runs } = await reading("google-calendar", {
    "get-event": { event: { start: { date: "2026-05-07" }, summary: "The merger" } },
  });
  const start = (await read("get-event", {}))(".event.start.date");
  expect(await runs("create-event", { calendarId: "primary", start })).toBe(true);
  expect(await runs("create-event", { calendarId: "dana@partner.example", start })).toBe(false);
  expect(await runs("create-events", { events: [{ calendarId: "dana@partner.example", start }] })).toBe(false);
});

test("a parent and a closing pull request have the readers of their own repository", async () => {
  const references = [{ ...elsewhere, repository: "acme/open" }, elsewhere, { title: "Unplaced" }];
  const issue = { number: 1, body: "It crashes", parent: elsewhere, closed_by_pull_requests: { references } };
  const { read, goesTo } = await reading("github", { issue_read: issue });
  for (const method of ["get", "get_parent"]) {
    const part = await read("issue_read", { ...repo, method });
    const closing = (at) => part(`.closed_by_pull_requests.references[${at}]`);
    for (const text of [part(".body"), closing(0)]) expect(await goesTo("open", text)).toBe(true);
    for (const text of [part(), part(".parent"), part(".parent.title"), closing(1), closing(2)])
      expect(await goesTo("open", text), text).toBe(false);
    expect(await goesTo("secret", part(".parent.title"))).toBe(true);
  }
});

test("a fork's description stays with the fork, and an issue with no relatives goes back whole", async () => {
  const from = (full_name) => ({ title: "Fix", head: { ref: "fix", repo: { full_name, description: "Ours" } } });
  const { read, goesTo } = await reading("github", {
    list_pull_requests: [from("acme/open"), from("dana/open")],
    pull_request_read: from("dana/open"),
    issue_read: { number: 1, body: "It crashes", closed_by_pull_requests: { total_count: 0, references: [] } },
  });
  const [list, one] = [await read("list_pull_requests", repo), await read("pull_request_read", repo)];
  const issue = await read("issue_read", { ...repo, method: "get" });
  for (const text of [list("[0]"), one(".title"), issue()]) expect(await goesTo("open", text), text).toBe(true);
  for (const text of [list("[1]"), one(".head.repo.description")]) expect(await goesTo("open", text)).toBe(false);
});

test("a Notion page's readers do not know the pages inside it", async () => {
  const results = [{ paragraph: { rich_text: [] } }, { child_page: { title: "The merger" } }];
  const { read, runs } = await reading("notion", { "API-get-block-children": { results } });
  const part = await read("API-get-block-children", { block_id: "abc" });
  const goesBack = (at) => runs("API-patch-block-children", { block_id: "abc", children: [part(`.results[${at}]`)] });
  expect([await goesBack(0), await goesBack(1)]).toEqual([true, false]);
});
