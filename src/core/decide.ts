// The one place where a call is allowed, asked about or denied, whoever makes it.
import { applies, confirmationOf, passes, type Allowance } from "./allowances/allowance.ts";
import { fromConfig, paymentIn, visits } from "./allowances/from-config.ts";
import {
  asKnown,
  readerFor,
  readerMadeBy,
  readersAmong,
  relabelled,
  withKnownValues,
  withReaders,
} from "./allowances/readers.ts";
import { isKnownAt, onSite, sitesOf } from "./allowances/site.ts";
import { gainedBy, isStep, stepsTaken } from "./allowances/steps.ts";
import { holds, type Lasting, type Spends } from "./chat-state.ts";
import type { Call, Decision, Finding, Judged, Snapshot } from "./decision.ts";
import { unsafeCleared } from "./endorsement.ts";
import { labelsOfFigures } from "./figures.ts";
import { mapValues, type Json } from "./json/json.ts";
import type { Label } from "./label.ts";
import { hasLapsed, isOpen, meet, type Meeting, type QuestionState } from "./question-life.ts";
import { isShort } from "./rules/argument.ts";
import { controlOf } from "./rules/control.ts";
import { disclosures } from "./rules/disclosure.ts";
import { findingsOf } from "./rules/findings.ts";
import { RULES } from "./rules/rules.ts";
import { isOutward } from "./tool-label.ts";
import { joinedWith, mapLabels, plainArgs, type Args } from "./value.ts";

/** Binds a question to one tool with exact arguments. */
export const digestOfCall = ({ name, target, args }: Call, digest: Snapshot["digest"]): string =>
  digest([name, target ?? null, plainArgs(args)]);

/** Nobody is asked on a sub-agent's behalf: it has read the text that would be doing the asking. */
const mayAsk = ({ caller, unattended }: Call): boolean => caller !== "agent" && !unattended;

/** An argument that holds a private number which the planner was shown takes that number's label. */
function withFigures({ args, tool, caller }: Call, { figures }: Snapshot): Args {
  if (figures.length === 0 || !isOutward(tool) || caller === "agent") return args;
  const labels = labelsOfFigures(Object.values(args), figures);
  return Object.fromEntries(Object.entries(args).map(([name, arg], at) => [name, joinedWith(arg, labels[at])]));
}

/** What is due to endorsed sources alone counts as trusted. Gives the same call if nothing in it is. */
function withEndorsements(call: Judged, sources: readonly string[]): Judged {
  if (sources.length === 0) return call;
  const { context, conditions, committed, args } = call;
  let isChanged = false;
  function cleared(label: Label): Label {
    const made = unsafeCleared(label, sources);
    isChanged ||= made !== label;
    return made;
  }
  const endorsed = {
    ...call,
    context: cleared(context),
    conditions: conditions && cleared(conditions),
    committed: committed && { ...committed, context: cleared(committed.context) },
    args: mapValues(args, (arg) => ({ ...arg, labels: mapLabels(arg.labels, cleared) })),
  };
  return isChanged ? endorsed : call;
}

/** What chose the call's arguments. A committed step's old control counts only if it fixed all of them. */
function controlOfAll(call: Judged): Label {
  const { committed, args } = call;
  const isAllFixed = committed?.free.length === 0 && Object.keys(args).every((name) => committed.fixed.includes(name));
  return controlOf(isAllFixed ? call : { ...call, committed: undefined });
}

interface Passing {
  /** The findings that no unlimited allowance passes. */
  readonly open: readonly Finding[];
  /** INVARIANT: one counted allowance passes all of those, or none is spent and the person is shown them all. */
  readonly counted?: Allowance | undefined;
  readonly unlimited?: Allowance | undefined;
}

function passing(findings: readonly Finding[], allowances: readonly Allowance[]): Passing {
  const unlimited = allowances.filter((it) => it.uses === undefined && findings.some((found) => passes(it, found)));
  const open = findings.filter((found) => !unlimited.some((it) => passes(it, found)));
  const counted = allowances.find((it) => open.length > 0 && open.every((found) => passes(it, found)));
  return { open, counted, unlimited: unlimited[0] };
}

/** The earlier questions about this very call. `isInTurn`: it is the next committed step, and breaks no rule. */
function earlierQuestions(call: Call, snapshot: Snapshot, isInTurn: boolean): Meeting & Pick<Spends, "questions"> {
  const { chat, epoch, now } = snapshot;
  if (!chat.questions.some(({ approval }) => approval.tool === call.name)) return { left: [] };
  const digest = digestOfCall(call, snapshot.digest);
  const seen = chat.questions.filter(({ approval }) => approval.digest === digest);
  // The planner committed to this step before the question was asked, so the step runs and the question is withdrawn.
  const isNeedless = (it: QuestionState) => isInTurn && it.state === "waiting" && it.askedAfterCommitments === epoch;
  const live = seen.filter((it) => it.expiresAt > now && !hasLapsed(it, epoch) && !isNeedless(it));
  const own = mayAsk(call) ? live.find((it) => isOpen(it) && it.step === call.step) : undefined;
  const meeting = meet(live, own, epoch, now);
  return seen.length > 0 ? { ...meeting, questions: { digest, seen, left: meeting.left } } : meeting;
}

/** An allowed disclosure makes a reader. The reply to the call, which may repeat any of it, is then known to them too. */
function withDisclosure(
  allowed: Required<Pick<Decision, "judged" | "sent" | "question">> & Decision,
  snapshot: Snapshot,
): Decision {
  const { judged, sent, spends, question } = allowed;
  const { epoch, chatEnds, chat, digest } = snapshot;
  const answered = chat.questions.find(({ approval }) => approval.id === question.id);
  const reader = answered?.makesReader ? readerMadeBy(judged, `r_${question.id}`, digest) : undefined;
  const readers = [...(reader ? [readerFor(reader)] : []), ...(sent.knownTo ?? [])];
  const args = mapValues(sent.args, (arg) => relabelled(arg, (label) => withReaders(label, readers)));
  const adds = reader && { ...reader, detail: answered?.approval.detail, epoch, until: chatEnds };
  return { ...allowed, sent: { ...sent, args }, spends: { ...spends, adds } };
}

function weigh(snapshot: Snapshot, call: Call): Decision {
  const { context, insiders, reveal, hidePrivate, isUnexposed, chat, digest } = snapshot;
  const isAgent = call.caller === "agent";
  const stored = isAgent ? [] : chat.allowances.filter((it) => holds(it, snapshot));
  const endorsed = isAgent ? [] : chat.endorsements.filter((it) => holds(it, snapshot)).map(({ source }) => source);
  const steps = stepsTaken(stored.filter(isStep), call, digest);
  const step = steps.at(-1);

  const grants = stored.filter(({ kind }) => kind === "grant" || kind === "draft");
  const values = stored.filter(({ kind }) => kind === "value");
  let confirmedBy: Allowance | undefined;
  function isConfirmed(argument: string, value: Json): boolean {
    const found =
      values.length > 0 && isShort(value)
        ? values.find(({ id }) => id === confirmationOf(call, argument, value, digest))
        : undefined;
    confirmedBy ??= found;
    return found !== undefined;
  }

  const given: Judged = {
    context,
    insiders,
    reveal,
    hidePrivate,
    isUnexposed,
    isPublicLink: snapshot.isPublicLink,
    bringsUntrusted: snapshot.bringsUntrusted,
    amendments: snapshot.amendments,
    isConfirmed,
    isKnownAt: (host, label) => isKnownAt(stored, host, label, digest),
    committed: step && gainedBy(step, call, snapshot),
    ...call,
    args: withFigures(call, snapshot),
  };
  const [readers, sites] = [readersAmong(given, stored, digest), sitesOf(call, stored, digest)];
  const knowing = [...readers.map(({ allowance }) => allowance), ...sites];
  const told = knowing.length > 0 ? { ...given, args: withKnownValues(given.args, knowing, digest) } : given;
  const cleared = withEndorsements(told, endorsed);
  const judged =
    knowing.length + values.length > 0 ? { ...cleared, asKnown: asKnown(cleared, readers, sites) } : cleared;
  const findings = findingsOf(judged);
  const about = { judged, sent: { args: told.args, control: controlOfAll(given), knownTo: sites.map(readerFor) } };
  if (findings.some(({ rule }) => RULES[rule].denies)) return { verdict: "deny", findings, spends: {}, ...about };

  const visit = findings.some(({ rule }) => rule === "UNTRUSTED_URL") ? [visits(judged, snapshot)] : [];
  const persons = findings.length === 0 || isAgent ? [] : [...fromConfig(judged, snapshot), ...grants];
  const ofSites = sites.map((site) => onSite(site, judged, findings, snapshot));
  const offered = [...(step ? [step] : []), ...visit, ...persons, ...ofSites];
  const { open, counted, unlimited } = passing(
    findings,
    offered.filter((it) => applies(it, judged, snapshot)),
  );
  const isPassed = open.length === 0 || counted !== undefined;
  if (!isPassed && !mayAsk(call)) return { verdict: "deny", findings: open, spends: {}, ...about };

  const isInTurn = step !== undefined && (open.length === 0 || counted === step);
  const { question, questions } = earlierQuestions(call, snapshot, isInTurn);
  const uses = (all: readonly (Allowance & Lasting)[]) =>
    all.map((allowance) => ({ allowance, isStored: allowance.kind !== "visits" }));
  if (question?.is === "allowed") {
    const allowed = {
      verdict: "allow",
      findings: [],
      spends: { questions, uses: uses(steps) },
      question,
      ...about,
    } as const;
    return open.some(({ rule }) => rule === "PRIVATE_DISCLOSURE") ? withDisclosure(allowed, snapshot) : allowed;
  }
  if (question || !isPassed) {
    const verdict = question?.is === "denied" || !mayAsk(call) ? "deny" : "ask";
    return {
      verdict,
      findings: open,
      spends: { questions },
      ifAllowed: uses(steps),
      ...(question && { question }),
      ...about,
    };
  }
  const spends: Spends = {
    questions,
    uses: uses([...steps, ...[...visit, ...stored].filter((it) => it === counted && it !== step)]),
    payment: counted?.kind === "standing_rule" ? paymentIn(judged) : undefined,
  };
  const knownBy =
    knowing.length > 0 && isOutward(call.tool) && disclosures(cleared).length > 0 ? knowing[0] : undefined;
  const by = counted ?? unlimited ?? confirmedBy ?? knownBy ?? (cleared === told ? undefined : "endorsement");
  return { verdict: "allow", findings: [], spends, by, ...about };
}

/** Weighs every rule, allowance, endorsement and earlier question. INVARIANT: nothing changes its verdict later. */
export function decide(snapshot: Snapshot, call: Call): Decision {
  try {
    return weigh(snapshot, call);
  } catch {
    return { verdict: "deny", findings: [{ rule: "GATE_ERROR" }], spends: {} };
  }
}
