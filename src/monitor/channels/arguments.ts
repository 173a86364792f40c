// The labelled arguments of a request for a resource, a prompt or a completion.
import { UriTemplate } from "@modelcontextprotocol/server";
import type { ForPlanner } from "../../core/for-planner.ts";
import { concat } from "../../core/handles.ts";
import { mapValues, own, type JsonObject } from "../../core/json/json.ts";
import { TRUSTED, type Label } from "../../core/label.ts";
import { labelled, objectOf, type Args, type Labelled } from "../../core/value.ts";
import { argumentsOf, positional, variablesOf } from "../release/listed.ts";
import type { Entry } from "./listings.ts";

/** What a server listed is on its way back to that server, which knows it already. */
const echoed = ({ label }: Entry): Label => ({ ...label, readers: null });

export const listedId = (entry: Entry): Labelled => labelled(entry.id, echoed(entry));

export const writtenUri = (uri: ForPlanner<string>): Labelled => labelled(uri, TRUSTED);

/** A template's URI, with the planner's values for its variables in order. Throws if they do not fit. */
export function filledTemplate(template: Entry, values: readonly string[]): Labelled {
  const variables = Object.fromEntries(variablesOf(template).map((name, index) => [name, values[index] ?? ""]));
  return labelled(new UriTemplate(template.id).expand(variables), echoed(template));
}

/** The planner knows a hidden prompt's arguments only by their position. */
export function promptArguments(prompt: Entry, isShown: boolean, expanded: Args): Args {
  const given = mapValues(expanded, (value) => concat([value]));
  const ownNames = argumentsOf(prompt).flatMap((it, index) => {
    const value = own(given, positional(index));
    return value ? [[it["name"] as string, value] as const] : [];
  });
  const named = isShown ? objectOf(given, TRUSTED) : objectOf(Object.fromEntries(ownNames), echoed(prompt));
  return { name: listedId(prompt), arguments: named };
}

/** `prompt` is the shown prompt that the request refers to, unless it refers to a resource. */
export function completionArguments({ ref, argument = null, context }: ForPlanner, prompt: Entry | undefined): Args {
  const sent = {
    ref: prompt ? { ...(ref as JsonObject), name: prompt.id } : ref,
    argument,
    ...(context !== undefined && { context }),
  };
  return mapValues(sent as JsonObject, (value) => labelled(value, TRUSTED));
}
