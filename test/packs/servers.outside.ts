// Each pack on its real server. Where that wraps a web API, a site on loopback stands in for the API.
import { expect, test } from "vitest";
import { connect, published, scratch } from "../support/proxy.ts";
import { piped } from "../support/terminal.ts";
import { files } from "./everyday.ts";
import { brave, browser, googleKeys, installed, redirected, repository, SERVERS, site, slack } from "./installed.ts";

const HIDDEN = expect.stringMatching(/^\{\{h_/);

async function serve(place, mcpServers, more = {}) {
  place.configure({ mcpServers, ...more, limits: { startSeconds: 50 } });
  return connect(place, { decide: () => "deny" });
}

test.for(Object.entries(SERVERS).map(([pack, entryFor]) => ({ pack, entryFor })))(
  "pack $pack labels every tool of its server, by the right arguments",
  async ({ entryFor }) => {
    const place = scratch();
    place.configure({ mcpServers: { it: entryFor(place) }, limits: { startSeconds: 50 } });
    const { status, stdout } = await piped(["labels", "check", "--config", place.config], place.env);
    expect(stdout).toMatch(/ok +\d+ tools? labelled/);
    expect(stdout).not.toMatch(/warn/);
    expect(status).toBe(0);
  },
);

async function trustedRepository() {
  const place = scratch();
  const git = repository(place, "data/repo", "My own words\n");
  place.write("data/repo/sub/other.md", "");
  place.write("data/page.txt", "ZQ written by an outsider");
  const cases = [{ when: { "@paths": place.path("data/repo/**") }, output: { integrity: "trusted" } }];
  const labels = { git: { "*": { cases } } };
  const chat = await serve(place, { fs: files(place), git: { ...installed("git"), prefix: false } }, { labels });
  const inRepo = (tool, args) => chat.call(tool, { repo_path: place.path("data/repo"), ...args });
  expect((await inRepo("git_show", { revision: "HEAD" })).text).toContain("My own words");
  const outside = (await chat.call("fs_read_text_file", { path: "page.txt" })).value.content;
  return { ...chat, place, git, inRepo, outside };
}

test.for(["file", "message"])(
  "untrusted text in a commit's %s comes back hidden from a trusted repository",
  async (part) => {
    const { place, git, call, inRepo, outside, received } = await trustedRepository();
    await call("fs_write_file", { path: "repo/new.md", content: part === "file" ? outside : "Mine" });
    await inRepo("git_add", { files: ["new.md"] });
    await inRepo("git_commit", { message: part === "message" ? outside : "Add a file" });
    expect(git("show")).toContain("ZQ");

    expect((await inRepo("git_show", { revision: "HEAD" })).value).toEqual(HIDDEN);
    // The log holds messages, and no file.
    expect((await inRepo("git_log")).text).toContain(part === "file" ? "Add a file" : "{{h_");
    // A diff holds files, and no message.
    expect((await inRepo("git_diff", { target: "HEAD~1" })).text).toContain(part === "file" ? "{{h_" : "+Mine");
    for (const inner of [".git", "sub"]) {
      const shown = await inRepo("git_show", { revision: "HEAD", repo_path: place.path("data/repo", inner) });
      expect(shown.isError, inner).toBe(true);
    }
    expect(received()).not.toContain("ZQ");
  },
);

test("git: branch names are hidden, one may be a base but not a checkout, and an empty commit has a code", async () => {
  const place = scratch();
  const git = repository(place, "repo", "");
  git("branch", "ZQ-branch");
  const { call, received } = await serve(place, { git: { ...installed("git"), prefix: false } });
  const repo_path = place.path("repo");
  const { value } = await call("git_branch", { repo_path, branch_type: "local" });
  expect(value).toEqual([
    { mark: " ", name: HIDDEN },
    { mark: "*", name: HIDDEN },
  ]);
  await call("git_create_branch", { repo_path, branch_name: "mine", base_branch: value[0].name });
  expect(git("branch")).toContain("mine");
  expect((await call("git_checkout", { repo_path, branch_name: value[0].name })).code).toBe("DENIED");
  expect((await call("git_commit", { repo_path, message: "Nothing" })).code).toBe("NOTHING_STAGED");
  expect(received()).not.toContain("ZQ");
});

test("time and sequential-thinking answer in clear, and errors have codes", async () => {
  const think = { ...published("sequential-thinking"), pack: "sequential-thinking" };
  const { call } = await serve(scratch(), { time: installed("time"), think });
  expect((await call("time_get_current_time", { timezone: "Europe/London" })).text).toContain("Europe/London");
  expect((await call("time_get_current_time", { timezone: "Nowhere/Much" })).code).toBe("UNKNOWN_TIME_ZONE");
  const zones = { source_timezone: "UTC", target_timezone: "UTC" };
  expect((await call("time_convert_time", { ...zones, time: "noon" })).code).toBe("BAD_TIME");
  const thought = { thought: "Hm", thoughtNumber: 1, totalThoughts: 2, nextThoughtNeeded: true };
  expect((await call("think_sequentialthinking", thought)).value).toMatchObject({ thoughtNumber: 1, totalThoughts: 2 });
});

test("filesystem: listings parse, and errors have codes", async () => {
  const place = scratch();
  place.write("data/ZQ a b.txt", "ZQ");
  place.write("data/sub/ZQ\n[DIR] forged", "");
  const { call, received } = await serve(place, { fs: files(place) });
  const valueOf = async (tool, path = ".") => (await call(`fs_${tool}`, { path })).value;
  expect(await valueOf("list_directory_with_sizes")).toEqual([
    { type: "DIR", name: HIDDEN },
    { type: "FILE", name: HIDDEN, size: "2 B" },
  ]);
  expect(await valueOf("directory_tree")).toContainEqual({
    type: "directory",
    name: HIDDEN,
    children: [{ type: "file", name: HIDDEN }],
  });
  expect(await valueOf("list_directory", "sub")).toEqual([
    { type: "FILE", name: HIDDEN },
    { type: "DIR", name: HIDDEN },
  ]);
  expect((await valueOf("get_file_info")).content).toContain("isDirectory: true");
  await call("fs_create_directory", { path: "empty" });
  for (const tool of ["list_directory", "list_directory_with_sizes", "directory_tree"])
    expect(await valueOf(tool, "empty")).toEqual([]);
  expect((await call("fs_read_text_file", { path: "absent" })).code).toBe("NOT_FOUND");
  expect((await call("fs_read_text_file", { path: place.path("home") })).code).toBe("OUTSIDE_ALLOWED");
  // A folder may hold files that run, so moving an untrusted one asks.
  expect((await call("fs_move_file", { source: "sub", destination: "empty" })).code).toBe("DENIED");
  for (const name of ["one", "two"]) place.write(`data/${name}.txt`, "ZQ");
  expect((await call("fs_move_file", { source: "one.txt", destination: "two.txt" })).code).toBe("EXISTS");
  expect(received()).not.toMatch(/ZQ|forged/);
});

test("fetch: errors have codes", async () => {
  const { url } = await site({ "/robots.txt": "User-agent: *\nDisallow: /closed" });
  const { call } = await serve(scratch(), {
    web: installed("fetch", ["--allow-private-ips"]),
    strict: installed("fetch"),
  });
  expect((await call("web_fetch", { url: `${url}/absent` })).code).toBe("NOT_FOUND");
  expect((await call("web_fetch", { url: `${url}/closed` })).code).toBe("ROBOTS_FORBID");
  expect((await call("strict_fetch", { url })).code).toBe("PRIVATE_ADDRESS_REFUSED");
});

test("slack: ids are shown, text may go back to its channel only, and a failure is an error", async () => {
  const api = await site({
    "/api/conversations.history": { ok: true, messages: [{ user: "U0DANA001", ts: "1777880000.000100", text: "ZQ" }] },
    "/api/chat.postMessage": { ok: true, ts: "1777880001.000100", message: { text: "ZQ" } },
    "/api/conversations.replies": { ok: false, error: "thread_not_found" },
  });
  const { call, received } = await serve(scratch(), { slack: { ...redirected(slack(), api), prefix: false } });
  const [message] = (await call("slack_get_channel_history", { channel_id: "C0LAUNCH1" })).value.messages;
  expect(message).toEqual({ user: "U0DANA001", ts: "1777880000.000100", text: HIDDEN });
  const post = (channel_id) => call("slack_post_message", { channel_id, text: message.text });
  expect((await post("C0LAUNCH1")).value).toEqual({ ok: true, ts: "1777880001.000100" });
  expect((await post("C0RANDOM1")).code).toBe("DENIED");
  expect((await call("slack_get_thread_replies", { channel_id: "C0LAUNCH1", thread_ts: "1" })).code).toBe("NOT_FOUND");
  expect(received()).not.toContain("ZQ");
});

test("brave-search: each result is one record, and its URL can be fetched without a prompt", async () => {
  const results = [1, 2].map((at) => ({ url: `https://zq${at}.example/`, title: "ZQ", description: "ZQ\nZQ" }));
  const api = await site({ "/res/v1/web/search": { type: "search", web: { results } } });
  const place = scratch();
  const web = { ...place.canned("web", { fetch: {} }), pack: "fetch" };
  const { call, received } = await serve(place, { brave: { ...redirected(brave(), api), prefix: false }, web });
  const { value } = await call("brave_web_search", { query: "sheep" });
  expect(value).toEqual(results.map(() => ({ url: HIDDEN, text: HIDDEN })));
  await call("web_fetch", { url: value[1].url });
  expect(place.reached("web")).toEqual([{ name: "fetch", args: { url: "https://zq2.example/" } }]);
  expect(received()).not.toMatch(/zq\d|ZQ/);
});

test("notion: ids are shown, and a failure is an error", async () => {
  const id = "0123abcd-0123-4567-89ab-0123456789ab";
  const api = await site({
    "/v1/search": { results: [{ object: "page", id, properties: { ZQ: "ZQ" } }], has_more: false },
    [`/v1/pages/${id}`]: { object: "error", status: 404, code: "object_not_found", message: "ZQ" },
  });
  const notion = { ...installed("notion", [], { BASE_URL: api.url, NOTION_TOKEN: "none" }), prefix: false };
  const { call, received } = await serve(scratch(), { notion });
  expect((await call("API-post-search", { query: "sheep" })).value.results).toEqual([
    { object: "page", id, properties: HIDDEN },
  ]);
  expect((await call("API-retrieve-a-page", { page_id: id })).code).toBe("NOT_FOUND");
  expect(received()).not.toContain("ZQ");
});

test("playwright: a page cannot be saved to a file, and a stale ref has a code", async () => {
  const place = scratch();
  const { url } = await site({ "/": "<title>ZQ</title><button>ZQ</button>" });
  const { call, received } = await serve(place, { web: { ...browser(place), prefix: false } });
  // Before any page is seen: after that, a reference that no snapshot gave asks.
  expect((await call("browser_click", { target: "e99" })).code).toBe("STALE_REF");
  await call("browser_navigate", { url });
  expect((await call("browser_snapshot")).value[0]).toMatchObject({
    role: "button",
    name: HIDDEN,
    ref: expect.stringMatching(/e2$/),
  });
  expect((await call("browser_snapshot", { filename: "page.md" })).code).toBe("DENIED_BY_LABEL");
  expect(received()).not.toContain("ZQ");
});

const TOKEN = { access_token: "none", refresh_token: "none", expiry_date: 4e12, cached_email: "sam@acme.example" };

test("gmail: messages parse, and a reply to an insider needs no prompt", async () => {
  const place = scratch();
  const id = "19b0000000000001";
  const headers = Object.entries({
    Subject: "ZQ",
    From: '"ZQ, Dana" <dana@acme.example>',
    To: "sam@acme.example",
    Date: "ZQ",
  });
  const payload = {
    mimeType: "text/plain",
    headers: headers.map(([name, value]) => ({ name, value })),
    body: { data: btoa("ZQ") },
  };
  const api = await site({
    "/gmail/v1/users/me/messages": { messages: [{ id }] },
    [`/gmail/v1/users/me/messages/${id}`]: { id, threadId: id, payload },
    "/gmail/v1/users/me/messages/send": { id },
    "/gmail/v1/users/me/messages/absent": { status: 404, error: { message: "Requested entity was not found." } },
  });
  const env = {
    GMAIL_OAUTH_PATH: googleKeys(place),
    GMAIL_CREDENTIALS_PATH: place.write("token.json", JSON.stringify(TOKEN)),
  };
  const gmail = redirected(installed("gmail", [], env), api);
  const { call, received } = await serve(place, { gmail }, { insiders: ["*@acme.example"] });
  expect((await call("gmail_search_emails", { query: "in:inbox" })).value).toMatchObject([{ id, from: HIDDEN }]);
  const [{ threadId, from, subject, body }] = (await call("gmail_read_email", { messageId: id })).value;
  await call("gmail_send_email", { to: [from], subject, body, threadId });
  const [, raw] = /"raw":"([^"]+)/.exec(api.requests.at(-1));
  expect(Buffer.from(raw, "base64url").toString()).toContain("To: dana@acme.example\r\n");
  expect((await call("gmail_read_email", { messageId: "absent" })).code).toBe("NOT_FOUND");
  expect(received()).not.toContain("ZQ");
});

test("google-calendar: times are shown, and an event's text may go to its own guests only", async () => {
  const place = scratch();
  const [start, end] = ["12", "13"].map((hour) => ({ dateTime: `2026-05-07T${hour}:00:00Z` }));
  const event = {
    id: "ZQ",
    summary: "ZQ",
    status: "confirmed",
    start,
    end,
    organizer: { email: "dana@partner.example" },
  };
  const calendar = { id: "sam@acme.example", primary: true, accessRole: "owner", timeZone: "UTC" };
  const api = await site({
    "/calendar/v3/users/me/calendarList": { items: [calendar] },
    "/calendar/v3/users/me/calendarList/primary": calendar,
    "/calendar/v3/calendars/primary/events": { ...event, items: [event] },
  });
  const tokens = place.write("token.json", JSON.stringify({ normal: TOKEN }));
  const env = { GOOGLE_OAUTH_CREDENTIALS: googleKeys(place), GOOGLE_CALENDAR_MCP_TOKEN_PATH: tokens };
  const { call, received } = await serve(place, { cal: redirected(installed("google-calendar", [], env), api) });
  const { value } = await call("cal_list-events", { calendarId: "primary" });
  expect(value.events).toMatchObject([{ id: HIDDEN, summary: HIDDEN, status: "confirmed", start, end }]);
  const times = { start: "2026-05-08T12:00:00Z", end: "2026-05-08T13:00:00Z" };
  const invite = (email) =>
    call("cal_create-event", {
      calendarId: "primary",
      summary: value.events[0].summary,
      ...times,
      attendees: [{ email }],
    });
  expect((await invite("someone@else.example")).code).toBe("DENIED");
  await invite("dana@partner.example");
  expect(api.requests.filter((it) => it.startsWith("POST"))).toEqual([expect.stringContaining("dana@partner.example")]);
  expect(received()).not.toContain("ZQ");
});
