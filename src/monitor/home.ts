import { configSchema, type Config } from "../policy/schema.ts";
import { keepName } from "../policy/config-names.ts";
import { homeFolder } from "../policy/places.ts";
import { openAuditFile } from "./audit.ts";
import type { Audit } from "./types.ts";
import { isFull, storeFailed, type Backend } from "../store/backend.ts";
import { openBackend } from "../store/open.ts";
import { makeOwner } from "../store/person.ts";
import { keepTidy } from "../store/tidy.ts";
import type { Owner } from "../store/types.ts";

/** The OS user's store and audit log, with no server started. */
export interface Home extends Owner {
  readonly home: string;
  readonly backend: Backend;
  readonly audit: Audit;
  close(): Promise<void>;
}

export async function openHome(
  config: Pick<Config, "store" | "storeKey" | "limits"> & Partial<Pick<Config, "file" | "path">> = configSchema.parse(
    {},
  ),
  onAuditFailure = (): void => void process.stderr.write("The audit log could not be written.\n"),
): Promise<Home> {
  const [home, { store, storeKey, limits }] = [homeFolder(), config];
  const backend = await openBackend(home, { store, storeKey, vaultBytes: limits.vaultBytes });
  try {
    keepName(config);
  } catch (error) {
    // `forget` has to start on a full disk, where no state can be kept anyway.
    if (!isFull(error)) throw await backend.close().then(() => storeFailed(error));
  }
  const { person, powers } = makeOwner(backend, "local", limits.handleDays);
  const { first, stop: stopTidying } = keepTidy(backend, person, limits.handleDays);
  await first;
  const file = openAuditFile(home, onAuditFailure);
  return {
    home,
    backend,
    person,
    powers,
    audit: file.audit,
    close: () => (stopTidying(), file.close(), backend.close()),
  };
}
