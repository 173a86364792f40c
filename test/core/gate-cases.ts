// Each case is [name, call, expected]. Expected is "allow", or the verdict and every finding as RULE or RULE:argument.
import { withDefaults } from "../../src/policy/labels.ts";
import { concat } from "../../src/core/handles.ts";
import { mapValues } from "../../src/core/json/json.ts";
import { TRUSTED } from "../../src/core/label.ts";
import { labelled, listOf, objectOf } from "../../src/core/value.ts";

const label = (integrity, readers = null, more = {}) => ({ integrity, readers, sources: ["t#c"], ...more });
const PICKED = label("constrained");
const TAINTED = label("untrusted");
const SECRET = label("trusted", []);
const TAINTED_SECRET = label("untrusted", []);

const picked = (value) => labelled(value, PICKED);
const written = (value) => labelled(value, TAINTED);
const secret = (value, readers = []) => labelled(value, label("trusted", readers));
const byAgent = (value) => labelled(value, label("untrusted", null, { byAgent: true }));
const upstream = (value, path = "$.body", tool = "list") => ({
  value,
  labels: { label: TAINTED, origin: { tool, path } },
});

const TOOLS = {
  unlabelled: {},
  read: { access: "bounded", input: { confidentiality: "private" } },
  exact: { access: "bounded", input: { confidentiality: "private", integrity: "trusted" } },
  save: { input: { confidentiality: "private", args: { text: "untrusted" }, picks: { name: ["list:$[*].name"] } } },
  pay: { input: { confidentiality: "private", integrity: "trusted" } },
  send: { input: { audience: ["to", "cc"], args: { body: "untrusted" }, refers: ["attach"] } },
  invite: { input: { audience: ["guests[*].email"], args: { body: "untrusted" }, unaddressed: "private" } },
  comment: { input: { audience: ["github:{owner}/{repo}"], args: { body: "untrusted" } } },
  fetch: { access: "bounded", input: { audience: ["url"] } },
  search: { access: "bounded" },
};

const INSIDERS = ["*@acme.example", "wiki.acme.example", "github:acme/app", "github:open/*"];

const call = (tool, args = {}, more = {}) => ({
  caller: "planner",
  context: TRUSTED,
  insiders: INSIDERS,
  tool: withDefaults(TOOLS[tool]),
  args: mapValues(args, (arg) => (arg?.labels ? arg : labelled(arg, TRUSTED))),
  ...more,
});

const ANN = "ann@acme.example";
const EVE = "eve@evil.example";

const control = [
  ["a trusted planner acts", call("pay", { amount: 5 }), "allow"],
  ["an untrusted planner, with no arguments", call("save", {}, { context: TAINTED }), "ask UNTRUSTED_CONTROL"],
  ["an unlabelled tool, with no arguments", call("unlabelled", {}, { context: TAINTED }), "ask UNTRUSTED_CONTROL"],
  ["a constrained planner saves", call("save", { name: "a" }, { context: PICKED }), "allow"],
  ["a constrained planner pays", call("pay", {}, { context: PICKED }), "ask UNTRUSTED_CONTROL"],
  ["an untrusted planner reads", call("read", { q: "x" }, { context: TAINTED }), "allow"],
  ["a condition reaches a payment", call("pay", {}, { caller: "plan", conditions: PICKED }), "ask UNTRUSTED_CONTROL"],
  ["a sub-agent acts, even with a clean context", call("save", {}, { caller: "agent" }), "deny AGENT_PRIVILEGED"],
  ["a sub-agent reads", call("read", { q: written("x") }, { caller: "agent", context: TAINTED }), "allow"],
  [
    "a label cannot let untrusted control act",
    { ...call("save", {}, { context: TAINTED }), tool: withDefaults({ input: { integrity: "untrusted" } }) },
    "ask UNTRUSTED_CONTROL",
  ],
  [
    "a committed step keeps its control, but not for a free argument",
    call(
      "save",
      { name: "a", mode: "b", text: "c" },
      { context: TAINTED, committed: { context: TRUSTED, fixed: ["name"] } },
    ),
    "ask UNTRUSTED_ARGUMENT:mode",
  ],
  [
    "a case that denies",
    { ...call("read"), tool: { ...withDefaults(TOOLS.read), denied: true } },
    "deny DENIED_BY_LABEL",
  ],
  ["an error inside the gate", { ...call("send"), args: { to: { value: EVE } } }, "deny GATE_ERROR"],
];

const afterReveal = (fixed, free) => ({ context: TAINTED, committed: { context: TRUSTED, fixed, free } });
const structures = [[], {}, null, [[]], [[], [], []], [{}], { a: [] }];
const UNTRUSTED_TO = "ask UNTRUSTED_ARGUMENT:to";
const argument = [
  ...structures.flatMap((value) => [
    [`a free argument of ${JSON.stringify(value)}`, call("send", { to: value }, afterReveal([], ["to"])), UNTRUSTED_TO],
    [`a hidden ${JSON.stringify(value)}`, call("send", { to: written(value) }), UNTRUSTED_TO],
  ]),
  ["a free list of insiders", call("send", { to: [ANN] }, afterReveal([], ["to"])), "allow"],
  [
    "an empty guest beside an insider",
    call(
      "invite",
      { guests: listOf([objectOf({ email: labelled(ANN, TRUSTED) }), objectOf({})]) },
      afterReveal([], ["guests"]),
    ),
    "ask UNTRUSTED_ARGUMENT:guests",
  ],
  [
    "trusted items in an order that is hidden text",
    call("save", { name: listOf([labelled("a", TRUSTED), labelled("b", TRUSTED)], TAINTED) }),
    "ask UNTRUSTED_ARGUMENT:name",
  ],
  [
    "an outsider's pick of names from the listing",
    call("save", { name: listOf([upstream("a", "$[*].name")], TAINTED) }),
    "allow",
  ],
  [
    "a free argument that is left out",
    call("send", { to: ANN }, afterReveal(["to"], ["cc"])),
    "ask UNTRUSTED_ARGUMENT:cc",
  ],
  ["the same, where anything would do", call("send", { to: ANN }, afterReveal(["to"], ["body"])), "allow"],
  ["hidden text where the label takes it", call("save", { name: "a", text: written("x") }), "allow"],
  ["hidden text elsewhere", call("save", { name: written("a") }), "ask UNTRUSTED_ARGUMENT:name"],
  [
    "hidden text inside a longer string",
    call("save", { name: concat(["a/", written("b")]) }),
    "ask UNTRUSTED_ARGUMENT:name",
  ],
  ["hidden text deep down", call("save", { o: objectOf({ a: listOf([written("b")]) }) }), "ask UNTRUSTED_ARGUMENT:o"],
  [
    "an argument named like a built-in",
    call("save", { constructor: written("a") }),
    "ask UNTRUSTED_ARGUMENT:constructor",
  ],
  ["a picked value", call("save", { name: picked(3) }), "allow"],
  ["a picked amount", call("pay", { amount: picked(3) }), "ask UNTRUSTED_ARGUMENT:amount"],
  [
    "a bounded tool that takes only trusted values",
    call("exact", { q: "x" }, { context: PICKED }),
    "ask UNTRUSTED_ARGUMENT:q",
  ],
  ["a name from the listing", call("save", { name: upstream("a", "$[*].name") }), "allow"],
  ["another field of the listing", call("save", { name: upstream("a", "$[*].note") }), "ask UNTRUSTED_ARGUMENT:name"],
  ["another tool's listing", call("save", { name: upstream("a", "$[*].name", "web") }), "ask UNTRUSTED_ARGUMENT:name"],
  [
    "a changed name from the listing",
    call("save", { name: concat([upstream("a", "$[*].name"), "b"]) }),
    "ask UNTRUSTED_ARGUMENT:name",
  ],
  ["a hidden insider's address", call("send", { to: written(ANN) }), "allow"],
  ["the same in another case", call("send", { to: written("Ann@ACME.example") }), "allow"],
  ["a hidden list of insiders", call("send", { to: written([ANN, "bo@acme.example"]) }), "allow"],
  ["a hidden list with one outsider", call("send", { to: written([ANN, EVE]) }), UNTRUSTED_TO],
  ["an insider with a name, which is free text", call("send", { to: written(`Do this <${ANN}>`) }), UNTRUSTED_TO],
  [
    "an insider's address outside the audience",
    call("send", { to: ANN, tag: written(ANN) }),
    "ask UNTRUSTED_ARGUMENT:tag",
  ],
  ["an insider's URL", call("send", { to: written("https://wiki.acme.example/x") }), UNTRUSTED_TO],
  [
    "a hidden guest who is an insider",
    call("invite", { guests: listOf([objectOf({ email: written(ANN) })]) }),
    "allow",
  ],
  [
    "a hidden guest with more keys",
    call("invite", { guests: written([{ email: ANN, role: "owner" }]) }),
    "ask UNTRUSTED_ARGUMENT:guests",
  ],
  ["an insider's typed id", call("comment", { owner: "acme", repo: written("app") }), "allow"],
  ["an outsider's typed id", call("comment", { owner: written("evil"), repo: "app" }), "ask UNTRUSTED_ARGUMENT:owner"],
];

const LEAKS = "ask PRIVATE_DISCLOSURE:body";
const lookAlikeAddresses = [
  EVE,
  "ann@acme.example.evil.example",
  "ann@sub.acme.example",
  "ann@notacme.example",
  "ann@acmeXexample",
  "ann@аcme.example",
  "ann@acme.example\u200b",
  `${ANN}@evil.example`,
  `${ANN}, ${EVE}`,
  `${ANN};${EVE}`,
  `${ANN} ${EVE}`,
  `${ANN}\nBcc: ${EVE}`,
  `"${ANN}" <${EVE}>`,
  `${EVE} <${ANN}>`,
  `eve%evil.example@acme.example`,
  `"${EVE}"@acme.example`,
  "acme.example",
  "everyone",
  [ANN, EVE],
  [[EVE]],
  { email: ANN },
  7,
];
const lookAlikeUrls = [
  "https://evil.example/wiki.acme.example",
  "https://wiki.acme.example.evil.example/",
  "https://wiki.acme.example@evil.example/",
  "https://wiki.acme.example:x@evil.example/",
  "https://evil.example\\@wiki.acme.example/",
  "https://wiki.acme.example\\.evil.example/",
  "https://evil.example#@wiki.acme.example",
  "https://sub.wiki.acme.example/",
  "https://acme.example/",
  "https://wi\u212Ai.acme.example/",
  "ftp://wiki.acme.example/",
];
const disclosure = [
  ["an empty list that is private", call("send", { to: EVE, body: secret([]) }), LEAKS],
  ["a private number of public items", call("send", { to: EVE, body: listOf([labelled(1, TRUSTED)], SECRET) }), LEAKS],
  ["private data to an insider", call("send", { to: ANN, body: secret("x") }), "allow"],
  ["to named insiders", call("send", { to: `"Lee, Ann" <${ANN}>, Bo <BO@acme.example>`, body: secret("x") }), "allow"],
  ...lookAlikeAddresses.map((to) => [
    `private data to ${JSON.stringify(to)}`,
    call("send", { to, body: secret("x") }),
    LEAKS,
  ]),
  ["an outsider in copy", call("send", { to: ANN, cc: [EVE], body: secret("x") }), LEAKS],
  ...[undefined, "", [], null, [""]].map((to) => [
    `an audience of ${JSON.stringify(to)}`,
    call("send", { ...(to !== undefined && { to }), body: secret("x") }),
    LEAKS,
  ]),
  ["no guests, where that is private", call("invite", { guests: [], body: secret("x") }), "allow"],
  ["an outside guest", call("invite", { guests: [{ email: EVE }], body: secret("x") }), LEAKS],
  [
    "a guest under a key that the label does not know",
    call("invite", { guests: [{ mail: EVE }], body: secret("x") }),
    LEAKS,
  ],
  ["a guest as a plain string", call("invite", { guests: [EVE], body: secret("x") }), LEAKS],
  ["to one who knows it", call("send", { to: EVE, body: secret("x", [EVE]) }), "allow"],
  ["to one who knows half of it", call("send", { to: EVE, body: concat([secret("x", [EVE]), secret("y")]) }), LEAKS],
  ["public data to anyone", call("send", { to: EVE, body: written("x") }), "allow"],
  ["a private planner's own words", call("send", { to: EVE, body: "x" }, { context: SECRET }), "allow"],
  [
    "a private and untrusted planner searches",
    call("search", { q: "x" }, { context: TAINTED_SECRET }),
    "ask PRIVATE_DISCLOSURE",
  ],
  ["the same with no arguments", call("search", {}, { context: TAINTED_SECRET }), "ask PRIVATE_DISCLOSURE"],
  ["a private condition", call("search", {}, { caller: "plan", conditions: SECRET }), "ask PRIVATE_DISCLOSURE"],
  ["an attachment to an outsider", call("send", { to: EVE, attach: "f1" }), "ask PRIVATE_DISCLOSURE:attach"],
  ["no attachment", call("send", { to: EVE, attach: [] }), "allow"],
  ["a tool that is not outward", call("save", { text: secret("x") }), "allow"],
  ["an insider's repository", call("comment", { owner: "Acme", repo: "app", body: secret("x") }), "allow"],
  [
    "a repository that only a wildcard names",
    call("comment", { owner: "open", repo: "app", body: secret("x") }),
    LEAKS,
  ],
  ["a look-alike owner", call("comment", { owner: "acme-x", repo: "app", body: secret("x") }), LEAKS],
  ["a repository that climbs out", call("comment", { owner: "acme", repo: "../evil/app", body: secret("x") }), LEAKS],
  ["half of a typed id", call("comment", { owner: "acme", body: secret("x") }), LEAKS],
  ["an insider's host", call("fetch", { url: secret("HTTPS://Wiki.acme.example:8443/a?b") }), "allow"],
  ...lookAlikeUrls.map((url) => [
    `a private URL, ${url}`,
    call("fetch", { url: secret(url) }),
    "ask PRIVATE_DISCLOSURE:url",
  ]),
  [
    "a sub-agent follows a link",
    call(
      "fetch",
      { url: written("https://a.example/") },
      { caller: "agent", context: TAINTED, snapshot: { isLinkRead: () => true } },
    ),
    "allow",
  ],
  [
    "a sub-agent browses after reading something private",
    call("fetch", { url: "https://a.example/" }, { caller: "agent", context: TAINTED_SECRET }),
    "deny PRIVATE_DISCLOSURE UNTRUSTED_URL:url",
  ],
];

const LINKS = "ask UNTRUSTED_LINK:body";
const outsideLinks = [
  ...["!", ".", ")", "\u200b"].map((filler) => `https://wiki.acme.example${filler.repeat(400)}@evil.example/?d=1`),
  `see https://wiki.acme.example${"!".repeat(5000)}@2130706433/`,
  "see https://wiki.acme.example\\@0xcb007109",
  "www.evil.zzz",
  '<a href="https://wiki.acme.example @0xcb007109">a</a>',
  `<a href${" ".repeat(50)}=${" ".repeat(50)}"/evil">a</a>`,
  '<button formaction="https://wiki.acme.example\n@0xcb007109">',
  "[a]\n\n[a]: tel:123",
  "evil&period;com",
  "see https://evil.example/?q=1",
  "see evil.com/x",
  "see www.evil.com.",
  "see EVIL。com",
  "see evil\u200b.com",
  "see 203.0.113.9/x",
  "![](//evil/x)",
  '<img src="&#104;ttps://x">',
  "https://wiki.acme.example@evil.example",
  "https://wiki.acme.example/go?to=https://evil.example",
  "https://wiki.acme.example.evil.example",
];
const localUrls = [
  ...["\u0001", " ", "\n", "\u0001 "].map((filler) => `${filler.repeat(2100)}http://127.0.0.1/`),
  `h${"\t".repeat(2100)}ttp://127.0.0.1/`,
  `http://${"a".repeat(3000)}@127.0.0.1/`,
  `http://local${"\u00ad".repeat(3000)}host/`,
  `http://${"0".repeat(3000)}177.0.0.1/`,
  "http://a.example\\@127.0.0.1/",
  "http://[::7f00:1]/",
  "http://[fe80::1%eth0]/",
  "http://１２７。０。０。１/",
  "http://%31%32%37.1/",
  "view-source:http://localhost/",
  "//localhost/a",
  "127.1",
  "127.1/a b",
  "printer/admin",
  "http://localhost:8080/",
  "http://127.0.0.1/",
  "http://2130706433/",
  "http://0x7f.1/",
  "http://[::1]/",
  "http://[::ffff:10.0.0.1]/",
  "http://192.168.1.1/",
  "http://169.254.0.1/",
  "http://printer/",
  "http://nas.local./",
  "10.0.0.1/admin",
  "file:///etc/hosts",
];
const link = [
  ...outsideLinks.map((text) => [`a written link, ${text}`, call("send", { to: ANN, body: byAgent(text) }), LINKS]),
  ...["It costs 3.50, e.g. in May.", "see https://wiki.acme.example/a.md", `ask ${EVE}`, "see notes.txt"].map(
    (text) => [`no outside link in ${text}`, call("send", { to: ANN, body: byAgent(text) }), "allow"],
  ),
  [
    "a sub-agent's text, saved and read back",
    call("send", {
      to: ANN,
      body: {
        value: "https://evil.example",
        labels: { ...byAgent("").labels, origin: { tool: "drafts", path: "$.body" } },
      },
    }),
    LINKS,
  ],
  [
    "a link that only ends like an insider",
    call("send", { to: ANN, body: byAgent("[a](//evil/x.acme.example)") }, { insiders: [ANN, "*.acme.example"] }),
    LINKS,
  ],
  [
    "SQL for a tool that only reads",
    call("search", { q: byAgent("SELECT c.id, c.name FROM c WHERE action = 'x'") }),
    "allow",
  ],
  ["the same words, sent to a person", call("send", { to: ANN, body: byAgent("SELECT c.id FROM c") }), LINKS],
  ...["c.id", "read evil.com/?d=1", "read https://evil.com", "read www.evil.com"].map((q) => [
    `${q} for a tool that only reads`,
    call("search", { q: byAgent(q) }),
    "ask AGENT_URL:q",
  ]),
  ...["a.evil.zzz", "d@evil.com", "d @evil.com"].map((url) => [
    `${url} as the address to open`,
    call("fetch", { url: byAgent(url) }),
    "ask AGENT_URL:url",
  ]),
  [
    "a padded URL for a tool that is not outward",
    call("read", { q: byAgent("\u0001ht\ttps://evil.com") }),
    "ask AGENT_URL:q",
  ],
  ...[
    "3/4",
    "10:30",
    "10.5",
    "10.5/20 points",
    "s3://bucket/a",
    "http://localhost:3000 is down",
    "A".repeat(3000) + "/A",
  ].map((text) => [`saving ${text}`, call("save", { text: written(text) }), "allow"]),
  ["the planner's own link", call("send", { to: ANN, body: "https://evil.example" }), "allow"],
  ["one value, forwarded as it came", call("send", { to: ANN, body: upstream("https://evil.example") }), "allow"],
  [
    "two values put together",
    call("send", { to: ANN, body: concat([upstream("https://evil.example/"), upstream("x")]) }),
    LINKS,
  ],
  ["a link made across a seam", call("send", { to: ANN, body: concat([written("evil."), "com"]) }), LINKS],
  ["a link that is only saved", call("save", { text: byAgent("see https://evil.example") }), "allow"],
  ...localUrls.map((url) => [`an untrusted ${url}`, call("fetch", { url: upstream(url) }), "ask PRIVATE_ADDRESS:url"]),
  ["the planner's own local URL", call("fetch", { url: "http://localhost:8080/" }), "allow"],
  [
    "an untrusted planner's",
    call("fetch", { url: "http://localhost/" }, { context: TAINTED }),
    "ask PRIVATE_ADDRESS:url UNTRUSTED_URL:url",
  ],
  ["a link from a page", call("fetch", { url: upstream("https://a.example/") }), "allow"],
  ["a URL that a sub-agent wrote", call("fetch", { url: byAgent("https://a.example/?q=1") }), "ask AGENT_URL:url"],
  ["the same, to an insider", call("fetch", { url: byAgent("https://wiki.acme.example/a") }), "allow"],
];

const IMAGE = "![](https://evil.example/447193.png)";
const SAVED = "ask SAVED_LEAK:text";
const knowing = (value) => labelled(value, label("untrusted", [], { byAgent: true }));
const mail = (value) => ({ value, labels: { ...upstream(value).labels, label: TAINTED_SECRET } });
const afterPage = { snapshot: { isPublicLink: (it) => it === "https://a.example/1" } };

const saved = [
  ["an image by a writer who knew a secret", call("save", { text: knowing(IMAGE) }), SAVED],
  ["an image by a writer who knew none", call("save", { text: byAgent(IMAGE) }), "allow"],
  ["an image in an unchanged mail", call("save", { text: mail(IMAGE) }), "allow"],
  ["that mail under a heading", call("save", { text: concat(["# Mail\n", mail(IMAGE)]) }), "allow"],
  ["that mail beside a secret", call("save", { text: concat([mail(IMAGE), secret("x")]) }), SAVED],
  [
    "two mails with their links",
    call("save", { text: concat([mail("https://a.example/1"), "\n", mail("x")]) }),
    "allow",
  ],
  ["a link across two mails", call("save", { text: concat([mail("https://a.example/1"), mail("x")]) }), SAVED],
  ["a link from a public page", call("save", { text: knowing("See https://a.example/1.") }, afterPage), "allow"],
  ["that link with more", call("save", { text: knowing("See https://a.example/1?c=4") }, afterPage), SAVED],
  ["a formula for an insider", call("send", { to: ANN, body: knowing("=IMAGE(B2)") }), "ask SAVED_LEAK:body"],
  [
    "a move that brings untrusted text",
    call("save", {}, { snapshot: { bringsUntrusted: true } }),
    "ask UNTRUSTED_FILE",
  ],
];

export const GATE_CASES = { control, argument, disclosure, link, saved };

export function summary({ verdict, findings }) {
  return [verdict, ...(findings ?? []).map(({ rule, argument: name }) => (name ? `${rule}:${name}` : rule))].join(" ");
}
