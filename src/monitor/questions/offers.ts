// What a question offers besides allowing its call once.
import { homedir } from "node:os";
import { basisOf, confirmationOf, confirmedValue } from "../../core/allowances/allowance.ts";
import { paymentIn, standingRuleFor, type Payment } from "../../core/allowances/from-config.ts";
import { GRANT_MINUTES, grantFor } from "../../core/allowances/grant.ts";
import { readerMadeBy } from "../../core/allowances/readers.ts";
import { siteAllowance, siteOf } from "../../core/allowances/site.ts";
import type { Finding, Judged, RuleCode } from "../../core/decision.ts";
import { sourcesAtFault, untrustedSourcesOf } from "../../core/doubts.ts";
import { own } from "../../core/json/json.ts";
import { argumentOf, isTemplate, slotsIn } from "../../core/json/template.ts";
import { isPrivate, isUntrusted } from "../../core/label.ts";
import { doubtfulValues, isShort } from "../../core/rules/argument.ts";
import { audienceOf } from "../../core/rules/audience.ts";
import { CONTROL } from "../../core/rules/disclosure.ts";
import { isPartyPattern } from "../../core/text/party.ts";
import { labelOf } from "../../core/value.ts";
import { isAboutOutsiders, isReveal, type Offer } from "../../explain/detail.ts";
import { fullText, sourcesAt } from "../../explain/sources.ts";
import { isWithin, realPath } from "../../policy/paths.ts";
import type { Config } from "../../policy/schema.ts";
import { digestOf, newId } from "../../store/ids.ts";
import type { Approval, Choice, Person } from "../../store/types.ts";
import type { Loaded } from "../gate/snapshot.ts";
import { helpfulAmong, passesByRule, passesOnSite } from "./helpful.ts";
import { mayBeNewChat } from "./pauses.ts";

/** No grant lets an outsider choose who receives a call, what is shared, or the payee of a tool that wants trusted values. */
export function grantTerms(call: Judged): Required<Pick<Approval, "audience" | "free" | "basis">> | undefined {
  const { tool, args, target, purpose, nameOf } = call;
  if (!target || purpose) return undefined;
  const { input } = tool;
  const accepts = (name: string) => own(input.args, name) ?? input.integrity;
  const decisive = Object.entries(args)
    .filter(([name, { labels }]) => accepts(name) === "trusted" && isUntrusted(labelOf(labels)))
    .map(([name]) => name);
  // A name that nobody declared cannot be kept in the question, so such a call gets no grant.
  const isNameable = (name: string) => !nameOf || nameOf(name) === name;
  if (!decisive.every(isNameable)) return undefined;
  const entries = input.audience.flatMap((it) => (isTemplate(it) ? slotsIn(it) : it.includes(":") ? [] : [it]));
  const audience = [...new Set([...[...entries, ...input.refers].map(argumentOf), ...decisive])];
  const names = new Set([...Object.keys(input.args), ...Object.keys(args).filter(isNameable)]);
  const free = [...names].filter((name) => accepts(name) === "untrusted" && !audience.includes(name));
  return { audience, free, basis: basisOf(call, digestOf) };
}

/** The payment, if a standing rule for its payee would pass this very call, and the person can check that payee. */
function enrollable(loaded: Loaded, call: Judged): Payment | undefined {
  const payment = paymentIn(call);
  const isCheckable = payment && isShort(payment.payee) && isShort(payment.currency ?? 0);
  return isCheckable && passesByRule(loaded, payment) ? payment : undefined;
}

/** The allowance to work with the call's site, if it would pass this very call. It names the call's private sources. */
async function siteFor(loaded: Loaded, call: Judged, findings: readonly Finding[]): Promise<Offer["site"]> {
  const address = siteOf(call);
  if (address === undefined) return undefined;
  const carriers = findings.flatMap((it) => it.carriers ?? []);
  const labels = Object.values(call.args).map((arg) => labelOf(arg.labels));
  const doubts = carriers.length > 0 ? labels.filter(isPrivate).flatMap((label) => label.doubts ?? []) : [];
  const sources = (await sourcesAt(loaded.scope.turn.person, doubts)).map(({ id }) => id);
  const told = { sources, context: carriers.includes(CONTROL) };
  const allowance = siteAllowance(call, newId("w"), address, told, digestOf);
  return passesOnSite(loaded, allowance) ? { address, allowance } : undefined;
}

function revealedText({ args: { handle } }: Judged): string | undefined {
  return handle && fullText(handle);
}

/** Where the findings are due to no source, the next step's may be due to those of this call's text. */
async function readableSources(person: Person, call: Judged, findings: readonly Finding[]): Promise<string[]> {
  const atFault = call.target ? sourcesAtFault(call, findings) : [];
  const found = await sourcesAt(person, atFault.length > 0 ? atFault : untrustedSourcesOf(call.args));
  const readable = found.filter(({ text }) => text !== undefined);
  // A reveal shows one value, and its answer is about that alone.
  const isShown = ({ text }: { text: string | undefined }) => text === revealedText(call);
  return (isReveal({ findings }) ? readable.filter(isShown) : readable).map(({ id }) => id);
}

/** Only hooks report a chat's folder. The home folder is no project, since downloads and mail lie below it. */
function projectOf({ context: { chat } }: Loaded): string | undefined {
  return chat?.project === undefined || isWithin(realPath(homedir()), chat.project) ? undefined : chat.project;
}

async function offerFor(config: Config, loaded: Loaded, call: Judged, findings: readonly Finding[]) {
  const values = findings.flatMap(({ rule, argument }) =>
    rule === "UNTRUSTED_ARGUMENT" && argument !== undefined
      ? doubtfulValues(call, argument).map((value) => ({
          key: confirmationOf(call, argument, value, digestOf),
          argument,
          value,
        }))
      : [],
  );
  const makesReader = findings.some(({ rule }) => rule === "PRIVATE_DISCLOSURE") && readerMadeBy(call, "", digestOf);
  // A standing rule is saved in the config file.
  const payment = config.file === undefined ? undefined : enrollable(loaded, call);
  const terms = grantTerms(call);
  const grant = terms && grantFor("g", { tool: call.name, findings, ...terms }, call.args, digestOf);
  return {
    sources: await readableSources(loaded.scope.turn.person, call, findings),
    values,
    confirmed: values.map(({ key }) => confirmedValue(key, call.name)),
    grant: grant && { allowance: grant, minutes: GRANT_MINUTES },
    payment,
    rule: payment && standingRuleFor(call.name, payment),
    site: await siteFor(loaded, call, findings),
    recipients: makesReader ? audienceOf(call).flatMap(({ parties = [] }) => parties) : undefined,
    project: isReveal({ findings }) ? projectOf(loaded) : undefined,
  } satisfies Offer;
}

function choicesFor(loaded: Loaded, call: Judged, findings: readonly Finding[], offer: Offer): Choice[] {
  const { person } = loaded.scope.turn;
  const has = (...rules: RuleCode[]) => findings.some(({ rule }) => rules.includes(rule));
  const parties = findings.filter(isAboutOutsiders).flatMap((it) => it.parties ?? []);
  const { integrity } = call.context;
  const isContextAtFault =
    has("AGENT_OUTWARD") ||
    (integrity === "untrusted" && !has("REVEAL")) ||
    (integrity === "constrained" && has("UNTRUSTED_CONTROL", "UNTRUSTED_ARGUMENT"));
  const areAddable = parties.length > 0 && parties.every((it) => !it.includes("*") && isPartyPattern(it));
  const offered: [Choice, boolean][] = [
    ["new_chat", isContextAtFault && mayBeNewChat(person, loaded.context)],
    ["allow", true],
    ["deny", true],
    ["draft", offer.project !== undefined],
    ["trust", has("REVEAL") && revealedText(call) !== undefined],
    ["site", offer.site !== undefined],
    ["confirm", offer.values.length > 0],
    ["grant", offer.grant !== undefined],
    ["add_insider", areAddable && !person.insiders.areFixed],
    ["standing_rule", offer.payment !== undefined],
    ["new_chat", isContextAtFault],
    ["vouch", offer.sources.length > 0 && !has("REVEAL")],
    ["trust_source", loaded.request.trustable !== undefined],
  ];
  return [...new Set(offered.filter(([, isOffered]) => isOffered).map(([choice]) => choice))];
}

/** The answers that a question takes, and what they would make. */
export async function answersFor(config: Config, loaded: Loaded, call: Judged, findings: readonly Finding[]) {
  const offer = await offerFor(config, loaded, call, findings);
  const choices = choicesFor(loaded, call, findings, offer);
  return {
    choices,
    offer: { ...offer, helpful: helpfulAmong(choices, loaded, { call, findings, offer }) },
  };
}
