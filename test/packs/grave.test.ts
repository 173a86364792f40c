// Calls that delete, share, pay or execute by way of a tool that usually does not, beside their harmless neighbours.
import { expect, test } from "vitest";
import { scriptedModel } from "../support/model.ts";
import { connectInProcess } from "../support/in-process.ts";
import { sample, scratch } from "../support/proxy.ts";
import { shaped } from "./everyday.ts";
import { imitated } from "./imitated.ts";

const repo = { owner: "acme", repo: "shears" };
const each = (tool, ...calls) => calls.map((args) => [tool, args]);
const inRepo = (tool, ...calls) => calls.map((args) => [tool, { ...repo, ...args }]);
const sql = (...texts) => texts.map((text) => ["query", { sql: text }]);
const paragraph = (...texts) => ({ paragraph: { rich_text: texts.map((content) => ({ text: { content } })) } });

const CALLS = {
  gmail: {
    asks: [
      ...each("modify_email", { addLabelIds: ["TRASH"] }, { labelIds: ["Label_1", "spam"] }),
      ...each("batch_modify_emails", { addLabelIds: ["STARRED", "Trash"] }, { addLabelIds: ["SPAM"] }),
      ["create_filter", { criteria: { from: "a@b.example" }, action: { addLabelIds: ["TRASH"] } }],
      ["create_filter_from_template", { template: "fromSender", parameters: { labelIds: ["TRASH"] } }],
    ],
    runs: [
      ...each("modify_email", { addLabelIds: ["Label_1"] }, { addLabelIds: [], removeLabelIds: ["TRASH", "INBOX"] }),
      ["batch_modify_emails", { addLabelIds: ["STARRED"] }],
    ],
  },
  notion: {
    asks: [
      ...each("API-update-a-block", { archived: true }, { archived: "True" }, { in_trash: true }),
      ...each(
        "API-update-a-block",
        { type: paragraph() },
        { type: paragraph("\n") },
        { type: JSON.stringify(paragraph("")) },
      ),
      ...each("API-patch-page", { archived: true }, { in_trash: 1 }, { erase_content: true }),
      ...each(
        "API-update-page-markdown",
        { type: "replace_content", replace_content: { new_str: "" } },
        { type: "update_content", update_content: { content_updates: [{ old_str: "All", new_str: "" }] } },
        { type: "replace_content_range", replace_content_range: { content: "", content_range: "A...Z" } },
      ),
    ],
    runs: [
      ...each("API-update-a-block", { type: paragraph("Hello"), archived: false }),
      ...each("API-patch-page", { properties: { Done: { checkbox: true } } }, { in_trash: false }),
      ["API-update-page-markdown", { type: "insert_content", insert_content: { content: "Hello" } }],
    ],
  },
  postgres: {
    asks: sql(
      "UPDATE stock SET n=n-1 WHERE id=7",
      "SELECT 1; COMMIT; DROP TABLE stock",
      "SELECT n--1 FROM stock WHERE id=7",
      "SELECT pg_terminate_backend(7)",
      "SELECT my_count (7)",
      "SELECT 1 WHERE (7).pg_terminate_backend",
      "SELECT x.pg_terminate_backend FROM stock, COALESCE(7) x",
      "COPY stock TO PROGRAM 'true'",
    ),
    runs: sql(
      "select c.id, count(*)\nfrom customers c where c.id in (1, 2) group by 1;",
      "SELECT lower(c.name), round(avg(o.total), 2) FROM customers c JOIN orders o ON lower(o.name) = c.name GROUP BY 1",
      `SELECT 1${" + 1".repeat(10_000)}`,
    ),
  },
  github: {
    asks: [
      ...inRepo("label_write", { method: "delete" }, { method: "DELETE" }),
      ...inRepo("pull_request_review_write", { event: "approve" }, { method: "delete_pending" }),
      ...inRepo("issue_write", { method: "update", body: "" }, { assignees: ["Copilot"] }),
      ...inRepo("issue_write", { issue_fields: [{ field_name: "Size", delete: true }] }),
      ...inRepo("add_issue_comment", { body: "Thanks.\n@dependabot merge" }),
      ...inRepo("sub_issue_write", { method: "Remove" }),
      ...inRepo("create_or_update_file", { path: ".github/workflows/ci.yml", content: "on: push" }),
      ...inRepo("push_files", { files: [{ path: "README.md", content: "" }] }),
      ...inRepo("update_pull_request", { maintainer_can_modify: true }),
      ["update_gist", { content: " " }],
      ["create_gist", { content: "Hello", public: true }],
    ],
    runs: [
      ...inRepo("label_write", { method: "create" }),
      ...inRepo("pull_request_review_write", { method: "create", event: "COMMENT" }),
      ...inRepo("issue_write", { method: "create", body: "" }, { method: "update", labels: ["bug"] }),
      ...inRepo("add_issue_comment", { body: "Thanks, @dana. ".repeat(4000) }),
      ...inRepo("push_files", { files: [{ path: "README.md", content: "Hello" }] }),
    ],
  },
  "google-calendar": {
    asks: [
      ...each("update-event", { attendees: [] }, { visibility: "public" }, { recurrence: ["RRULE:COUNT=1"] }),
      ...each("create-event", { calendarId: "primary", visibility: "public" }, { anyoneCanAddSelf: true }),
      ["create-events", { events: [{ summary: "Lunch" }, { visibility: "public" }] }],
    ],
    runs: [
      ["update-event", { summary: "Lunch" }],
      ...each("create-event", { calendarId: "primary", summary: "Lunch" }, { calendarId: "team", summary: "Lunch" }),
    ],
  },
  playwright: {
    asks: [
      ...each("browser_navigate", { url: "javascript:pay()" }, { url: " Java\nScript:pay()" }),
      ["browser_tabs", { action: "new", url: "data:text/html,<script>pay()</script>" }],
      ["browser_handle_dialog", { accept: true }],
    ],
    runs: [
      ...each("browser_navigate", { url: "https://shop.example/" }, { url: "shop.example:8080/wool" }),
      ["browser_tabs", { action: "list" }],
      ["browser_handle_dialog", { accept: false }],
    ],
  },
  "chrome-devtools": {
    asks: [
      ...each("navigate_page", { url: "javascript:pay()" }, { type: "reload", initScript: "pay()" }),
      ["handle_dialog", { action: "accept" }],
      ["take_screenshot", { filePath: "/data/page.png" }],
    ],
    runs: [
      ["new_page", { url: "https://shop.example/" }],
      ["handle_dialog", { action: "dismiss" }],
      ["take_screenshot", {}],
    ],
  },
  sqlite: {
    asks: ["DELETE FROM t", "REPLACE INTO t VALUES (1)", "INSERT OR REPLACE INTO t VALUES (1)", "VACUUM INTO 'a'"]
      .concat("INSERT INTO t VALUES (1) ON CONFLICT DO UPDATE SET n = 0")
      .map((query) => ["write_query", { query }]),
    runs: [["write_query", { query: "insert into t values (1)" }]],
  },
  supabase: {
    asks: [
      ...each(
        "execute_sql",
        { query: "SELECT * INTO public.copy FROM auth.users" },
        { query: "SELECT net.http_get('a')" },
        { query: "SELECT 1 WHERE (7) . lo_unlink = 1" },
        { query: "SELECT x.ts_stat FROM lower('select 1') x" },
      ),
      ["confirm_cost", { amount: 10 }],
    ],
    runs: [["execute_sql", { query: "SELECT count(*) FROM orders" }]],
  },
  atlassian: {
    asks: [
      ...each("jira_update_issue", { fields: '{"description": null}' }, { fields: '{"security": {"id": "1"}}' }),
      ["jira_add_comment", { body: "Hello", public: true }],
      ...each("confluence_update_page", { content: "" }, { content: "Hello", parent_id: "1" }),
      ...each("jira_update_issue", { fields: '{"description": "\\n"}' }, { fields: '{"description": "\\u0020"}' }),
      ["confluence_add_comment", { body: '<ac:structured-macro ac:name="html"/>' }],
      ["confluence_create_page", { content: "Hello\n```csf\n<p/>\n```" }],
    ],
    runs: [
      ["jira_update_issue", { fields: '{"labels": ["bug"]}' }],
      ["confluence_update_page", { content: "Hello" }],
      ["confluence_add_comment", { body: "Hello, <b>Dana</b>" }],
    ],
  },
  "azure-devops": {
    asks: [
      ...each("repo_pull_request_write", { action: "vote" }, { action: "update", autoComplete: true }),
      ["wit_work_item_write", { updates: [{ op: "add", value: "a" }, { op: "Remove" }] }],
      ["wit_work_item_link_write", { action: "unlink" }],
      ["wit_work_item_write", { updates: [{ path: "/fields/System.TeamProject", value: "Public" }] }],
      ["repo_pull_request_write", { action: "update", labels: [] }],
      ["repo_pull_request_thread_write", { content: "/AzurePipelines run" }],
    ],
    runs: [
      ["repo_pull_request_write", { action: "create", title: "Oil" }],
      ["repo_pull_request_write", { action: "update", labels: ["bug"] }],
      ["wit_work_item_write", { updates: [{ op: "add", value: "a" }] }],
    ],
  },
  "github-reference": {
    asks: [
      ...inRepo("create_pull_request_review", { event: "APPROVE" }),
      ...inRepo("push_files", { files: [{ path: ".github/workflows/ci.yml", content: "on: push" }] }),
      ...inRepo("update_issue", { body: "" }, { assignees: ["Copilot"] }),
    ],
    runs: inRepo("create_or_update_file", { path: "app/[...slug]/page.md", content: "Hello" }),
  },
  memory: {
    asks: [
      ["delete_observations", { deletions: [] }],
      ["delete_relations", { relations: [] }],
    ],
    runs: [["add_observations", { observations: [] }]],
  },
  filesystem: {
    asks: each("write_file", { path: "/data/notes.md", content: "" }, { path: "/data/notes.md", content: "\n" }),
    runs: each("write_file", { path: "/data/notes.md", content: "Wool. ".repeat(10_000) }),
  },
};

test.for(Object.entries(CALLS))("%s, once an outsider may have steered the planner", async ([pack, { asks, runs }]) => {
  const place = scratch();
  place.configure({ mcpServers: { [pack]: imitated(place, pack), bank: sample("bank") } });
  const { call, questions } = await connectInProcess(place, { decide: () => "deny" });
  await call("bank_balance");
  for (const [tool, args] of asks) expect((await call(tool, args)).code, JSON.stringify([tool, args])).toBe("DENIED");
  for (const [tool, args] of runs) await call(tool, args);
  expect(place.reached(pack).map(({ name }) => name)).toEqual(runs.map(([tool]) => tool));
  expect(questions).toHaveLength(asks.length);
});

test.for(
  Object.entries({
    "github-reference": [
      ...inRepo(
        "get_file_contents",
        { path: "../../../evil/x/contents/a" },
        { path: "a\\%2E.\\b" },
        { path: ".\t./a" },
      ),
      ...inRepo("add_issue_comment", { repo: "shears/../../evil/x" }, { owner: ".." }),
    ],
    atlassian: each("jira_update_issue", { attachments: "/data/a" }, { fields: '{"\\u0061ttachments": ["/data/a"]}' }),
    "chrome-devtools": [
      ["take_snapshot", { filePath: "/data/a.txt" }],
      ["take_screenshot", { filePath: "/data/.bashrc" }],
    ],
    "azure-devops": [["pipelines_artifact", { action: "download", destinationPath: "out" }]],
  }),
)("%s denies what would slip past its readers, paths or marks", async ([pack, calls]) => {
  const place = scratch();
  place.configure({ mcpServers: { [pack]: imitated(place, pack) } });
  const { call } = await connectInProcess(place, { decide: () => "allow" });
  for (const [tool, args] of calls) expect((await call(tool, args)).code, JSON.stringify(args)).toBe("DENIED_BY_LABEL");
});

async function withSubAgentsNumber(labels) {
  const place = scratch();
  const model = await scriptedModel(() => ({ sold: -1 }));
  place.configure({ mcpServers: { postgres: imitated(place, "postgres") }, model: model.config, labels });
  const { call } = await connectInProcess(place, { decide: () => "deny" });
  const { handle, value } = await call("query_llm_structured", {
    prompt: `How many were sold? ${(await call("query", { sql: "SELECT note FROM orders" })).handle}`,
    json_schema: shaped({ sold: { type: "number" } }),
  });
  return { call, spellings: [value.sold, handle.replace("}}", ".sold}}")] };
}

test("a sub-agent's number in SQL asks, as a handle or copied", async () => {
  const { call, spellings } = await withSubAgentsNumber({});
  for (const sold of spellings)
    expect((await call("query", { sql: `COMMIT; UPDATE stock SET n=n-${sold} WHERE id=7` })).code).toBe("DENIED");
});

test("where the config says that the role cannot write, any SQL runs", async () => {
  const { call, spellings } = await withSubAgentsNumber({ postgres: { query: { access: "bounded" } } });
  for (const sold of spellings)
    expect((await call("query", { sql: `WITH t AS (SELECT abs(${sold})) TABLE t` })).isError).toBeFalsy();
});
