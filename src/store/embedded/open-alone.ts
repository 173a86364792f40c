// A store of an older format is opened only while no other process has it open.
import { isOlderFormat, onceOlderHaveEnded } from "../migration/format.ts";
import { openState, type State } from "./state.ts";

/**
 * lmdb empties its table of readers when a process opens a file that no other has open. So a slot that is still counted
 * after closing and opening again shows another process, on every system, and one that was killed leaves no false sign.
 */
function attempt(folder: string): State | undefined {
  const first = openState(folder);
  if (!isOlderFormat(first.format())) return first;
  first.takeReaderSlot();
  first.close();
  const state = openState(folder);
  if (!state.hasHadReaders() || !isOlderFormat(state.format())) return state;
  state.close();
  return undefined;
}

export const openAlone = (folder: string): Promise<State> => onceOlderHaveEnded(async () => attempt(folder));
