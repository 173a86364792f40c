import { join } from "node:path";
import { loadPack, shippedNames } from "../../src/policy/load.ts";
import { packsFolder } from "../../src/policy/places.ts";

export const shippedPacks = () =>
  Object.fromEntries(shippedNames().map((name) => [name, loadPack(join(packsFolder, `${name}.json`))]));
