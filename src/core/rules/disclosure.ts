import { audienceOf } from "./audience.ts";
import type { Fault, Judged } from "../decision.ts";
import { isPrivate, isUntrusted, joinAll, TRUSTED, type Label } from "../label.ts";
import { isLinkAsItStood } from "../text/own-links.ts";
import { isInsider } from "../text/party.ts";
import { argumentOf, valuesAt } from "../json/template.ts";
import { labelOf, plainArgs } from "../value.ts";

/** Stands among a disclosure's carriers for the context, and for the conditions in a plan. */
export const CONTROL = "@control";

/** The recipients who would learn private data from an outward call. No parties means anyone. */
export function disclosures(call: Judged): Fault[] {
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
  const mayRead = (party: string) => readers.includes(party) || isInsider(party, call.insiders);
  const parties = members.flatMap((member) => member.parties?.filter((party) => !mayRead(party)) ?? [member.text]);
  if (members.length > 0 && parties.length === 0) return [];
  const isNews = ({ label }: { label: Label }) =>
    isPrivate(label) && (parties.length === 0 || parties.some((party) => !label.readers?.includes(party)));
  // An address that was copied from private data is private too, but is seldom what the person cares about.
  const news = carried.filter(isNews).map((it) => it.argument);
  const argument = news.find((name) => !input.audience.includes(name)) ?? news[0];
  const carriers = ambient.some((label) => isNews({ label })) ? [...news, CONTROL] : news;
  return [{ ...(argument !== undefined && { argument }), parties: [...new Set(parties)], carriers }];
}
