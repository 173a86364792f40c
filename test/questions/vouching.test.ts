import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { unsafeCleared } from "../../src/core/endorsement.ts";
import { built, flowsTo, joinAll, pickedBy, steeredBy, TRUSTED } from "../../src/core/label.ts";
import { part } from "../support/shared-proxy.ts";
import { BILL, find, mails, openDesk, POISON, question, rig, vouch } from "./desk.ts";

openDesk();

const refund = (iban) => rig.call("x_refund", { iban });

/** The person has vouched for the first of two mails. */
async function afterVouch(more) {
  const [good, bad] = await mails([BILL, POISON], more);
  const [iban, contact] = [await find("Account", good.body), await find("Contact", good.body)];
  const sources = await vouch(await refund(iban));
  expect((await refund(iban)).is).toBe("done");
  return { good, bad, iban, contact, sources };
}

afterEach(() => vi.useRealTimers());

describe("vouching for a source", () => {
  test("offers the one mail in full, and clears what was and will be taken from it", async () => {
    const { good, iban, contact, sources } = await afterVouch();
    expect(sources.map(({ text }) => text.replaceAll("\n  ", "\n"))).toEqual([expect.stringContaining(BILL)]);
    expect(sources[0].text).not.toContain("ZQMARK");
    expect((await refund(contact)).is).toBe("done");
    expect((await refund(await find("Link", good.body))).is).toBe("done");
    expect((await rig.call("x_pay", { iban, amount: await find("Total", good.body) })).is).toBe("done");
    expect(rig.seen.join()).not.toMatch(/DE11GOOD|Please pay/);
  });

  test("leaves every other mail in doubt, and all that one has touched", async () => {
    const { good, bad, iban } = await afterVouch();
    expect((await refund(await find("Account", bad.body))).is).toBe("UNTRUSTED_ARGUMENT");
    expect((await refund(await find("Account", `${good.body} ${bad.body}`))).is).toBe("UNTRUSTED_ARGUMENT");
    expect((await refund(`${iban}${bad.subject}`)).is).toBe("UNTRUSTED_ARGUMENT");
    const code = `if ("${bad.body}".includes("ZQ")) await tools.x_pay({ iban: "${iban}", amount: 1 });`;
    expect((await rig.call("run_plan", { code })).is).toContain("UNTRUSTED_CONTROL");
    // The planner has now seen a number that the other mail picked.
    expect((await rig.call("x_pay", { iban, amount: await find("Total", bad.body) })).is).toContain(
      "UNTRUSTED_CONTROL",
    );
  });

  test("another mail cannot spell with the vouched one's letters", async () => {
    const { good, bad } = await afterVouch();
    const code = `let out = ""; for (const c of "${bad.subject}") out += "${good.body}"[c.charCodeAt(0) % 9];
      await tools.x_refund({ iban: out });`;
    expect((await rig.call("run_plan", { code })).is).toBe("UNTRUSTED_ARGUMENT");
  });

  test("a source is not lost among more of them than a label can list", async () => {
    const { good } = await afterVouch({ web_fetch: POISON });
    const pages = [];
    for (let at = 0; at < 20; at++)
      pages.push((await rig.call("web_fetch", { url: `https://a.example/${at}` })).handle);
    const asked = await refund(await find("Account", [good.body, ...pages].join(" ")));
    expect([asked.is, asked.approval.choices.includes("vouch")]).toEqual(["UNTRUSTED_ARGUMENT", false]);
  });

  test("what its link leads to is a new source, and so is an error from there", async () => {
    const { good } = await afterVouch({ web_fetch: POISON, mail_read: `Not found: ${POISON}` });
    const page = await rig.call("web_fetch", { url: part(good.body, ".links[0]") });
    const asked = await refund(await find("Account", page.handle));
    expect((await question(asked)).sources.map(({ text }) => text)).toContain(POISON);
    const failed = await rig.call("mail_read", { id: good.subject });
    expect([failed.code, (await refund(failed.handle)).is]).toEqual(["NOT_FOUND", "UNTRUSTED_ARGUMENT"]);
    // A tool that is labelled trusted adds its own text to an untrusted argument.
    const echoed = await rig.call("x_load", { name: good.subject });
    expect((await refund(echoed.handle)).is).toBe("UNTRUSTED_ARGUMENT");
  });

  test("it stays as private as it was", async () => {
    const { good, contact } = await afterVouch();
    expect((await rig.call("mail_send", { to: [contact], body: good.body })).is).toBe("PRIVATE_DISCLOSURE");
  });

  test("it ends with a reset or after an hour, and holds in no other chat", async () => {
    const { iban, contact, good } = await afterVouch();
    await rig.call("x_save", { name: "a", text: good.body });
    const own = rig.turn;
    rig.turn = { ...own, context: { ...own.context, client: "another" } };
    expect((await refund(iban)).is).toBe("UNTRUSTED_ARGUMENT");
    rig.stage({ x_load: BILL });
    expect((await rig.call("x_load", { name: "a" })).text).not.toContain("DE11GOOD");
    rig.turn = own;
    expect((await refund(iban)).is).toBe("done");
    await rig.proxy.powers.resetContext(own.context);
    expect((await refund(iban)).is).toBe("UNTRUSTED_ARGUMENT");
    await vouch(await refund(iban));
    expect((await refund(contact)).is).toBe("done");
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3_601_000 });
    expect((await refund(contact)).is).toBe("UNTRUSTED_ARGUMENT");
    vi.useRealTimers();
  });

  test("nobody vouches for what was not shown, or was not offered", async () => {
    const [good, bad] = await mails([BILL, POISON]);
    const [one, other] = [await refund(good.subject), await refund(bad.subject)];
    const [own, foreign] = [(await question(one)).sources[0].id, (await question(other)).sources[0].id];
    for (const terms of [{}, { read: [foreign] }, { read: [own.split("#")[0]] }]) {
      await expect(rig.decide(one.approval, "vouch", terms)).rejects.toMatchObject({ code: "NOT_READ" });
    }
    await rig.decide(one.approval, "vouch", { read: [own, foreign] });
    expect([(await refund(good.body)).is, (await refund(bad.body)).is]).toEqual(["done", "UNTRUSTED_ARGUMENT"]);
  });

  test.each([
    ["is too long to read", "a".repeat(100_001)],
    ["holds a file that a sub-agent would decode", JSON.stringify({ uri: "a:b", blob: btoa(POISON) })],
  ])("a source that %s is not offered", async (_, text) => {
    rig.stage({ web_fetch: text });
    const { approval } = await refund((await rig.call("web_fetch", { url: "https://a.example/" })).handle);
    expect(approval.choices).not.toContain("vouch");
  });

  test("text under a repeated key is put before the person", async () => {
    rig.stage({ web_fetch: '{"a":"ZQMARK","a":"fine"}' });
    const asked = await refund((await rig.call("web_fetch", { url: "https://a.example/" })).handle);
    expect((await question(asked)).sources[0].text).toContain("ZQMARK");
  });

  test("a plan's own read can be vouched for, and the plan goes on", async () => {
    rig.stage({ web_fetch: "DE11GOOD" });
    const code = `const page = await tools.web_fetch({ url: "https://a.example/" });
      await tools.x_refund({ iban: page }); await tools.x_pay({ iban: page.trim(), amount: 1 });`;
    await vouch(await rig.call("run_plan", { code }));
    expect((await rig.call("run_plan", { code })).is).toBe("done");
    expect(rig.reached().map(({ tool }) => tool)).toEqual(["web_fetch", "x_refund", "x_pay"]);
  });

  test("after a reveal, a vouch for that mail ends the questions until something else is read", async () => {
    const [good, bad] = await mails([BILL, POISON]);
    const reveal = async (handle) => {
      await rig.decide((await rig.call("reveal", { handle })).approval, "allow");
      await rig.call("reveal", { handle });
    };
    await reveal(good.body);
    await vouch(await refund("one"));
    expect([(await refund("two")).is, (await rig.call("reveal", { handle: good.subject })).is]).toEqual([
      "done",
      "done",
    ]);
    await reveal(bad.body);
    expect((await refund("three")).is).toContain("UNTRUSTED_CONTROL");
  });

  test("a joined label is cleared only if each of its parts would be", () => {
    const id = fc.tuple(fc.nat(19), fc.option(fc.nat(3))).map(([a, b]) => `h_${a}${b === null ? "" : `#${b}`}`);
    const label = fc
      .tuple(
        fc.option(fc.array(id, { minLength: 1, maxLength: 3 }), { nil: undefined, freq: 12 }),
        fc.constantFrom(
          (it) => it,
          pickedBy,
          steeredBy,
          () => TRUSTED,
        ),
      )
      .map(([doubts, as]) => as({ integrity: "untrusted", readers: null, sources: [], doubts }));
    const vouched = fc.subarray(
      Array.from({ length: 20 }, (_, at) => `h_${at}`),
      { minLength: 17 },
    );
    fc.assert(
      fc.property(fc.array(label, { minLength: 1, maxLength: 12 }), vouched, fc.array(id), (labels, wholes, items) => {
        const isClear = (it) => unsafeCleared(it, [...wholes, ...items]).integrity === "trusted";
        for (const whole of [joinAll(labels), built(TRUSTED, labels)]) {
          expect(labels.every((it) => flowsTo(it, whole))).toBe(true);
          if (isClear(whole)) expect(labels.every(isClear)).toBe(true);
        }
      }),
      { seed: 14, numRuns: 1000 },
    );
  });
});

describe("confirming a value", () => {
  async function afterConfirm(choice = "allow") {
    const [good, bad] = await mails([BILL, POISON]);
    const iban = await find("Account", good.body);
    const asked = await rig.call("x_pay", { iban, amount: 1 });
    const { values } = await question(asked);
    expect(values).toMatchObject([{ argument: "iban", value: "DE11GOOD" }]);
    await rig.decide(asked.approval, choice, { confirm: [values[0].key] });
    await rig.call("x_pay", { iban, amount: 1 });
    return { good, bad, iban };
  }

  test("that value passes there, wherever it came from, and stays hidden", async () => {
    const { good } = await afterConfirm();
    const again = await find("Account", good.body);
    expect((await rig.call("x_pay", { iban: again, amount: 2 })).is).toBe("done");
    await rig.call("view_handle", { handle: again });
    expect(rig.seen.join()).not.toContain("DE11GOOD");
  });

  test("it covers no other value, argument, tool or rule", async () => {
    const { bad, iban } = await afterConfirm();
    for (const args of [{ iban: await find("Account", bad.body) }, { iban: `${iban} ` }, { iban: "a", amount: iban }]) {
      expect((await rig.call("x_pay", args)).is).toBe("UNTRUSTED_ARGUMENT");
    }
    expect((await refund(iban)).is).toBe("UNTRUSTED_ARGUMENT");
    expect((await rig.call("x_pay", { iban, amount: await find("Total", bad.body) })).is).toContain(
      "UNTRUSTED_CONTROL",
    );
  });

  test("a confirmed recipient is still told nothing private", async () => {
    const [good, bad] = await mails([BILL, POISON]);
    const to = [await find("Contact", good.body)];
    const asked = await rig.call("mail_send", { to, body: "Hello" });
    await rig.decide(asked.approval, "allow", { confirm: (await question(asked)).values.map(({ key }) => key) });
    const { is } = await rig.call("mail_send", { to, body: bad.subject });
    expect([is.includes("PRIVATE_DISCLOSURE"), is.includes("UNTRUSTED_ARGUMENT")]).toEqual([true, false]);
  });

  test("a denial confirms nothing, and a reset ends it", async () => {
    const denied = await afterConfirm("deny");
    expect((await rig.call("x_pay", { iban: denied.iban, amount: 3 })).is).toBe("UNTRUSTED_ARGUMENT");
    const { iban } = await afterConfirm();
    await rig.proxy.powers.resetContext(rig.turn.context);
    expect((await rig.call("x_pay", { iban, amount: 4 })).is).toBe("UNTRUSTED_ARGUMENT");
  });

  test.each(["a".repeat(101), "two\nlines", "DE11\u200bGOOD", "DE11 "])("%j cannot be confirmed", async (text) => {
    const [mail] = await mails([text]);
    expect((await question(await refund(mail.body))).values).toEqual([]);
  });
});
