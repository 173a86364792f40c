// A second process on the store that the suite has opened.
import { writeSync } from "node:fs";
import { UNKNOWN } from "../../src/core/label.ts";
import { openBackend } from "../../src/store/open.ts";
import { makePerson } from "../../src/store/person.ts";

const { home, store, storeKey, id, job } = JSON.parse(process.argv[2]);
const backend = await openBackend(home, { store, storeKey, vaultBytes: 2 ** 30 });
const { records, vault } = makePerson(backend, id, 1);

if (job === "count") for (let done = 0; done < 50; done++) await records.update("n", (old = 0) => old + 1);
for (let value = 0; job === "write" && value < 5000; value++) {
  const handle = await vault.put({ value, labels: { label: UNKNOWN } });
  await records.update("n", () => value);
  writeSync(1, `${handle}\n`);
}
await backend.close();
