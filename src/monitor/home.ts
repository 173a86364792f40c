import { configSchema, type Config } from "../policy/schema.ts";
import { homeFolder } from "../policy/places.ts";
import { openAuditFile } from "./audit.ts";
import type { Audit } from "./types.ts";
import type { Backend } from "../store/backend.ts";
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
  { store, storeKey, limits }: Pick<Config, "store" | "storeKey" | "limits"> = configSchema.parse({}),
  onAuditFailure = (): void => void process.stderr.write("The audit log could not be written.\n"),
): Promise<Home> {
  const home = homeFolder();
  const backend = await openBackend(home, { store, storeKey, vaultBytes: limits.vaultBytes });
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
