// The policy a second time, as docs/reference/rules.md and docs/reference/asking-less.md state it. It imports nothing from src/, and parses
// nothing: each value in scenes.ts says what it is. as-call.ts hands the same scene to `decide`.
const ORDER = ["trusted", "constrained", "untrusted"];
const isWorse = (a, b) => ORDER.indexOf(a) > ORDER.indexOf(b);
const worstOf = (...all) => all.reduce((a, b) => (isWorse(a, b) ? a : b), "trusted");
const atWorstPicked = (integrity) => (integrity === "untrusted" ? "constrained" : integrity);

/** An argument is one item, or a list of items with a label of its own. */
const itemsOf = (arg) => arg?.items ?? (arg ? [arg] : []);
const partsOf = (arg) => (arg?.items ? [arg, ...arg.items] : itemsOf(arg));
export const valueOf = (arg) => (arg?.items ? arg.items.map(valueOf) : arg?.is.value);
const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** What the person or the planner set up holds until a reset or its time, and never for a sub-agent. */
const holds = (scene, it) => it !== undefined && it.life === "live" && scene.caller !== "agent";

/** Whatever is due to endorsed sources alone is trusted. */
function integrityOf(scene, label) {
  const isEndorsed = (source) => scene.endorsements.some((it) => it.source === source && holds(scene, it));
  return label.dueTo?.every(isEndorsed) ? "trusted" : label.integrity;
}
const integrityOfArg = (scene, arg) => worstOf(...partsOf(arg).map(({ label }) => integrityOf(scene, label)));
const hasRead = (scene) => integrityOf(scene, scene.context) === "untrusted";

/** Its fixed arguments are as they were, and it has no others but the free ones. */
const fits = ({ args }, { fixed, free }) =>
  Object.keys(fixed).every((name) => isSame(valueOf(args[name]), fixed[name])) &&
  Object.keys(args).every((name) => name in fixed || free.includes(name));

/** The committed step that this call is, if any. */
export function stepOf(scene) {
  const { step, caller } = scene;
  const isNext = holds(scene, step) && step.uses > 0 && step.after !== "a step with effects";
  return isNext && caller === "planner" && step.tool === "same" && fits(scene, step) ? step : undefined;
}

/** The context in which the call was chosen, or with `name` that argument. */
function contextFor(scene, name) {
  const step = stepOf(scene);
  return step && (name === undefined || name in step.fixed) ? step.context : scene.context;
}
const controlOf = (scene, name) =>
  worstOf(...[contextFor(scene, name), scene.conditions].filter(Boolean).map((it) => integrityOf(scene, it)));

function isInsideBound(scene, name) {
  const [bound, values] = [stepOf(scene)?.bounds[name], itemsOf(scene.args[name]).map(valueOf)];
  const areDifferent = new Set(values).size === values.length;
  return bound !== undefined && values.length > 0 && areDifferent && values.every((it) => bound.includes(it));
}

const isConfirmedIn = (scene, name, { is }) =>
  holds(scene, scene.confirmed) &&
  scene.confirmed.tool === "same" &&
  scene.confirmed.argument === name &&
  scene.confirmed.value === is.value;

/** The site that the person works with, if this call goes there alone and neither pays, deletes, shares nor executes. */
export function siteOf(scene) {
  const { site, tool, args } = scene;
  const addresses = tool.audience.flatMap((name) => itemsOf(args[name]));
  const isGrave = tool.pays || tool.accepts === "trusted" || tool.refers.some((name) => itemsOf(args[name]).length > 0);
  const goesThere = addresses.length > 0 && addresses.every(({ is }) => is.isUrl && is.party === site?.host);
  return holds(scene, site) && tool.isOutward && !isGrave && goesThere ? site : undefined;
}

function isUntrustedArgument(scene, name) {
  const { tool, args } = scene;
  if (siteOf(scene) && tool.audience.includes(name)) return false;
  const [arg, control] = [args[name], controlOf(scene, name)];
  const chosen = (part) => worstOf(control, integrityOf(scene, part.label));
  const isConfirmed = (item) => isConfirmedIn(scene, name, item);
  const isInsider = ({ is }) => tool.audience.includes(name) && is.isInsider && is.isAddress;
  const isListed = ({ from }) => tool.picks.includes(name) && from === "listing";
  function ofItem(item) {
    if (isConfirmed(item)) return "trusted";
    if (isInsider(item)) return atWorstPicked(chosen(item));
    return isListed(item) ? worstOf(control, atWorstPicked(integrityOf(scene, item.label))) : chosen(item);
  }
  const items = itemsOf(arg);
  const areChoices = items.length > 0 && items.every((it) => isConfirmed(it) || isInsider(it) || isListed(it));
  const ofList = !arg ? control : !arg.items ? "trusted" : areChoices ? atWorstPicked(chosen(arg)) : chosen(arg);
  const found = worstOf(ofList, ...items.map(ofItem));
  return isWorse(isInsideBound(scene, name) ? atWorstPicked(found) : found, tool.args[name] ?? tool.accepts);
}

/** What would tell a recipient something private: arguments by name, and "control" for the context or a plan's path. */
function disclosedBy(scene) {
  const { tool, args, context, conditions } = scene;
  const recipients = tool.audience.flatMap((name) => itemsOf(args[name])).map(({ is }) => is);
  if (!tool.isOutward || (recipients.length === 0 && tool.unaddressed === "private")) return [];
  const outsiders = recipients.length === 0 ? [{ party: "anyone" }] : recipients.filter((it) => !it.isInsider);
  const isNews = ({ readers }) => readers !== null && outsiders.some(({ party }) => !readers.includes(party));
  const refersToFile = (name) => tool.refers.includes(name) && itemsOf(args[name]).length > 0;
  const { reader } = scene;
  function tellsIn(name, part) {
    const { is, label } = part;
    if (!is || label.readers === null) return isNews(label);
    if (siteOf(scene)?.values.includes(is.value)) return false;
    const isOwnAddress = is.party && tool.audience.includes(name) && isConfirmedIn(scene, name, part);
    const wasSent = holds(scene, reader) && reader.value === is.value;
    return isNews({
      readers: [...label.readers, ...(isOwnAddress ? [is.party] : []), ...(wasSent ? [reader.party] : [])],
    });
  }
  const tells = (name) =>
    refersToFile(name) ? isNews({ readers: [] }) : partsOf(args[name]).some((part) => tellsIn(name, part));
  const controlTells = (hasRead(scene) && isNews(context)) || (conditions !== undefined && isNews(conditions));
  return [...Object.keys(args).filter(tells), ...(controlTells ? ["control"] : [])];
}

function linkRulesFor(scene, name) {
  const { tool, args, caller } = scene;
  if (isInsideBound(scene, name)) return [];
  const isUntrusted = ({ label }) => integrityOf(scene, label) === "untrusted";
  const isWritten = controlOf(scene, name) === "untrusted";
  const texts = itemsOf(args[name]).filter((it) => (isWritten || isUntrusted(it)) && !isConfirmedIn(scene, name, it));
  const staysOnSite = (is) => siteOf(scene) !== undefined && is.link?.startsWith(`https://${scene.site.host}/`);
  const linking = texts.filter(({ is }) => is.linksOutside && !staysOnSite(is) && (tool.isOutward || is.isUrl));
  const [only, ...others] = partsOf(args[name]).filter(isUntrusted);
  const isForwarded = !isWritten && others.length === 0 && only?.from !== undefined && !only.label.byAgent;
  const isSent = tool.acts && tool.isOutward;
  const isByAgent = ({ label }) => label.byAgent && integrityOf(scene, label) !== "trusted";
  const isOpened = ({ is }) => is.isUrl && is.linksOutside && !staysOnSite(is) && name !== "query";
  return [
    isSent && linking.length > 0 && !isForwarded && "UNTRUSTED_LINK",
    texts.some(({ is }) => is.isLocal && !(staysOnSite(is) && tool.audience.includes(name))) && "PRIVATE_ADDRESS",
    !isSent && caller !== "agent" && linking.some(isByAgent) && "AGENT_URL",
    !tool.acts && tool.isOutward && isWritten && !scene.isUnexposed && texts.some(isOpened) && "UNTRUSTED_URL",
  ];
}

/** The scenes hold links, and no images or formulas. */
function savesLeak(scene, name) {
  const { tool, args, conditions, publicLinks } = scene;
  const takesText = tool.acts && !tool.isOutward && (tool.args[name] ?? tool.accepts) === "untrusted";
  if (!takesText || isInsideBound(scene, name)) return false;
  const isWritten = controlOf(scene, name) === "untrusted";
  return itemsOf(args[name]).some(({ is, label, from }) => {
    const writers = [label, conditions, isWritten && contextFor(scene, name)].filter(Boolean);
    const isUntrusted = writers.some((it) => integrityOf(scene, it) === "untrusted");
    const knewSecret = writers.some(({ readers }) => readers !== null);
    const isUnchanged = !isWritten && from !== undefined && !label.byAgent;
    return isUntrusted && knewSecret && !isUnchanged && is.linksOutside && !publicLinks.includes(is.link);
  });
}

/** Each rule that the call breaks, as `RULE` or `RULE:argument`. */
export function brokenRules(scene) {
  const { tool, args } = scene;
  if (tool.isReveal) return integrityOfArg(scene, args.handle) === "untrusted" ? ["REVEAL:handle"] : [];
  const control = controlOf(scene);
  const named = [...new Set([...Object.keys(args), ...(stepOf(scene)?.free ?? [])])];
  return [
    tool.acts && !siteOf(scene) && (control === "untrusted" || isWorse(control, tool.accepts)) && "UNTRUSTED_CONTROL",
    ...named.map((name) => isUntrustedArgument(scene, name) && `UNTRUSTED_ARGUMENT:${name}`),
    ...Object.keys(args).map((name) => savesLeak(scene, name) && `SAVED_LEAK:${name}`),
    disclosedBy(scene).length > 0 && "PRIVATE_DISCLOSURE",
    ...Object.keys(args).flatMap((name) => linkRulesFor(scene, name).map((rule) => rule && `${rule}:${name}`)),
  ].filter(Boolean);
}

/** For each kind of allowance: the rules that it passes for this call. None if any of its conditions fails. */
export const PASSES = {
  grant(scene) {
    const { grant } = scene;
    if (!holds(scene, grant) || grant.uses === 0 || grant.tool !== "same" || !fits(scene, grant)) return [];
    const disclosesNoMore = disclosedBy(scene).every((it) => grant.discloses.includes(it));
    return grant.passes.filter((rule) => rule !== "PRIVATE_DISCLOSURE" || disclosesNoMore);
  },
  /** `project` and `file` say where the call acts. The draft is for "/own". */
  draft(scene) {
    const { draft } = scene;
    if (!holds(scene, draft) || draft.project !== "/own" || !draft.file) return [];
    const isLifted = (rule) =>
      /^UNTRUSTED_(CONTROL|ARGUMENT)/.test(rule) || (draft.file === "source" && rule.startsWith("SAVED_LEAK"));
    return brokenRules(scene).filter(isLifted);
  },
  job(scene) {
    const step = stepOf(scene);
    return step && Object.keys(step.bounds).every((name) => isInsideBound(scene, name)) ? step.passes : [];
  },
  standingRule(scene) {
    const { standingRule: rule, tool, args, caller } = scene;
    if (!rule || rule.tool !== "same" || !tool.pays || caller === "agent") return [];
    if (hasRead(scene) || controlOf(scene) === "untrusted") return [];
    const amount = valueOf(args.amount);
    const isMoney = typeof amount === "number" && amount > 0 && integrityOfArg(scene, args.amount) !== "untrusted";
    if (!isMoney || amount > rule.max || amount + rule.paidToday > rule.perDay) return [];
    if (!rule.payees.includes(valueOf(args.to))) return [];
    const tellsOnlyPayment = disclosedBy(scene).every((it) => it === "to" || it === "amount");
    const picks = ["UNTRUSTED_CONTROL", "UNTRUSTED_ARGUMENT:to", "UNTRUSTED_ARGUMENT:amount"];
    return tellsOnlyPayment ? [...picks, "PRIVATE_DISCLOSURE"] : picks;
  },
  visit(scene) {
    const visits = brokenRules(scene).filter((it) => it.startsWith("UNTRUSTED_URL:"));
    const wasRead = (rule) =>
      itemsOf(scene.args[rule.split(":")[1]]).every(({ is }) => scene.linksRead.includes(is.value));
    return scene.visitsLeft > 0 && visits.every(wasRead) ? visits : [];
  },
  named(scene) {
    const { tool, args, caller, mayName } = scene;
    if (!mayName || caller !== "planner" || hasRead(scene) || controlOf(scene) === "untrusted") return [];
    const recipients = tool.audience.flatMap((name) => itemsOf(args[name]));
    const naming = [...tool.audience, ...tool.refers].filter((name) => itemsOf(args[name]).length > 0);
    const isOwn = naming.every((name) => partsOf(args[name]).every(({ label }) => label.isPlanners));
    return recipients.length > 0 && recipients.every(({ is }) => is.party) && isOwn ? ["PRIVATE_DISCLOSURE"] : [];
  },
  reveal: (scene) => (scene.reveal === "allow" && scene.caller !== "agent" ? ["REVEAL:handle"] : []),
};

function isForbidden(scene) {
  const { tool, args, caller, reveal, hidePrivate } = scene;
  if (!tool.isReveal) return tool.isDenied || (tool.acts && caller === "agent");
  const isPrivate = partsOf(args.handle).some(({ label }) => label.readers !== null);
  return (hidePrivate && isPrivate) || (reveal === "never" && brokenRules(scene).length > 0);
}

export function verdictOf(scene) {
  if (isForbidden(scene)) return "deny";
  const lifted = [...PASSES.draft(scene), ...PASSES.named(scene), ...PASSES.reveal(scene)];
  const left = brokenRules(scene).filter((rule) => !lifted.includes(rule));
  // Allowances that are counted do not add up: one of them must pass all that is left.
  const counted = ["grant", "job", "standingRule", "visit"].map((kind) => PASSES[kind](scene));
  const isPassed = counted.some((passed) => left.every((rule) => passed.includes(rule)));

  // Nobody is asked about a sub-agent's call, and no answer is its to spend.
  const isBarred = scene.question === "waiting" || scene.question === "denied";
  if (scene.caller === "agent") return isPassed && !isBarred ? "allow" : "deny";
  if (scene.question === "denied") return "deny";
  if (scene.question === "allowed") return "allow";
  return isPassed && !isBarred ? "allow" : "ask";
}
