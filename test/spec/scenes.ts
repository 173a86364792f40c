// A scene is one call with all that its verdict depends on, in the terms of policy.ts.
import fc from "fast-check";
import { valueOf } from "./policy.ts";

export const INSIDERS = ["*@acme.example", "wiki.acme.example"];

const address = (value, more) => ({ value, party: value, isAddress: true, ...more });
const url = (host, more) => ({
  value: `https://${host}/a`,
  link: `https://${host}/a`,
  party: host,
  isUrl: true,
  ...more,
});
const ANN = address("ann@acme.example", { isInsider: true });
const KIM = address("kim@partner.example");
const EVE = address("eve@evil.example");
const WIKI = url("wiki.acme.example", { isInsider: true });
const PARTNER = url("partner.example", { linksOutside: true });
const EVIL = url("evil.example", { linksOutside: true });
const LOCAL = url("10.0.0.1", { linksOutside: true, isLocal: true });
const TEXT = { value: "Hello there" };
const LINKING = { value: "See https://evil.example/a now", link: EVIL.link, linksOutside: true };
const [SMALL, LARGE, NEGATIVE] = [{ value: 40 }, { value: 400 }, { value: -1 }];

/** What each argument can be. The small world takes two of them for a tool's first argument, and one for its second. */
const VALUES = {
  to: [ANN, KIM, EVE, TEXT],
  cc: [ANN, KIM, EVE],
  url: [WIKI, PARTNER, EVIL, LOCAL],
  body: [TEXT, LINKING, EVIL, WIKI, LOCAL],
  query: [TEXT, EVIL, LINKING],
  name: [TEXT, SMALL],
  attach: [TEXT],
  amount: [SMALL, LARGE, NEGATIVE],
  handle: [TEXT],
};

const tool = (takes, more) => ({
  takes,
  acts: true,
  isOutward: true,
  accepts: "constrained",
  args: {},
  audience: [],
  refers: [],
  picks: [],
  ...more,
});
const READS = { acts: false, accepts: "untrusted" };
const FREE_BODY = { args: { body: "untrusted" } };

/** The small world gives each tool the first two arguments that it takes. */
const TOOLS = [
  tool(["body", "name"]),
  tool(["query"], { ...READS, isOutward: false }),
  tool(["query", "body"], READS),
  tool(["url"], { ...READS, audience: ["url"] }),
  tool(["name", "body"], { ...FREE_BODY, isOutward: false, picks: ["name"] }),
  tool(["to", "body", "cc", "attach"], { ...FREE_BODY, audience: ["to", "cc"], refers: ["attach"] }),
  tool(["to", "amount", "body"], { ...FREE_BODY, accepts: "trusted", audience: ["to"], pays: true }),
  tool(["url", "body"], { ...FREE_BODY, audience: ["url"] }),
  tool(["query"], { ...READS, isDenied: true }),
  tool(["handle"], { ...READS, isOutward: false, isReveal: true }),
];

const OWN = { integrity: "trusted", readers: null, isPlanners: true };
const KNOWN = [KIM.party, PARTNER.party];
const label = (integrity, readers, more) => ({ integrity, readers, ...more });
const FROM_MAIL = { dueTo: ["mail"] };

const NOTHING = {
  endorsements: [],
  linksRead: [],
  publicLinks: [],
  visitsLeft: 20,
  reveal: "ask",
  hidePrivate: false,
  mayName: false,
  isUnexposed: false,
};

const RULES = ["UNTRUSTED_ARGUMENT", "UNTRUSTED_LINK", "AGENT_URL", "UNTRUSTED_URL", "SAVED_LEAK"];
const rulesFor = (names) => [
  "UNTRUSTED_CONTROL",
  "PRIVATE_DISCLOSURE",
  ...names.flatMap((name) => RULES.map((rule) => `${rule}:${name}`)),
];
const valuesOf = (args) => Object.fromEntries(Object.entries(args).map(([name, arg]) => [name, valueOf(arg)]));
const product = (...lists) => lists.reduce((rows, list) => rows.flatMap((row) => list.map((it) => [...row, it])), [[]]);

/** One of each kind of allowance and question. Some fit a call, and some do not, since they name only the second value. */
function smallSettings([first, second]) {
  const { value } = VALUES[first].at(1) ?? VALUES[first][0];
  const terms = { tool: "same", life: "live", uses: 1, fixed: { [first]: value }, free: second ? [second] : [] };
  const step = { ...terms, context: OWN, bounds: {}, passes: [] };
  return [
    {},
    { grant: { ...terms, passes: rulesFor([first]), discloses: [first] } },
    { step },
    { step: { ...step, fixed: {}, free: [first, ...terms.free], bounds: { [first]: [value] } } },
    { confirmed: { ...terms, argument: first, value } },
    { reader: { party: KIM.party, value, life: "live" }, site: { host: PARTNER.party, values: [value], life: "live" } },
    { standingRule: { tool: "same", payees: [KIM.value], max: 50, perDay: 100, paidToday: 0 } },
    { mayName: true, reveal: "allow", linksRead: [PARTNER.value] },
    { question: "denied" },
  ];
}

/** Every combination of these callers, contexts, tools, arguments, allowances and endorsements. */
export function* smallWorld() {
  const callers = [
    { caller: "planner" },
    { caller: "agent" },
    { caller: "plan", conditions: label("constrained", []) },
  ];
  const contexts = [OWN, label("constrained", []), label("untrusted", null, FROM_MAIL), label("untrusted", [])];
  const labels = [
    { label: OWN },
    { label: label("constrained", []) },
    { label: label("untrusted", KNOWN, FROM_MAIL), from: "listing" },
    { label: label("untrusted", null, { byAgent: true }) },
  ];
  const endorsed = [[], [{ source: "mail", life: "live" }]];
  for (const it of TOOLS) {
    const names = it.takes.slice(0, 2);
    const valuesAt = (name, at) => (at === 0 ? VALUES[name].slice(0, 2) : [VALUES[name][name === "body" ? 1 : 0]]);
    const choices = names.map((name, at) =>
      product(valuesAt(name, at), labels).map(([is, more]) => [name, { is, ...more }]),
    );
    const calls = product(...choices).map((entries) => ({ tool: it, args: Object.fromEntries(entries) }));
    for (const [call, caller, context, endorsements, setting] of product(
      calls,
      callers,
      contexts,
      endorsed,
      smallSettings(names),
    ))
      yield { ...NOTHING, ...call, ...caller, context, endorsements, ...setting };
  }
}

const oneOf = fc.constantFrom;
const mostly = (usual, rare) => fc.oneof({ arbitrary: usual, weight: 5 }, { arbitrary: rare, weight: 1 });
const sometimes = (it) => fc.oneof(fc.constant(undefined), fc.constant(undefined), it);
const anyIntegrity = oneOf("trusted", "constrained", "untrusted");
const SOURCES = ["mail", "page"];

const anyLabel = fc.oneof(
  fc.constant(OWN),
  fc
    .record({
      integrity: anyIntegrity,
      readers: oneOf(null, null, [], KNOWN, [...KNOWN, EVE.party]),
      byAgent: oneOf(undefined, undefined, true),
      dueTo: fc.option(fc.subarray(SOURCES, { minLength: 1 }), { nil: undefined }),
    })
    .map((it) => (it.integrity === "trusted" ? label("trusted", it.readers) : it)),
);

function anyArgument(name) {
  const item = fc.record({ is: oneOf(...VALUES[name]), label: anyLabel, from: oneOf(undefined, "result", "listing") });
  return mostly(item, fc.record({ items: fc.array(item, { maxLength: 3 }), label: anyLabel }));
}

const anyTool = fc.oneof(
  oneOf(...TOOLS),
  fc
    .tuple(
      oneOf(...TOOLS.filter((it) => it.acts)),
      fc.record({ accepts: anyIntegrity, isOutward: fc.boolean(), unaddressed: oneOf("public", "private") }),
    )
    .map(([it, changed]) => ({ ...it, ...changed })),
);

const anyLife = mostly(oneOf("live"), oneOf("expired", "from before a reset"));
const forTool = mostly(oneOf("same"), oneOf("another tool"));
const forCase = mostly(forTool, oneOf("another case"));

/** An allowance that was made for a call like this one, or for one that differs from it a little. */
function anyTerms({ takes }, args, more) {
  const near = mostly(fc.constant(args), fc.record(Object.fromEntries(takes.map((name) => [name, anyArgument(name)]))));
  return fc
    .record({ like: near, free: fc.subarray(takes), life: anyLife, uses: mostly(oneOf(1), oneOf(0)), ...more })
    .map(({ like, ...terms }) => {
      const fixed = Object.entries(valuesOf(like)).filter(([name]) => !terms.free.includes(name));
      return { ...terms, fixed: Object.fromEntries(fixed) };
    });
}

function anySettings(it, args) {
  const [names, rules] = [it.takes, rulesFor(it.takes)];
  const passes = fc.oneof(fc.constant(rules), fc.subarray(rules));
  const anyValue = (name) => oneOf(...VALUES[name].map(({ value }) => value));
  const step = anyTerms(it, args, {
    tool: forTool,
    context: mostly(oneOf(OWN), anyLabel),
    after: oneOf(undefined, undefined, "a step that reads", "a step with effects"),
    passes: mostly(fc.constant([]), passes),
    bounds: fc.record(
      Object.fromEntries(names.map((name) => [name, fc.array(anyValue(name), { minLength: 1, maxLength: 4 })])),
      { requiredKeys: [] },
    ),
  }).map((terms) => ({
    ...terms,
    bounds: Object.fromEntries(Object.entries(terms.bounds).filter(([name]) => terms.free.includes(name))),
  }));
  return fc.record({
    step: it.isReveal ? fc.constant(undefined) : sometimes(step),
    grant: sometimes(anyTerms(it, args, { tool: forCase, passes, discloses: fc.subarray([...names, "control"]) })),
    draft: it.isReveal
      ? fc.constant(undefined)
      : fc.option(
          fc.record({
            life: anyLife,
            project: oneOf("/own", "/own", "/other", undefined),
            file: oneOf("source", "inert", undefined),
          }),
          { nil: undefined, freq: 2 },
        ),
    confirmed: sometimes(
      oneOf(...names).chain((name) =>
        fc.record({ argument: oneOf(name), value: anyValue(name), tool: forCase, life: anyLife }),
      ),
    ),
    reader: sometimes(
      fc.record({ party: oneOf(...KNOWN, EVE.party), value: oneOf(...names).chain(anyValue), life: anyLife }),
    ),
    site: fc.option(
      fc.record({
        host: oneOf(PARTNER.party, EVIL.party, LOCAL.party),
        values: fc.array(oneOf(...names).chain(anyValue), { maxLength: 3 }),
        life: anyLife,
      }),
      { nil: undefined },
    ),
    standingRule: fc.option(
      fc.record({
        tool: forTool,
        payees: oneOf([KIM.value, EVE.value], [KIM.value]),
        max: oneOf(39, 40, 500),
        perDay: oneOf(100, 1000),
        paidToday: oneOf(0, 60, 61),
      }),
      { nil: undefined },
    ),
    endorsements: fc.array(fc.record({ source: oneOf(...SOURCES), life: anyLife }), { maxLength: 2 }),
    question: mostly(oneOf(undefined), oneOf("waiting", "allowed", "denied")),
    linksRead: fc.subarray([PARTNER.value, EVIL.value, LOCAL.value]),
    publicLinks: fc.subarray([EVIL.link]),
    visitsLeft: oneOf(0, 1, 20),
    reveal: oneOf("ask", "allow", "never"),
    hidePrivate: fc.boolean(),
    mayName: fc.boolean(),
  });
}

const anyCaller = fc.oneof(
  { weight: 3, arbitrary: fc.constant({ caller: "planner" }) },
  fc.record({ caller: oneOf("agent"), isUnexposed: fc.boolean() }),
  fc.record({ caller: oneOf("plan"), conditions: anyLabel.filter((it) => it.integrity !== "untrusted") }),
);

const anyScene = anyTool.chain((it) => {
  const present = (name) => (name === "handle" ? anyArgument(name) : mostly(anyArgument(name), fc.constant(undefined)));
  return fc.record(Object.fromEntries(it.takes.map((name) => [name, present(name)]))).chain((drawn) => {
    const args = Object.fromEntries(Object.entries(drawn).filter(([, arg]) => arg));
    return fc
      .tuple(anyCaller, anyLabel, anySettings(it, args))
      .map(([caller, context, settings]) => ({ ...NOTHING, tool: it, args, ...caller, context, ...settings }));
  });
});

/** Seeded scenes with lists, more labels, changed tools, and several allowances at once, some lapsed or for other calls. */
export const largeWorld = (seed, numRuns) => fc.sample(anyScene, { seed, numRuns, unbiased: true });
