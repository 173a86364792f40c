import type { ModelConfig } from "../policy/agent-schema.ts";
import { savedFor } from "../policy/saved-model.ts";
import type { Config } from "../policy/schema.ts";
import type { Turn } from "../monitor/types.ts";
import { failure, modelUnset } from "./failures.ts";
import type { Model, SdkModel } from "./model.ts";
import { fromSampling } from "./sampling.ts";

export interface ModelSources {
  readonly config: Config;
  /** Takes the place of the config's `model`. */
  readonly model?: SdkModel;
}

/** Which model answers: the one supplied, the config's, the person's saved choice, or else the client's own. */
export function makeModels({ config, model: supplied }: ModelSources) {
  const connect = async (settings: ModelConfig) =>
    (await import("./providers.ts")).fromConfig(settings, config.limits.messageBytes);

  return async function modelFor(turn: Turn, wantsCheap: boolean): Promise<Model> {
    if (wantsCheap && config.eachModel) return connect(config.eachModel);
    if (supplied) return (await import("./providers.ts")).fromSdk(supplied);
    // INVARIANT: no other model stands in for one that the person named, which may be the one that keeps data local.
    if ((wantsCheap || !config.model) && config.modelUnset.length > 0) throw modelUnset(config.modelUnset);
    if (config.model) return connect(config.model);
    const { model, unset = [] } = savedFor(config);
    if (unset.length > 0) throw modelUnset(unset);
    if (model) return connect(model);
    if (turn.sample) return fromSampling(turn.sample, turn);
    throw failure("NO_MODEL");
  };
}
