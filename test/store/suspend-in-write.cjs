// Loaded before the program: once the file SUSPEND exists, it stops the process just before it commits a write.
const { existsSync, writeFileSync } = require("node:fs");

const { prototype } = process.getBuiltinModule("node:sqlite")?.DatabaseSync ?? require("libsql");
const { exec } = prototype;
let isWriting = false;
prototype.exec = function (sql) {
  if (sql.startsWith("BEGIN")) isWriting = sql === "BEGIN IMMEDIATE";
  const isMeant = sql === "COMMIT" && isWriting && existsSync(process.env.SUSPEND);
  if (isMeant && !existsSync(`${process.env.SUSPEND}.done`)) {
    writeFileSync(`${process.env.SUSPEND}.done`, "");
    process.kill(process.pid, "SIGSTOP");
  }
  return exec.call(this, sql);
};
