import { audienceOf, type Member } from "./audience.ts";
import type { Call } from "../decision.ts";
import { own } from "../json/json.ts";
import { flowsTo, isPrivate, isUntrusted, joinAll, TRUSTED, UNKNOWN, type Label } from "../label.ts";
import { isLinkAsItStood } from "../text/own-links.ts";
import { isInsider } from "../text/party.ts";
import type { Fault } from "./rule.ts";
import { argumentOf, valuesAt } from "../json/template.ts";
import { labelOf, plainArgs } from "../value.ts";

/** Whether a planner that has read nothing untrusted wrote every recipient, and named every file, by itself. */
function isNamed(call: Call, members: readonly Member[], referring: readonly string[]): boolean {
  if (!call.mayName || isUntrusted(call.context) || members.length === 0) return false;
  const labelFor = (name: string) => labelOf(own(call.args, name)?.labels ?? { label: UNKNOWN });
  const isWritten = (name: string) => flowsTo(labelFor(name), TRUSTED) && labelFor(name).sources.length === 0;
  const naming = members.flatMap(({ from }) => from.map(({ argument }) => argument));
  return members.every(({ parties }) => parties) && [...naming, ...referring].every(isWritten);
}

/** The recipients who would learn private data from an outward call. No parties means anyone. */
export function disclosures(call: Call): Fault[] {
  const { input } = call.tool;
  const values = plainArgs(call.args);
  const referring = input.refers.filter((name) => valuesAt(name, values).length > 0).map(argumentOf);
  const members = audienceOf(call);
  // A link as it stood tells its own host nothing, but would tell a second recipient.
  const opened = members.length === 1 ? input.audience : [];
  const carried = Object.entries(call.args).map(([argument, arg]) => {
    const label = opened.includes(argument) && isLinkAsItStood(arg) ? TRUSTED : labelOf(arg.labels);
    return { argument, label: referring.includes(argument) ? { ...label, readers: [] } : label };
  });
  // Until it has read untrusted text, the planner's own words are its to send.
  const ambient = [isUntrusted(call.context) ? call.context : TRUSTED, call.conditions ?? TRUSTED];
  const { readers } = joinAll([...ambient, ...carried.map(({ label }) => label)]);
  if (readers === null) return [];

  if (members.length === 0 && input.unaddressed === "private") return [];
  if (isNamed(call, members, referring)) return [];
  const mayRead = (party: string) => readers.includes(party) || isInsider(party, call.insiders);
  const parties = members.flatMap((member) => member.parties?.filter((party) => !mayRead(party)) ?? [member.text]);
  if (members.length > 0 && parties.length === 0) return [];
  const isNews = ({ label }: { label: Label }) =>
    isPrivate(label) && (parties.length === 0 || parties.some((party) => !label.readers?.includes(party)));
  // An address that was copied from private data is private too, but is seldom what the person cares about.
  const news = carried.filter(isNews).map((it) => it.argument);
  const argument = news.find((name) => !input.audience.includes(name)) ?? news[0];
  return [{ ...(argument !== undefined && { argument }), parties: [...new Set(parties)] }];
}
