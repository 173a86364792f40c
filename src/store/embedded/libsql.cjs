// CommonJS, so that the bundle holds libsql and still loads it only when it is called for, without waiting.
module.exports = () => require("libsql");
