// What an allowance or an endorsement lets happen. A question's offer and the State page's list both use these sentences.
import type { Allowance } from "../core/allowances/allowance.ts";
import type { StandingRule } from "../core/allowances/from-config.ts";
import { asText, own, type Json } from "../core/json/json.ts";
import { warningFor } from "../policy/trust-warning.ts";
import { kindOfSource } from "../policy/trusted.ts";
import { digestOf } from "../store/ids.ts";
import type { Person } from "../store/types.ts";
import type { Detail } from "./detail.ts";
import { listed, quote, quoteAddress, type Sentence } from "./sentence.ts";
import { sourcesAt } from "./sources.ts";

/** INVARIANT: nothing that is allowed hides behind "and 3 more". */
const all = (items: readonly Sentence[]): Sentence => listed(items, Infinity);
const addresses = (parties: readonly string[]): Sentence => all([...new Set(parties)].map((it) => [quoteAddress(it)]));
const named = (argument: string): Sentence => [/^[\w.-]+$/.test(argument) ? argument : quote(argument)];
const shown = (value: Json): Sentence => all([value].flat().map((it) => [quoteAddress(asText(it))]));

async function namesOf(person: Person, ids: readonly string[]): Promise<Sentence[]> {
  const found = await sourcesAt(person, ids);
  return found.length > 0 || ids.length === 0 ? found.map(({ name }) => name) : [["a text that is no longer stored"]];
}

/** The arguments of the question's call whose values the allowance's parties know. */
function knownArguments({ knows }: Allowance, detail: Detail | undefined): Sentence[] {
  const args = Object.entries(detail?.args ?? {}).filter(([, { value }]) => knows?.values.includes(digestOf(value)));
  return args.length > 0 ? [["the same ", ...all(args.map(([name]) => named(name)))]] : [];
}

function grantInWords({ tool = "", args, discloses = [] }: Allowance, detail: Detail | undefined): Sentence {
  const terms = Object.entries(args).map(([name, { digest }]): Sentence => {
    const value = own(detail?.args ?? {}, name)?.value;
    if (digest === undefined) return ["any ", ...named(name)];
    return value === undefined || (Array.isArray(value) && value.length === 0)
      ? ["the same ", ...named(name)]
      : [...named(name), " ", ...shown(value)];
  });
  const carriers = [...new Set(discloses)].map((it) =>
    Object.hasOwn(args, it) ? named(it) : ["whatever the assistant writes"],
  );
  const told = carriers.length > 0 ? [", even with private data in ", ...all(carriers)] : [];
  return [`Use ${tool} with `, ...(terms.length > 0 ? all(terms) : ["no arguments"]), ...told, "."];
}

async function siteInWords(person: Person, it: Allowance, detail: Detail | undefined): Promise<Sentence> {
  const site = detail?.offer.site?.address;
  const told = [
    ...(await namesOf(person, it.knows?.sources ?? [])),
    ...knownArguments(it, detail),
    ...(it.knows?.context ? [["all that the assistant has read so far"]] : []),
    ["what you tell the assistant"],
    ["whatever comes back from its addresses"],
  ];
  return [
    "Work with ",
    site === undefined ? "one site" : quoteAddress(site.replace(/^https:\/\//, "")),
    " in this chat: open its pages and send to it. It may get ",
    ...all(told),
    ". A call that says it pays, deletes, shares or runs code still asks.",
  ];
}

function valueInWords({ id, tool }: Allowance, detail: Detail | undefined): Sentence {
  const found = detail?.offer.values.find(({ key }) => key === id);
  const what = found ? [...shown(found.value), " as ", ...named(found.argument)] : ["one value"];
  return ["Accept ", ...what, tool ? ` in ${tool}` : "", " in this chat."];
}

function draftInWords({ place, tool }: Allowance): Sentence {
  const what =
    tool === undefined ? "Edit source files in " : "Run the commands that you allowed, until the next edit, in ";
  return [what, quoteAddress(place?.project ?? ""), "."];
}

/** `detail` is that of the question which made it, while that is stored. */
export async function allowanceInWords(person: Person, it: Allowance, detail: Detail | undefined): Promise<Sentence> {
  switch (it.kind) {
    case "site":
      return siteInWords(person, it, detail);
    case "value":
      return valueInWords(it, detail);
    case "draft":
      return draftInWords(it);
    case "reader": {
      const parties = detail?.offer.recipients?.filter((party) => it.knows?.parties.includes(digestOf(party))) ?? [];
      const [what = ["the same values"]] = knownArguments(it, detail);
      return [
        "Let ",
        ...(parties.length > 0 ? addresses(parties) : ["a recipient"]),
        " get ",
        ...what,
        " again in this chat.",
      ];
    }
    default:
      return grantInWords(it, detail);
  }
}

export function stepInWords(tool: string, bounds: Readonly<Record<string, string>>): Sentence {
  const free = Object.entries(bounds).map(([name, bound]) => [...named(name), `: ${bound}`]);
  return [`Take a job's step with ${tool} once`, ...(free.length > 0 ? [", with ", ...all(free)] : []), "."];
}

export const endorsementInWords = async (person: Person, sources: readonly string[]): Promise<Sentence> => [
  "Vouch for ",
  ...all(await namesOf(person, sources)),
  " in this chat, having read all of it.",
];

export const vouchInWords = async (person: Person, stored: string): Promise<Sentence> => [
  "Vouch for what you read of ",
  ...all(await namesOf(person, [stored])),
  ", in every chat, while it is unchanged.",
];

export const insidersInWords = (parties: readonly string[]): Sentence => [
  "Always let ",
  ...addresses(parties),
  " receive private data.",
];

export function standingInWords({ tool, payees, max, perDay, currency }: StandingRule): Sentence {
  const sum = (amount: number) => [`${amount}`, ...(currency ? [" ", quoteAddress(currency)] : [])];
  const each = max < perDay ? [", and ", ...sum(max), " at a time,"] : [];
  return ["From now on pay up to ", ...sum(perDay), " a day", ...each, " to ", ...addresses(payees), ` with ${tool}.`];
}

export function trustedInWords(entry: string): Sentence {
  const what = ({ path: "folder", url: "site", id: "repository" } as Record<string, string>)[
    kindOfSource(entry) ?? "id"
  ];
  const warning = warningFor(entry);
  return [`Trust this ${what ?? "server"} from now on: ${entry}${warning ? ` (Warning: ${warning})` : ""}`];
}
