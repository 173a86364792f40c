// The choice of a model at a terminal, for `sheepfold model` and `init`.
import { choiceOf, planAdoption, withKey } from "../agent/choice/adopt.ts";
import { findOffers, goesTo, type ModelOption } from "../agent/choice/offers.ts";
import { KEY_VARIABLES, type ModelConfig } from "../policy/agent-schema.ts";
import { modelFolder, USUAL_NAMES } from "../policy/saved-model.ts";
import { Problem } from "../core/problem.ts";
import { agrees, say, type Ask } from "./init/questions.ts";

export const PROVIDERS = ["local", "anthropic", "openai", "google", "openai-compatible"] as const;
export const providerNamed = (word?: string) => PROVIDERS.find((it) => it === word);

export const offerOf = (model: ModelConfig): ModelOption => ({ title: model.name, goesTo: goesTo(model), model });

async function describe(ask: Ask, provider: ModelConfig["provider"]): Promise<ModelOption> {
  const usual = provider === "local" ? "Qwen3.5-4B" : USUAL_NAMES[provider];
  const baseURL = provider === "openai-compatible" ? await ask("Base URL (such as http://127.0.0.1:8080/v1):") : "";
  const what = provider === "local" ? "A .gguf file, or hf:OWNER/REPOSITORY/FILE.gguf" : "Model name";
  const name = await ask(`${what}${usual ? ` (Enter for ${usual})` : ""}:`);
  const variable = KEY_VARIABLES[provider];
  const forKey = `API key (not shown; Enter for ${variable ? `$${variable}` : "none"}):`;
  const apiKey = provider === "local" ? "" : await ask(forKey, { secret: true });
  return offerOf(choiceOf({ provider, baseURL, name, apiKey }));
}

/** Lists what the person has, and gives what they pick. Nothing is changed. */
export async function pickModel(ask: Ask): Promise<ModelOption | undefined> {
  const offers = await findOffers();
  say("A second model, which cannot act, reads hidden text to answer questions about it. You can use:");
  for (const [index, offer] of offers.entries()) say(`  ${index + 1}. ${offer.title}. ${offer.goesTo}`);
  for (;;) {
    const answer = await ask(`A number, or a provider (${PROVIDERS.join(", ")}); Enter for none:`);
    if (answer === "") return undefined;
    const [offer, provider] = [offers[Number(answer) - 1], providerNamed(answer)];
    if (offer?.model.apiKey) {
      say("Some clients, such as Claude Desktop, do not get your shell's variables.");
      const copies = await agrees(ask, `Keep a copy of the key in ${modelFolder()}, where no tool can read it?`);
      return copies ? { ...offer, model: withKey(offer.model) } : offer;
    }
    if (offer) return offer;
    try {
      if (provider) return await describe(ask, provider);
    } catch (error) {
      if (!(error instanceof Problem) || error.code === "CANCELLED") throw error;
      say(error.message);
    }
  }
}

function progressBar() {
  let [shownStep, shown] = ["", ""];
  return {
    update(this: void, step: string, done: number, total: number): void {
      const percent = Math.floor((100 * done) / total);
      const line = total > 1 ? `${step} [${"#".repeat(percent / 4).padEnd(25)}] ${percent}%` : `${step}…`;
      if (line !== shown) process.stdout.write(`${shownStep && step !== shownStep ? "\n" : "\r"}${line}`);
      [shownStep, shown] = [step, line];
    },
    end: () => void process.stdout.write(shown && "\n"),
  };
}

/** Asks before it downloads, unless there is no `ask` because the person has agreed already. False if they decline. */
export async function takeModel(offer: ModelOption, ask: Ask | undefined): Promise<boolean> {
  const adoption = await planAdoption(offer.model, { saves: !offer.isForConfig });
  say(offer.goesTo);
  if (adoption.warning) say(adoption.warning);
  if (adoption.fetches.length > 0) {
    say(`It needs ${adoption.fetches.join(" and ")}, in ${modelFolder()}.`);
    if (ask && !(await agrees(ask, "Get that now?"))) return false;
  }
  const bar = progressBar();
  say(await adoption.run(bar.update).finally(bar.end));
  return true;
}
