// Where the embedded model's files are: all in the home folder, except weights that a config names by path.
import { join } from "node:path";
import { HUB_REFERENCE } from "../../policy/agent-schema.ts";
import { modelFolder } from "../../policy/saved-model.ts";
import lock from "./runtime-lock.json" with { type: "json" };

/** It is renamed into place when it is whole. */
export const runtimeFolder = (): string =>
  join(modelFolder(), `runtime-${lock.version}-${process.platform}-${process.arch}`);

export const weightsFolder = (): string => join(modelFolder(), "weights");

export function weightsFile(name: string): string {
  const [, repository, file] = HUB_REFERENCE.exec(name) ?? [];
  return repository && file ? join(weightsFolder(), repository, file) : name;
}

/** Names the model that a query last found missing, so that the person can be offered it. */
export const wantedFile = (): string => join(modelFolder(), "wanted.txt");
