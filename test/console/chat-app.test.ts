// The chat's panel in a client that drops `_meta`, as Claude Desktop does.
import { expect, test } from "vitest";
import { connectWithApps, fetchAsPanel, leak, mailPlace, noteLaunches, soon } from "./rig.ts";

async function desktop() {
  const place = mailPlace();
  const launches = noteLaunches(place);
  const { client, call } = await connectWithApps(place, "claude-ai");
  const { body } = await leak(call);
  const show = async () => (await client.callTool({ name: "show", arguments: { text: body } })).content;
  return { client, launches, body, show };
}

test("the panel gets the answer from a result's content alone, and nothing that the model sees opens it", async () => {
  const { client, body, show } = await desktop();
  const content = await show();
  expect(await fetchAsPanel(client, content)).toContain("412,300");

  const seen = JSON.stringify([content, body, await client.listTools()]);
  expect(seen).not.toContain("412,300");
  const [answer] = /n_\w+/.exec(JSON.stringify(content));
  const words = [...new Set(seen.match(/[\w-]{12,}/g))];
  for (const ticket of ["", ...words].flatMap((it) => [it, `${answer}.${it}`, `${answer}~.${it}`])) {
    const result = await client.callTool({ name: "sheepfold_frame", arguments: { ticket } });
    expect(result.isError, ticket).toBe(true);
  }
  // The page's key opens answers only, and not a handle.
  const text = content.at(-1).text.replace(answer, /h_\w+/.exec(body)[0]);
  expect(await fetchAsPanel(client, [{ text }])).toContain("no longer stored");
});

test("an answer that no panel fetches opens the console, and the planner is told so until a panel works", async () => {
  const { client, launches, show } = await desktop();
  const [fetched, missed] = [await show(), await show()];
  await fetchAsPanel(client, fetched);
  expect(missed.at(-1).text).toContain("console, which then opens by itself");
  await soon(() => expect(launches()).toEqual([expect.stringContaining(/n_\w+/.exec(missed.at(-1).text)[0])]));

  const next = await show();
  expect([next[0].text, next.at(-1).text]).toEqual(['{"shown":false}', expect.stringContaining("which is open")]);
  await fetchAsPanel(client, next);
  expect((await show())[0].text).toBe('{"shown":true}');
});
