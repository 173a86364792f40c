// The table of docs/reference/commands.md, from what `sheepfold --help` prints.
import { COMMANDS } from "../../src/cli/main.ts";
import { code, table } from "./table.ts";

export const commandTables = () => ({
  commands: table(
    ["Command", "Does"],
    Object.entries(COMMANDS).map(([name, [usage, does]]) => [code(`${name} ${usage}`.trim()), `${does}.`]),
  ),
});
