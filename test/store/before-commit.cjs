// For a script that is loaded before the program: calls `act` before each SQLite transaction that writes is committed.
module.exports = (act) => {
  const builtIn = process.getBuiltinModule("node:sqlite")?.DatabaseSync.prototype;
  if (!builtIn) require("libsql");
  const native = Object.values(require.cache).find(({ exports }) => exports.databaseExecSync)?.exports;
  const [owner, name] = builtIn ? [builtIn, "exec"] : [native, "databaseExecSync"];
  const exec = owner[name];
  let isWriting = false;
  owner[name] = function (sql) {
    if (sql.startsWith("BEGIN")) isWriting = sql === "BEGIN IMMEDIATE";
    if (sql === "COMMIT" && isWriting) act();
    return exec.call(this, sql);
  };
};
