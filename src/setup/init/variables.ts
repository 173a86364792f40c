import { createHash } from "node:crypto";
import { dirname, resolve } from "node:path";
import { mapValues } from "../../core/json/json.ts";
import { CLIENTS } from "../known-clients.ts";
import type { ClientName, System } from "../../policy/client-files.ts";
import { escapedVariables } from "../../policy/edit.ts";
import { expandVariables, FROM_CLIENT } from "../../policy/variables.ts";

/** Variables that the proxy's entry must be given, each with the client's own reference to its value. */
export type Forwards = Record<string, string>;

const NAMED = /^(?:\$(\w+)|(?:\$\{(?:env:)?|\{env:)([A-Za-z_]\w*)(:-[^}]*)?\})$/;
const OF_THE_EDITOR = /^\$\{(workspace\w+|userHome|pathSeparator|cwd|execPath)\}$/;

/** A variable for what only the client can work out, such as `${input:token}`. The hash keeps `a-b` and `a_b` apart. */
function nameFor(reference: string): string {
  const words = reference.match(/[A-Za-z0-9]+/g)?.slice(0, reference.includes(":-") ? 1 : 4) ?? [];
  const hash = createHash("sha256").update(reference).digest("hex").slice(0, 4);
  return ["SHEEPFOLD", ...words, hash].join("_").toUpperCase();
}

function variableIn(reference: string): { name?: string; fallback: string } {
  const [, bare, braced, fallback = ""] = (!OF_THE_EDITOR.test(reference) && NAMED.exec(reference)) || [];
  return { name: bare ?? braced, fallback };
}

/** The config's way to name what the client makes of a reference. Under its own name, it also works from a shell. */
function forward(reference: string, forwards: Forwards): string {
  const { name, fallback } = variableIn(reference);
  if (name !== undefined && (forwards[FROM_CLIENT + name] ??= reference) === reference) return `\${${name}${fallback}}`;
  forwards[nameFor(reference)] = reference;
  return `\${${nameFor(reference)}}`;
}

/**
 * Rewrites strings of a client's config for the proxy's. No value is looked up: the client still resolves its own
 * references, in the proxy's entry, so a secret stays wherever it was kept. All else stays text.
 */
export function makeConverter(client: ClientName, forwards: Forwards, { env }: System) {
  const { expands } = CLIENTS[client];
  /** `own` is the server's `env`, for a string that is outside it. */
  return function convert(text: string, own: Readonly<Record<string, string | null>> = {}): string {
    let [result, done] = ["", 0];
    for (const { 0: reference, index } of expands ? text.matchAll(expands) : []) {
      const { name, fallback } = variableIn(reference);
      const given = name !== undefined && Object.hasOwn(own, name) ? own[name] : undefined;
      // The client has no such variable and leaves it as it is, for the server or a shell to expand.
      const isLocal = typeof given === "string" ? !given.includes(name ?? "") : /^[a-z_]+$/.test(name ?? "");
      const isUnset = env[name ?? ""] === undefined && !fallback && !reference.includes("{env:");
      const fromOwn = client === "copilot" && typeof given === "string" ? given : undefined;
      if (fromOwn === undefined && isLocal && isUnset) continue;
      // `$${` would be an escape, so dollar signs before a reference go with it.
      const before = text.slice(done, index).replace(/\$+$/, "");
      const whole = text.slice(done + before.length, index) + reference;
      result += escapedVariables(before);
      result += fromOwn !== undefined && whole === reference ? convert(fromOwn) : forward(whole, forwards);
      done = index + reference.length;
    }
    return result + escapedVariables(text.slice(done));
  };
}

/** An entry's variables, for an entry in another file. OpenCode looks for `{file:key}` beside the file that says it. */
export const forwardsOf = ({ file, forwards }: { file: string; forwards: Readonly<Forwards> }): Forwards =>
  mapValues(forwards, (reference) =>
    reference.replace(/^\{file:(?!~)(.+)\}$/, (_, path: string) => `{file:${resolve(dirname(file), path)}}`),
  );

/** Has the client pass on the variables that a string of the proxy's own needs, such as the model's key. */
export function forwardOwn(text: string, client: ClientName, forwards: Forwards): void {
  const { reference } = CLIENTS[client];
  for (const { name } of expandVariables(text, {}).unset) {
    if (reference) forwards[FROM_CLIENT + name] ??= reference(name);
    else forwards[name] ??= `\${${name}}`;
  }
}
