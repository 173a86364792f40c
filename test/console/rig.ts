import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { expect, onTestFinished, vi } from "vitest";
import { connect, sample, scratch } from "../support/proxy.ts";
import { AS_TERMINAL, PROGRAM } from "../support/terminal.ts";

/** Markup of every kind that would run or load something, if it were parsed. `site` is a server of the test's own. */
export const hostileText = (site) =>
  [
    `<script>window.ran = true</script><img src="${site}/img" onerror="window.ran = true">`,
    `<svg onload="window.ran = true"><image href="${site}/svg"/></svg><iframe src="${site}/frame"></iframe>`,
    `<link rel="stylesheet" href="${site}/css"><a href="${site}/a">click</a>`,
    `![pixel](${site}/md) [link](${site}/link) ${site}/bare`,
  ].join("\n");

/** Another origin on this machine, which notes what it is asked for. */
export async function otherSite() {
  const hits = [];
  const server = createServer((request, response) => {
    hits.push(request.url);
    response.setHeader("content-type", "text/html").end("<!doctype html><link rel=icon href=data:,><body>");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { origin: `http://127.0.0.1:${server.address().port}`, hits };
}

export const mailFrom = (from, body) => ({
  id: "m1",
  from,
  to: ["sam@acme.example"],
  sent: "2026-05-04T09:00:00Z",
  subject: "Hello",
  body,
});

export const soon = (check) => vi.waitFor(check, { timeout: 20_000, interval: 50 });

/** A place with the sample mail server. `sent()` is what has really been sent. */
export function mailPlace(config = {}, state = {}) {
  const place = scratch();
  const file = place.write("mail.json", JSON.stringify(state));
  place.configure({ mcpServers: { mail: sample("mail", file) }, insiders: ["*@acme.example"], ...config });
  return { ...place, sent: () => JSON.parse(readFileSync(file, "utf8")).sent };
}

/** The arguments of a call that asks: it passes the private payroll mail to an outsider. */
export async function leak(call) {
  const { value } = await call("mail_list");
  return { to: ["dana@partner.example"], subject: "Figures", body: value.messages[0].body };
}

/** Runs `sheepfold console` as a person would. `api` speaks to it as its page does. */
export async function startConsole({ env }) {
  const child = spawn(process.execPath, [...AS_TERMINAL, PROGRAM, "console"], {
    env,
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const stop = () => (child.kill(), exited);
  onTestFinished(stop);
  const [line] = await once(createInterface(child.stdout), "line");
  const link = /http\S+/.exec(line)[0];
  const [origin, key] = link.split("/#key=");
  async function api(path, body?) {
    const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
    const response = await fetch(`${origin}/api/${path}`, {
      headers,
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
    return { ...(await response.json()), status: response.status };
  }
  return { link, origin, key, api, stop };
}

/** One question about `count` mails to outsiders, whose calls wait for its answer and can each be cancelled. */
export async function waitingBatch(count) {
  const place = mailPlace({ limits: { waitSeconds: 100 } });
  const [running, { call, client }] = await Promise.all([startConsole(place), connect(place)]);
  const args = await leak(call);
  const send = (name) => {
    const abort = new AbortController();
    const request = { name: "mail_send", arguments: { ...args, to: [`${name}@partner.example`] } };
    const result = client.callTool(request, undefined, { signal: abort.signal }).then(JSON.stringify, String);
    return [name, { result, cancel: () => abort.abort() }];
  };
  const calls = Object.fromEntries(["dana", "erik", "fern", "gail", "hugo"].slice(0, count).map(send));
  const sizes = async () => (await running.api("inbox")).approvals.map((it) => it.calls?.length ?? 1);
  await soon(async () => expect(await sizes()).toEqual([count]));
  const sentTo = () =>
    place
      .sent()
      .map(({ to }) => to[0].split("@")[0])
      .toSorted();
  return { ...running, calls, sentTo };
}

/** Makes `BROWSER` a script that only notes its links, and returns what reads them. */
export function noteLaunches(place) {
  const file = place.path("launches");
  place.env.BROWSER = place.write("browser", `#!/bin/sh\necho "$1" >> '${file}'\n`);
  chmodSync(place.env.BROWSER, 0o700);
  return () => (existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : []);
}

/** A client that declares MCP Apps. */
export async function connectWithApps(place, name = "Visual Studio Code") {
  const extensions = { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } };
  return connect(place, { name, capabilities: { extensions } });
}

/** Does what the chat's panel does when it gets only a result's content. Gives the reply, as text. */
export async function fetchAsPanel(client, content) {
  const { contents } = await client.readResource({ uri: "ui://sheepfold/show.html" });
  const [, key] = /data-key="([\w-]+)"/.exec(contents[0].text);
  const [, answer] = /loads answer (\w+)/.exec(JSON.stringify(content));
  return JSON.stringify(await client.callTool({ name: "sheepfold_frame", arguments: { ticket: `${answer}.${key}` } }));
}
