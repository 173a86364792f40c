// "Work with this site in this chat". docs/reference/asking-less.md has the argument.
import type { Call, Finding, Judged, RuleCode, Snapshot } from "../decision.ts";
import { mapValues, own, stringsIn, type Json } from "../json/json.ts";
import { valuesAt } from "../json/template.ts";
import { isAmong, type Label } from "../label.ts";
import { parseHost } from "../text/party.ts";
import { isOutward } from "../tool-label.ts";
import { plainArgs, type Labelled } from "../value.ts";
import { findingKey, type Allowance } from "./allowance.ts";
import { readerFor, relabelled, valuesTold, withReaders } from "./readers.ts";

/** Where a label names no audience, an argument of such a name says where the call goes. */
const ADDRESS = /^(url|uri|href|link|address)$/i;
/** A tool whose label names no audience is covered only if it asked, or if its name says that it fetches or signs in. */
const FETCHES = / (get|open|fetch|read|view|visit|browse|navigate|goto|download|login|log in|signin|sign in) /;
/** Words that order an act, also where a site takes its orders by a link. */
const ACTS =
  "pay|checkout|buy|purchase|transfer|withdraw|donate|subscribe|unsubscribe|delete|remove|erase|destroy|purge|wipe|" +
  "cancel|revoke|share|invite|exec|execute|eval";
/** Words that may only name a page when it is read, as in `/orders` or `/install`. */
const TOPICS =
  "payment|payout|charge|refund|withdrawal|donation|order|subscription|deletion|removal|cancell?ation|trash|close|" +
  "sharing|invitation|permission|collaborator|forward|forwarding|publish|upload|execution|run|deploy|deployment|install";
const GRAVE = new RegExp(` (${ACTS}|${TOPICS})s? `);
const STARTS_WITH_ACT = new RegExp(`^ +(${ACTS}) `);
const ABOUT_HOSTS: readonly RuleCode[] = ["UNTRUSTED_LINK", "AGENT_URL", "UNTRUSTED_URL", "PRIVATE_ADDRESS"];

/** As in ` get page `, from `getPage`, `get_page` or `%67et/page`. */
function wordsOf(text: string): string {
  const decoded = text.replace(/%([0-7][\da-f])/gi, (_all, hex: string) => String.fromCodePoint(parseInt(hex, 16)));
  const joined = ` ${decoded.toLowerCase().replace(/[^a-z]+/g, " ")} `;
  return `${joined}${decoded
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/[^a-z]+/g, " ")} `;
}

const ownName = ({ target, name }: Call): string => target?.[1] ?? name;

/** Whether a call's label or its tool's name says that it pays, deletes, shares or executes. */
export function isGrave(call: Call): boolean {
  const { access, input } = call.tool;
  const wantsTrust = (name: string) => (own(input.args, name) ?? input.integrity) === "trusted";
  const refers = input.refers.some((name) => valuesAt(name, plainArgs(call.args)).length > 0);
  if (input.payment || input.integrity === "trusted" || Object.keys(call.args).some(wantsTrust) || refers) return true;
  return access === "privileged" && GRAVE.test(wordsOf(ownName(call)));
}

function originOf(value: Json): string | undefined {
  const url = typeof value === "string" && /^https?:\/\//i.test(value) ? URL.parse(value) : null;
  // Two parsers must agree on the host.
  return url && url.hostname === parseHost(value as string) ? url.origin : undefined;
}

/** As the site gets it: a URL parser drops tabs and line breaks, which could otherwise split a word. */
function afterHost(text: string): string {
  const url = /^https?:\/\//i.test(text) ? URL.parse(text) : null;
  return url ? url.pathname + url.search + url.hash : text;
}

const isOrder = (part: string): boolean => STARTS_WITH_ACT.test(wordsOf(part.replace(/([a-z])([A-Z])/g, "$1 $2")));

function addressesIn({ tool, args }: Call): string[] {
  const { audience } = tool.input;
  return audience.length > 0 ? [...audience] : Object.keys(args).filter((name) => ADDRESS.test(name));
}

/** The one site that a call goes to, as `https://host:port`. Undefined for a call that no site's allowance may cover. */
export function siteOf(call: Call): string | undefined {
  if (!call.target || call.purpose || !isOutward(call.tool) || isGrave(call)) return undefined;
  const [args, addresses] = [plainArgs(call.args), addressesIn(call)];
  // A template or a typed id, such as `github:{owner}/{repo}`, names no site.
  if (addresses.some((it) => !/^[\w-]+$/.test(it))) return undefined;
  const urls = addresses.flatMap((name) => valuesAt(name, args));
  const [site, ...others] = new Set(urls.map(originOf));
  if (site === undefined || others.length > 0) return undefined;
  // One tool can post anything to a site, so the call's own words count too. So does a link such as `/mail/7/delete`.
  const saysGrave =
    call.tool.access === "privileged"
      ? stringsIn(args).some((text) => GRAVE.test(wordsOf(afterHost(text))))
      : stringsIn(urls).some((url) =>
          afterHost(url)
            .split(/[/?#&=;]/)
            .some(isOrder),
        );
  return saysGrave ? undefined : site;
}

/** The allowance for the site of this call. `told` is what else may reach it, besides this call's own values. */
export function siteAllowance(
  call: Judged,
  id: string,
  site: string,
  told: Pick<NonNullable<Allowance["knows"]>, "sources" | "context">,
  digest: Snapshot["digest"],
): Allowance {
  const args = mapValues(call.args, ({ value }) => ({ digest: digest(value) }));
  const knows = { parties: [digest(site)], values: valuesTold(call, digest), ...told };
  return { id, kind: "site", tool: call.name, args, passes: [], knows };
}

/** The allowances for the site that a call goes to. */
export function sitesOf(call: Call, stored: readonly Allowance[], digest: Snapshot["digest"]): Allowance[] {
  const sites = stored.filter(({ kind }) => kind === "site");
  const site = sites.length > 0 ? siteOf(call) : undefined;
  if (site === undefined) return [];
  const isKnownKind = call.tool.input.audience.length > 0 || FETCHES.test(wordsOf(ownName(call)));
  return sites.filter(({ tool, knows }) => (isKnownKind || tool === call.name) && knows?.parties[0] === digest(site));
}

/**
 * A site's allowance, spelled out for the call at hand. An outsider may choose the page and the moment, and write links
 * to the site itself. Any other argument passes only with the value that the person saw.
 */
export function onSite(site: Allowance, call: Judged, findings: readonly Finding[], { digest }: Snapshot): Allowance {
  const host = parseHost(siteOf(call) ?? "");
  function isCovered({ rule, argument = "", parties = [] }: Finding): boolean {
    const isAddress = addressesIn(call).includes(argument);
    const arg = own(call.args, argument);
    if (rule === "UNTRUSTED_CONTROL") return true;
    if (rule === "UNTRUSTED_ARGUMENT")
      return isAddress || (arg !== undefined && own(site.args, argument)?.digest === digest(arg.value));
    // Another port of this machine is another site.
    return (
      ABOUT_HOSTS.includes(rule) && parties.every((it) => it === host) && (rule !== "PRIVATE_ADDRESS" || isAddress)
    );
  }
  // Arguments that nobody declared share one name, so a key passes only if every finding with it is covered.
  const left = findings.filter((it) => !isCovered(it)).map(findingKey);
  const passes = findings.map(findingKey).filter((key) => !left.includes(key));
  return { id: site.id, kind: "site", args: {}, othersAreFree: true, passes };
}

/** A saved link can carry data only to its host. So a link to a site is no leak of what that site may know. */
export const isKnownAt = (
  stored: readonly Allowance[],
  host: string,
  { readers }: Label,
  digest: Snapshot["digest"],
): boolean =>
  stored.some(
    (it) =>
      it.kind === "site" && readers?.includes(readerFor(it)) && it.knows?.parties[0] === digest(`https://${host}`),
  );

/** The value that is stored as `id`. Each part of it that the person has let a site get has that site as a reader. */
export function knownToSites(
  item: Labelled | undefined,
  id: string,
  allowances: readonly Allowance[],
): Labelled | undefined {
  return allowances.reduce((whole, site) => {
    const named = site.knows?.sources?.filter((source) => isAmong(source, [id])) ?? [];
    if (!whole || named.length === 0) return whole;
    const isNamed = (doubts: readonly string[] = []) => named.includes(id) || doubts.some((it) => named.includes(it));
    return relabelled(whole, (label) => (isNamed(label.doubts) ? withReaders(label, [readerFor(site)]) : label));
  }, item);
}
