import { serverSchema } from "../../src/policy/server-schema.ts";
import { judge } from "../../src/setup/packs/draft/judge.ts";
import { labelFor } from "../../src/setup/packs/draft/label.ts";
import { serverOf } from "../../src/setup/packs/draft/server.ts";

/** The labels that are drafted for these definitions with no model, by tool. */
export function drafted(name, definitions, entry = {}) {
  const server = serverOf(name, serverSchema.parse({ command: "server", ...entry }), definitions);
  return Object.fromEntries(server.tools.map((it) => [it.definition.name, labelFor(server, it, judge(server, it))]));
}
