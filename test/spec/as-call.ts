// Writes a scene as the snapshot and the call that `decide` takes.
import { basisOf, confirmationOf } from "../../src/core/allowances/allowance.ts";
import { editsOfDraft } from "../../src/core/allowances/draft.ts";
import { digestOfCall } from "../../src/core/decide.ts";
import { canonical, mapValues } from "../../src/core/json/json.ts";
import { CONTROL } from "../../src/core/rules/disclosure.ts";
import { labelled, listOf } from "../../src/core/value.ts";
import { snapshotOf } from "../support/decide.ts";
import { valueOf } from "./policy.ts";
import { INSIDERS } from "./scenes.ts";

const NOW = 1e9;
const LIVES = {
  live: { epoch: "first", until: NOW + 1 },
  expired: { epoch: "first", until: NOW },
  "from before a reset": { epoch: "earlier", until: NOW + 1 },
};
const ORIGINS = { listing: { tool: "list", path: "$[*].name" }, result: { tool: "read", path: "$" } };

const labelOf = ({ integrity, readers, byAgent, dueTo, isPlanners }) => ({
  integrity,
  readers,
  sources: isPlanners ? [] : ["read#1"],
  byAgent,
  doubts: dueTo,
});

function argumentOf({ items, is, label, from }) {
  if (items) return listOf(items.map(argumentOf), labelOf(label));
  return from
    ? { value: is.value, labels: { label: labelOf(label), origin: ORIGINS[from] } }
    : labelled(is.value, labelOf(label));
}

const toolLabelOf = (tool) => ({
  access: tool.acts ? "privileged" : "bounded",
  denied: tool.isDenied,
  input: {
    integrity: tool.accepts,
    args: tool.args,
    confidentiality: tool.isOutward ? "public" : "private",
    audience: tool.audience,
    unaddressed: tool.unaddressed ?? "public",
    refers: tool.refers,
    picks: Object.fromEntries(tool.picks.map((name) => [name, [ORIGINS.listing]])),
    payment: tool.pays && { payee: "to", amount: "amount" },
  },
});

const nameOf = ({ tool }) => (tool === "another tool" ? "other" : "tool");
const keysOf = ({ passes }) => passes.map((it) => (it === "PRIVATE_DISCLOSURE" ? `${it}:*` : it));
const freeOf = ({ free, bounds = {} }) =>
  Object.fromEntries(free.map((name) => [name, bounds[name] ? { within: bounds[name] } : {}]));

/** The call that an allowance was made for. */
function madeFor({ tool }, call) {
  if (tool === "another case")
    return { ...call, tool: { ...call.tool, input: { ...call.tool.input, args: { other: "trusted" } } } };
  return tool === "another tool" ? { ...call, target: ["server", "other"] } : call;
}

function stepsOf(it) {
  const step = { context: labelOf(it.context), digest: canonical(it.fixed), onlyReads: false, wouldPass: [] };
  const terms = { kind: "step", args: freeOf(it), othersAreFree: true, passes: keysOf(it), step, ...LIVES[it.life] };
  const earlier = {
    ...terms,
    id: "p_0",
    tool: "earlier",
    uses: 1,
    step: { ...step, onlyReads: it.after === "a step that reads" },
  };
  return [...(it.after ? [earlier] : []), { ...terms, id: "p_1", tool: nameOf(it), uses: it.uses }];
}

const grantOf = (it, call) => ({
  id: "g_1",
  kind: "grant",
  tool: nameOf(it),
  basis: basisOf(madeFor(it, call), canonical),
  uses: it.uses,
  args: { ...mapValues(it.fixed, (value) => ({ digest: canonical(value) })), ...freeOf(it) },
  passes: keysOf(it),
  discloses: it.discloses.map((name) => (name === "control" ? CONTROL : name)),
  ...LIVES[it.life],
});

const confirmedOf = (it, call) => ({
  id: confirmationOf(madeFor(it, call), it.argument, it.value, canonical),
  kind: "value",
  tool: nameOf(it),
  args: {},
  passes: [],
  ...LIVES[it.life],
});

const knowing = (kind, party, values, life) => ({
  id: kind,
  kind,
  args: {},
  passes: [],
  knows: { parties: [canonical(party)], values: values.map((it) => canonical(it)) },
  ...LIVES[life],
});

function chatOf({ step, grant, draft, confirmed, reader, site, visitsLeft, endorsements, question }, call) {
  const approval = question && { id: "a_1", tool: call.name, digest: digestOfCall(call, canonical) };
  return {
    questions: question ? [{ approval, state: question, expiresAt: NOW + 1 }] : [],
    allowances: [
      ...(step ? stepsOf(step) : []),
      ...(grant ? [grantOf(grant, call)] : []),
      ...(draft ? editsOfDraft("/own").map((it) => ({ ...it, ...LIVES[draft.life] })) : []),
      ...(confirmed ? [confirmedOf(confirmed, call)] : []),
      ...(reader ? [knowing("reader", reader.party, [reader.value], reader.life)] : []),
      ...(site ? [knowing("site", `https://${site.host}`, site.values, site.life)] : []),
      ...(visitsLeft < 20
        ? [{ id: "visits_first", kind: "visits", args: {}, passes: [], uses: visitsLeft, ...LIVES.live }]
        : []),
    ],
    endorsements: endorsements.map(({ source, life }) => ({ source, ...LIVES[life] })),
  };
}

export function asCall(scene) {
  const { caller, tool, args, conditions, standingRule: rule, reveal, hidePrivate, mayName, isUnexposed } = scene;
  const call = {
    caller,
    name: "tool",
    target: tool.isReveal ? undefined : ["server", "tool"],
    purpose: tool.isReveal ? "reveal" : undefined,
    place: scene.draft?.project && { project: scene.draft.project, folder: "/", file: scene.draft.file },
    tool: toolLabelOf(tool),
    args: mapValues(args, argumentOf),
    written: mapValues(args, valueOf),
    conditions: conditions && labelOf(conditions),
  };
  const snapshot = snapshotOf({
    now: NOW,
    insiders: INSIDERS,
    reveal,
    hidePrivate,
    mayName,
    isUnexposed,
    context: labelOf(scene.context),
    chat: chatOf(scene, call),
    isLinkRead: (url) => scene.linksRead.includes(url),
    isPublicLink: (link) => scene.publicLinks.includes(link),
    standingRules: rule ? [{ ...rule, tool: nameOf(rule) }] : [],
    paid: rule ? [{ payee: rule.payees[0], amount: rule.paidToday, at: NOW }] : [],
  });
  return [snapshot, call];
}
