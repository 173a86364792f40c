import { choiceOf, forgetChoice, savedStanding, standingOf, testModel } from "../agent/choice/adopt.ts";
import type { ModelOption } from "../agent/choice/offers.ts";
import { loadConfig, parseConfig } from "../policy/load.ts";
import { withSavedModel } from "../policy/saved-model.ts";
import type { Config } from "../policy/schema.ts";
import { describeUnset } from "../policy/variables.ts";
import { Problem } from "../core/problem.ts";
import { visible } from "../core/text/visible.ts";
import { offerOf, pickModel, providerNamed, PROVIDERS, takeModel } from "../setup/choose-model.ts";
import { openDialogue } from "../setup/init/questions.ts";
import { isTerminal, print, readFlags, requireTerminal, usageError, type Command } from "./command.ts";

function named([word, given, ...more]: string[], baseURL: string | undefined): ModelOption {
  const isWeights = /^hf:|\.gguf$/i.test(word ?? "");
  const provider = isWeights ? "local" : providerNamed(word);
  if (!provider || more.length > 0) throw usageError(`Give a provider (${PROVIDERS.join(", ")}) and a model's name.`);
  return offerOf(choiceOf({ provider, name: isWeights ? word : given, baseURL }));
}

function show(config: Config, asJson?: boolean): void {
  const standing = config.model ? standingOf(config.model) : savedStanding();
  const from = config.model ? "config" : "saved";
  if (config.modelUnset.length > 0) {
    throw new Problem("NO_MODEL", `The config's model cannot be used: ${describeUnset(config.modelUnset)}.`, "Set it.");
  }
  if (asJson) return print(JSON.stringify({ model: standing ? { ...standing, from } : null }, null, 2));
  if (!standing) return print("No model is set up for the sub-agent.");
  const { name, provider, goesTo, problem } = standing;
  print(visible(`${config.model ? "This config's own model" : "Your model"} is ${name} (${provider}). ${goesTo}`));
  if (problem) print(visible(`It cannot be used: ${problem}.`));
}

export const run: Command = async (argv) => {
  const flag = { type: "boolean" } as const;
  const options = {
    url: { type: "string" },
    yes: { ...flag, short: "y" },
    test: flag,
    remove: flag,
    json: flag,
  } as const;
  const { values: flags, positionals } = readFlags(argv, options);
  const config = flags.config === undefined ? parseConfig({}, "(none)") : loadConfig(flags.config);
  if (flags.remove) {
    requireTerminal("change the model");
    forgetChoice();
    print("No model is saved now. What was downloaded is kept.");
    return 0;
  }
  const given = positionals.length > 0 ? named(positionals, flags.url) : undefined;
  if (given || flags.yes) requireTerminal("change the model");
  if (!given) show(config, flags.json);
  if (flags.test && !given) {
    const { model, modelUnset } = withSavedModel(config);
    if (!model || modelUnset.length > 0) return 1;
    print(await testModel(model));
    return 0;
  }
  if (!given && (flags.json || !isTerminal())) {
    if (!flags.json) print("To choose one, run `sheepfold model` in a terminal, or open Model in `sheepfold console`.");
    return 0;
  }

  const dialogue = openDialogue();
  try {
    const own = [config.model, config.eachModel].flatMap((it) => (it?.provider === "local" ? [it] : []));
    const ofConfig = own.map((model): ModelOption => ({ ...offerOf(model), isForConfig: true }));
    const offers = given ? [given] : ofConfig.length > 0 ? ofConfig : [await pickModel(dialogue.ask)];
    for (const offer of offers) {
      if (offer && (await takeModel(offer, flags.yes ? undefined : dialogue.ask))) continue;
      print("Nothing was changed.");
      return offer ? 1 : 0;
    }
    return 0;
  } finally {
    dialogue.close();
  }
};
