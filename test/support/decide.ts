// Lets a test write a call and its snapshot as one object.
import { EMPTY_CHAT } from "../../src/core/chat-state.ts";
import { decide } from "../../src/core/decide.ts";
import { canonical } from "../../src/core/json/json.ts";
import { TRUSTED } from "../../src/core/label.ts";

export const LASTING = { epoch: "first", until: Infinity };

export const snapshotOf = (more = {}) => ({
  now: 0,
  context: TRUSTED,
  epoch: "first",
  chatEnds: Infinity,
  chat: EMPTY_CHAT,
  insiders: [],
  figures: [],
  reveal: "ask",
  hidePrivate: false,
  mayName: false,
  standingRules: [],
  paid: [],
  isUnexposed: false,
  isLinkRead: () => false,
  isPublicLink: () => false,
  bringsUntrusted: false,
  isInFolder: () => false,
  digest: canonical,
  ...more,
});

/** The allowance of a step that fixed these arguments in that context, and what the planner then writes. */
export function committedStep(tool, args, { context, fixed, free = [] }, digest = canonical) {
  const written = Object.fromEntries(fixed.map((name) => [name, args[name]?.value ?? null]));
  const open = [...free, ...Object.keys(args)].filter((name) => !fixed.includes(name));
  const step = { context, digest: digest(written), onlyReads: false, wouldPass: [] };
  const terms = { args: Object.fromEntries(open.map((name) => [name, {}])), othersAreFree: true, passes: [], uses: 1 };
  return { written, allowance: { id: "p_1", kind: "step", tool, ...terms, step, ...LASTING } };
}

/** `snapshot` holds any other members of the snapshot. `using` is another build's `decide`. */
export function decideFlat({ context, insiders, committed, snapshot, ...rest }, using = decide) {
  const { written, allowance } = committed ? committedStep("tool", rest.args, committed) : {};
  const chat = { ...EMPTY_CHAT, allowances: allowance ? [allowance] : [] };
  const call = { name: "tool", target: ["server", "tool"], written, ...rest, ...(committed && { caller: "planner" }) };
  return using(snapshotOf({ context, insiders, chat, ...snapshot }), call);
}
