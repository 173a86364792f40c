// Preloaded into Sheepfold. Notes each file call on a network path, and throws in its place, so nothing is sent.
const fs = require("node:fs");

const { appendFileSync } = fs;
const isNetwork = (path) => /^[\\/]{2}(?![?.][\\/][a-z]:)/i.test(path);

function watched(real) {
  return function (path, ...rest) {
    if (typeof path !== "string" || !isNetwork(path)) return real.call(this, path, ...rest);
    appendFileSync(process.env.SPY_FILE, `${real.name} ${path}\n`);
    throw Object.assign(new Error("not sent"), { code: "ENOENT" });
  };
}

for (const calls of [fs, fs.promises]) {
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(calls))) {
    if (typeof value !== "function" || !/^[a-z]/.test(name)) continue;
    calls[name] = Object.assign(watched(value), value.native && { native: watched(value.native) });
  }
}
require("node:module").syncBuiltinESMExports();
