import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { CLIENTS } from "../setup/known-clients.ts";
import { applyChanges } from "../setup/files.ts";
import { thisSetup, type Report, type Setup } from "../setup/init/adopt.ts";
import { makeDraft } from "../setup/init/draft.ts";
import { askAboutFolders } from "./live/ask-what-is-own.ts";
import { blocksOf, readLedger } from "../setup/ledger.ts";
import { agrees, openDialogue } from "../setup/init/questions.ts";
import { adoptionSteps, undoSteps, type Step } from "../setup/init/steps.ts";
import type { Moved } from "../setup/init/undo.ts";
import { CLIENT_NAMES } from "../policy/client-files.ts";
import { homeFolder } from "../policy/places.ts";
import { choiceFile, savedKey } from "../policy/saved-model.ts";
import type { ModelOption } from "../agent/choice/offers.ts";
import { pickModel, takeModel } from "../setup/choose-model.ts";
import { Problem } from "../core/problem.ts";
import { visible } from "../core/text/visible.ts";
import { print, readFlags, usageError, type Command } from "./command.ts";

function readOptions(argv: string[]) {
  const { values, positionals } = readFlags(argv, {
    client: { type: "string", multiple: true },
    file: { type: "string" },
    yes: { type: "boolean", short: "y" },
    "dry-run": { type: "boolean" },
    check: { type: "boolean" },
    undo: { type: "boolean" },
  });
  if (positionals.length > 0) throw usageError("init takes only flags. Name a client with --client.");
  const clients = values.client?.map((given) => {
    const name = CLIENT_NAMES.find((it) => it === given);
    if (!name) throw usageError(`Unknown client "${given}". The clients are ${CLIENT_NAMES.join(", ")}.`);
    return name;
  });
  return { ...values, clients };
}

/** One file's trouble does not stop the others. */
function attempt(step: Step, work: () => Report): Report | undefined {
  try {
    return work();
  } catch (error) {
    const isSystemError = error instanceof Error && "syscall" in error;
    if (!(error instanceof Problem) && !isSystemError) throw error;
    const next = error instanceof Problem ? error.next : "Nothing was lost. Correct it and run the command again.";
    process.stderr.write(visible(`${CLIENTS[step.client].title}: ${error.message}\n${next}\n`));
    return undefined;
  }
}

/** Shows what the steps would do, and returns those that can be done. */
function preview(steps: readonly Step[], setup: Setup) {
  const draft = makeDraft();
  const reports = steps.map((step) => attempt(step, () => step.run(draft, setup)));
  let heading = "";
  for (const [index, { client, file, folder }] of steps.entries()) {
    for (const line of reports[index]?.lines ?? []) {
      const title = `${CLIENTS[client].title}: ${file}${folder ? ` (for ${folder})` : ""}`;
      if (title !== heading) print(visible((heading = title)));
      print(`  ${visible(line)}`);
    }
  }
  return {
    possible: steps.filter((_, index) => reports[index]),
    hasChanges: draft.changes().length > 0,
    isNewConfig: reports.some((report) => report?.isNewConfig),
  };
}

type Dialogue = ReturnType<typeof openDialogue>;

/** The person's answers for a new config, or undefined if they decline. */
async function consult(dialogue: Dialogue, isNewConfig: boolean) {
  const answers = isNewConfig ? await dialogue.settings() : {};
  const model = isNewConfig && !existsSync(choiceFile()) ? await pickModel(dialogue.ask) : undefined;
  return (await agrees(dialogue.ask, "Make these changes?")) ? { answers, model } : undefined;
}

/** The servers are protected by now, so a model that cannot be set up is left for later. */
async function finishModel(model: ModelOption | undefined, dialogue: Dialogue | undefined): Promise<void> {
  if (model && dialogue) await takeModel(model, dialogue.ask).catch((error: Error) => print(visible(error.message)));
  if (existsSync(choiceFile())) return;
  print("Run `sheepfold model`, so that hidden text can be summarised and searched. It needs no API key.");
}

/** The servers are protected by now, so whatever is not answered is left for later. */
async function askAboutOwn({ ask }: Dialogue, done: readonly Step[], home: string): Promise<void> {
  const blocks = blocksOf(readLedger(home)).filter(({ file }) => done.some((step) => step.file === file));
  try {
    for (const config of new Set(blocks.map((it) => it.config))) await askAboutFolders(ask, config, home);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    if (error.code !== "CANCELLED") print(visible(error.message));
    print("Later, use `sheepfold trust FOLDER` for your own files.");
  }
}

export const run: Command = async (argv) => {
  const options = readOptions(argv);
  const home = homeFolder();
  const setup = thisSetup(home, options.config && resolve(options.config));
  const steps = (options.undo ? undoSteps : adoptionSteps)(options, setup);
  const { possible, hasChanges, isNewConfig } = preview(steps, setup);
  const status = possible.length === steps.length ? 0 : 1;
  if (!hasChanges || options["dry-run"]) {
    if (status === 0)
      print(hasChanges ? "\nDry run: nothing was changed." : `Nothing to ${options.undo ? "undo" : "change"}.`);
    return status;
  }
  print();
  if (!options.yes && !process.stdin.isTTY)
    throw new Problem(
      "NO_TERMINAL",
      "init cannot ask you here. Nothing was changed.",
      "Add --yes, or run it in a terminal.",
    );
  const dialogue = options.yes ? undefined : openDialogue();
  const { answers, model } =
    (dialogue ? await consult(dialogue, isNewConfig) : { answers: {}, model: undefined }) ?? {};
  if (!answers) {
    dialogue?.close();
    print("Nothing was changed.");
    return 1;
  }
  const modelKey = model?.model.apiKey ?? savedKey();
  // Each step is worked out afresh, since a running client may have written to its file during the questions.
  const moved: Moved[] = [];
  const done = possible.filter((step) =>
    attempt(step, () => {
      const draft = makeDraft();
      const report = step.run(draft, { ...setup, answers, modelKey });
      applyChanges(draft.changes());
      moved.push(...(report.moved ?? []));
      return report;
    }),
  );
  if (done.length === possible.length && isNewConfig) await finishModel(model, dialogue);
  if (dialogue && !options.undo) await askAboutOwn(dialogue, done, home);
  if (moved.length > 0 && (dialogue || options.check)) {
    const { tryMoved } = await import("./live/try-moved.ts");
    await tryMoved(moved, home, { ask: dialogue?.ask, isAgreed: options.check }).finally(() => dialogue?.close());
  }
  dialogue?.close();
  if (done.length < possible.length) return 1;
  print(
    options.undo
      ? "Undone. Restart the client."
      : "Done. Restart the client, then run `sheepfold doctor`. To go back: `sheepfold init --undo`.",
  );
  if (!options.undo && /[\\/]_npx[\\/]/.test(setup.launcher.script)) {
    print("This copy is in npx's cache, which may be cleared. Install Sheepfold and run `sheepfold init` again.");
  }
  return status;
};
