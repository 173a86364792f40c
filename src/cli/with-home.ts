import { loadConfig } from "../policy/load.ts";
import { openHome, type Home } from "../monitor/home.ts";
import { Problem } from "../core/problem.ts";
import { answerApproval, type Terms } from "../monitor/questions/answer.ts";
import { findWaiting } from "../monitor/questions/inbox.ts";
import type { Approval, Choice, ContextKey } from "../store/types.ts";
import { usageError } from "./command.ts";

export interface Opened extends Home {
  /** Whether a context belongs to the config that was named. With none named, every one does. */
  readonly covers: (context: ContextKey) => boolean;
}

/** Runs a command on the person's store. */
export async function withHome(file: string | undefined, use: (home: Opened) => Promise<void>): Promise<number> {
  const config = file === undefined ? undefined : loadConfig(file);
  const home = await openHome(config);
  try {
    await use({ ...home, covers: (context) => config === undefined || context.config === config.path });
    return 0;
  } finally {
    await home.close();
  }
}

const gone = () =>
  new Problem("NOT_WAITING", "No call waits under that id.", "`sheepfold approvals` lists those that do.");

export async function waitingCall({ person }: Home, [id, ...more]: string[]): Promise<Approval> {
  if (id === undefined || more.length > 0) throw usageError("Give one id from `sheepfold approvals`.");
  const approval = await findWaiting(person, id);
  if (!approval) throw gone();
  return approval;
}

export async function answer(home: Home, approval: Approval, choice: Choice, terms?: Terms): Promise<void> {
  if (!(await answerApproval(home, approval, choice, terms))) throw gone();
}
