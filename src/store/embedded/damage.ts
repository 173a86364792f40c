// What the person is told when the store's state cannot be relied on.
import { words } from "../../core/for-planner.ts";
import { fromSetup } from "../../core/known-words.ts";
import { Refusal } from "../../core/refusal.ts";

export const damaged = (folder: string): Refusal =>
  new Refusal(
    "STORE_FAILED",
    words`The store's state in ${fromSetup(folder)} is damaged, so what each chat has read is not known.`,
    "Close your clients, move that folder away or restore it from a backup, and start new chats. A new store has no handles, grants, marks or pins.",
  );

export const removed = (): Refusal =>
  new Refusal(
    "STORE_FAILED",
    "The proxy's store was deleted or replaced while it ran, so what this chat has read is not known.",
    "Tell the person to restart the client and start a new chat. Do not repeat an action.",
  );

export const handlesLost = (path: string): string =>
  `${path} was damaged, so earlier handles were lost. It is set aside as ${path}.damaged, which \`sheepfold forget\` deletes.`;
