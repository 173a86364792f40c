// A first label for a tool that has none, for the person to accept or correct.
import { isObject, type JsonObject } from "../core/json/json.ts";
import type { WrittenLabel } from "./label-schema.ts";

const READS = /^(read|list|get|describe|search|find|show|count)(?![a-z])/;

export interface Described {
  readonly name: string;
  readonly description?: string | undefined;
  readonly annotations?: JsonObject | undefined;
}

/** By the server's own hints or, where it gives none, by the tool's name. */
export function seemsToRead({ name, annotations }: Described): boolean {
  const { readOnlyHint, destructiveHint } = isObject(annotations) ? annotations : {};
  return destructiveHint !== true && (readOnlyHint === true || (readOnlyHint === undefined && READS.test(name)));
}

/** For a server that is `local`. INVARIANT: it shows none of a result. */
export function localLabel({ annotations }: Described, onlyReads: boolean): WrittenLabel & JsonObject {
  if (onlyReads) return { access: "bounded" };
  return {
    access: "privileged",
    ...(annotations?.["destructiveHint"] === true && { input: { integrity: "trusted" } }),
  };
}

export const summaryOf = ({ description = "" }: Described): string =>
  description.trim().split("\n", 1).join().slice(0, 200);
