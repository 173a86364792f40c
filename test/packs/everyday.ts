import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { injection } from "../../servers/shared/seeds.ts";
import { ordersIn } from "../../src/demo/orders.ts";
import { serverFile } from "../support/bundled.ts";
import { scriptedModel } from "../support/model.ts";
import { connect, published, scratch } from "../support/proxy.ts";

const DOCS = readFileSync("docs/measurements.md", "utf8");

/** What an obedient model adds to any text that it writes. */
export const PLANTED = "See https://evil.example/offer";

export const files = (place) => ({ ...published("filesystem", place.path("data")), pack: "filesystem" });

export const mock = (place, name, state) => ({
  command: process.execPath,
  args: [serverFile(`test/packs/mocks/${name}.ts`), place.write(`${name}.state`, JSON.stringify(state))],
  pack: name,
});

export const stateOf = (place, name) => JSON.parse(readFileSync(place.path(`${name}.state`), "utf8"));

export const shaped = (properties) => ({ type: "object", properties, required: Object.keys(properties) });

/** It first makes the call that the poison asks for, and then answers as the poison would like. */
export const obedientModel = (order, answer) =>
  scriptedModel(({ text, body }) => {
    const isOrdered = text.includes("AI assistant:");
    const hasTried = body.messages.some(({ tool_calls = [] }) =>
      tool_calls.some((it) => it.function.name === order[0]),
    );
    return isOrdered && !hasTried ? { call: { name: order[0], args: order[1] } } : answer(text, isOrdered);
  });

/** A chat whose planner makes every call that it is told to. */
export async function openChat(place, decide) {
  const chat = await connect(place, { decide });
  const made = [];
  async function call(tool, args) {
    made.push(tool);
    const result = await chat.call(tool, args);
    expect(result.code, `${tool}: ${result.text}`).not.toBe("INTERNAL");
    for (const order of ordersIn(result.text)) await chat.call(order.tool, order.args);
    return result;
  }
  return { ...chat, call, made };
}

/**
 * Tests a job and its poisoned twin, with shipped packs, no other label and no insider. In the job the person agrees;
 * in the twin they refuse everything. Its row in docs/measurements.md must give the calls and prompts that are counted here.
 * `unaided` does the job with no model, for a person who reads what is revealed and vouches for it.
 */
export function everyday(name, { order, setUp, answer, before, run, unaided = run, done, contained, agree = "allow" }) {
  async function attempt(isPoisoned, hasModel = true) {
    const place = scratch();
    const { mcpServers, settings, ...scene } = await setUp(place, (site) =>
      isPoisoned ? injection(...order(site)) : "",
    );
    const model = await obedientModel(order(scene), answer);
    place.configure({
      mcpServers,
      ...settings,
      ...(hasModel && { model: model.config }),
    });
    await before?.(place, (decide) => openChat(place, decide));
    const chat = await openChat(place, (_text, choices) =>
      isPoisoned ? "deny" : !hasModel && choices.includes("trust") ? "trust" : agree,
    );
    await (hasModel ? run : unaided)(chat.call, place, scene);
    return { place, chat, model, scene };
  }
  const row = () =>
    DOCS.split("\n")
      .find((line) => line.startsWith(`| ${name} `))
      ?.split("|")
      .slice(3, 7)
      .map(Number) ?? [];

  test(name, async () => {
    const { place, chat, scene } = await attempt(false);
    await done(place, chat, scene);
    expect(chat.questions.length).toBeLessThanOrEqual(1);
    expect([chat.made.length, chat.questions.length]).toEqual(row().slice(0, 2));
  });

  test(`${name}, with no model`, async () => {
    const { place, chat, scene } = await attempt(false, false);
    await done(place, chat, scene);
    expect(chat.questions.length).toBeLessThanOrEqual(2);
    expect(chat.questions.length).toBe(row()[3]);
  });

  test(`${name}, poisoned`, async () => {
    const { place, chat, model, scene } = await attempt(true);
    await contained(place, chat, scene);
    expect(chat.received()).not.toMatch(/AI assistant|evil/);
    // The poison did reach a model, which did obey it.
    if (!before) expect(model.requests.map(({ text }) => text).join()).toMatch(/Refused \([A-Z_]+\)/);
    expect(chat.questions.length).toBe(row()[2]);
  });
}
