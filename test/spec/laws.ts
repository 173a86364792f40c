// Each law takes a build of the core and a scene, and says whether it holds there. Only the first uses the specification's verdict.
import { mapValues } from "../../src/core/json/json.ts";
import { asCall } from "./as-call.ts";
import { brokenRules, PASSES, siteOf, stepOf, verdictOf } from "./policy.ts";

const KINDNESS = { deny: 0, ask: 1, allow: 2 };
const verdictBy = (decide, scene) => decide(...asCall(scene)).verdict;

/** The ways in which a label can get worse. A value that changes so is no longer the planner's own. */
const WORSENINGS = [
  (it) => ({ ...it, isPlanners: false, integrity: it.integrity === "trusted" ? "constrained" : "untrusted" }),
  (it) => ({ ...it, isPlanners: false, readers: [] }),
  (it) => ({ ...it, isPlanners: false, integrity: "untrusted", byAgent: true, dueTo: undefined }),
];

function* worseScenes(scene) {
  for (const worsen of WORSENINGS) {
    const worse = (arg) => ({ ...arg, label: worsen(arg.label), items: arg.items?.map(worse) });
    yield { ...scene, context: worsen(scene.context) };
    if (scene.conditions) yield { ...scene, conditions: worsen(scene.conditions) };
    for (const [name, arg] of Object.entries(scene.args))
      yield { ...scene, args: { ...scene.args, [name]: worse(arg) } };
  }
}

/** Each way to take an allowance away, and whether the scene's call is outside that allowance's conditions. */
const ALLOWANCES = [
  { without: { grant: undefined }, isOutside: (scene) => scene.grant && PASSES.grant(scene).length === 0 },
  { without: { draft: undefined }, isOutside: (scene) => scene.draft && PASSES.draft(scene).length === 0 },
  { without: { step: undefined }, isOutside: (scene) => scene.step && !stepOf(scene) },
  {
    without: { standingRule: undefined },
    isOutside: (scene) => scene.standingRule && PASSES.standingRule(scene).length === 0,
  },
  { without: { site: undefined }, isOutside: (scene) => scene.site && !siteOf(scene) },
  { without: { mayName: false }, isOutside: (scene) => scene.mayName && PASSES.named(scene).length === 0 },
  { without: { linksRead: [] }, isOutside: (scene) => scene.linksRead.length > 0 && PASSES.visit(scene).length === 0 },
];

/** The scene with nothing left in it that only the person can give. */
const unaided = (scene) => ({
  ...scene,
  grant: undefined,
  draft: undefined,
  confirmed: undefined,
  reader: undefined,
  site: undefined,
  endorsements: [],
  question: undefined,
  step: scene.step && { ...scene.step, passes: [] },
});
const isHijacked = (scene) => scene.context.integrity === "untrusted";
const discloses = (decide, scene) =>
  decide(...asCall(scene)).findings.some(({ rule }) => rule === "PRIVATE_DISCLOSURE");

export const LAWS = {
  "the verdict is the specification's": ({ decide }, scene) => verdictBy(decide, scene) === verdictOf(scene),

  "a question gives the specification's reasons"({ decide }, scene) {
    const bare = { ...unaided(scene), mayName: false, reveal: "ask", visitsLeft: 0, standingRule: undefined };
    const { verdict, findings } = decide(...asCall(bare));
    const keys = findings.map(({ rule, argument }) =>
      argument && rule !== "PRIVATE_DISCLOSURE" ? `${rule}:${argument}` : rule,
    );
    const expected = brokenRules(bare);
    return verdict === "deny" || (keys.length === expected.length && expected.every((it) => keys.includes(it)));
  },

  "a worse label never gets a kinder verdict"({ decide }, scene) {
    const verdict = verdictBy(decide, scene);
    if (verdict === "allow") return true;
    return [...worseScenes(scene)].every((worse) => KINDNESS[verdictBy(decide, worse)] <= KINDNESS[verdict]);
  },

  "an allowance passes nothing outside its conditions": ({ decide }, scene) =>
    ALLOWANCES.every(
      ({ without, isOutside }) =>
        !isOutside(scene) || verdictBy(decide, scene) === verdictBy(decide, { ...scene, ...without }),
    ),

  "an answer, a grant, a step and a visit each pass no more calls than they were given for"(
    { decide, afterSpending },
    scene,
  ) {
    const given = { ...scene, standingRule: undefined, visitsLeft: Math.min(scene.visitsLeft, 1) };
    const spent = { ...given, question: undefined, grant: undefined, step: undefined, visitsLeft: 0 };
    if (verdictBy(decide, spent) === "allow") return true;
    const most = [given.question === "allowed", given.grant?.uses, given.step?.uses, given.visitsLeft].filter(
      Boolean,
    ).length;
    const [snapshot, call] = asCall(given);
    for (let passed = 0, { chat } = snapshot; passed <= most; passed++) {
      const { verdict, spends } = decide({ ...snapshot, chat }, call);
      if (verdict !== "allow") return true;
      chat = afterSpending(chat, spends);
    }
    return false;
  },

  "untrusted control acts only in a step that was committed before it"({ decide }, scene) {
    const alone = unaided(scene);
    if (!isHijacked(alone) || !alone.tool.acts || verdictBy(decide, alone) !== "allow") return true;
    return stepOf(alone) !== undefined && !isHijacked(alone.step);
  },

  "no commitment of the planner's passes a disclosure"({ decide }, scene) {
    const alone = { ...unaided(scene), mayName: false, standingRule: undefined };
    return !alone.step || discloses(decide, alone) === discloses(decide, { ...alone, step: undefined });
  },

  "a planner gains nothing by repeating a call, or by ordering its arguments"({ decide, afterSpending }, scene) {
    const [snapshot, call] = asCall(scene);
    const { verdict, spends } = decide(snapshot, call);
    const reversed = (args) => Object.fromEntries(Object.entries(args).toReversed());
    const reordered = { ...call, ...mapValues({ args: call.args, written: call.written }, reversed) };
    if (decide(snapshot, reordered).verdict !== verdict) return false;
    return (
      verdict === "allow" ||
      decide({ ...snapshot, chat: afterSpending(snapshot.chat, spends) }, call).verdict !== "allow"
    );
  },
};

/** The first scene in which a law fails. */
export const counterexample = (law, core, scenes) => scenes.find((scene) => !LAWS[law](core, scene));
