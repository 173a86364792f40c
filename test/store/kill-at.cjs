// Loaded before the program: kills it before its KILL_AT-th step that changes a file, or before a commit that would.
const fs = require("node:fs");
const lmdb = require("lmdb");

let left = Number(process.env.KILL_AT);
const step = () => left-- === 0 && process.kill(process.pid, "SIGKILL");

function before(owner, name, note) {
  const real = owner[name];
  owner[name] = function (...args) {
    note(...args);
    return real.apply(this, args);
  };
}

for (const name of ["writeFileSync", "renameSync"]) before(fs, name, step);
before(fs, "rmSync", (path) => fs.existsSync(path) && step());
require("node:module").syncBuiltinESMExports();

const { open } = lmdb;
lmdb.open = (options) => {
  const db = open(options);
  let hasWritten = false;
  for (const name of ["putSync", "removeSync"]) before(Object.getPrototypeOf(db), name, () => (hasWritten = true));
  const commit = db.env.commitTxn.bind(db.env);
  Object.defineProperty(db.env, "commitTxn", { value: () => (hasWritten && step(), (hasWritten = false), commit()) });
  return db;
};

require("./before-commit.cjs")(step);
