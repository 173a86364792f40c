// Loaded before the program: once the file SUSPEND exists, it stops the process just before it commits a write.
const { existsSync, writeFileSync } = require("node:fs");

require("./before-commit.cjs")(() => {
  if (!existsSync(process.env.SUSPEND) || existsSync(`${process.env.SUSPEND}.done`)) return;
  writeFileSync(`${process.env.SUSPEND}.done`, "");
  process.kill(process.pid, "SIGSTOP");
});
