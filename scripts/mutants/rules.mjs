const CODES = "(Object.keys(RULES) as RuleCode[])";
const keeping = (test) => [
  { file: "src/core/rules/findings.ts", from: CODES.slice(1, -1), to: `${CODES}.filter(${test})` },
];
const without = (...codes) => keeping(`(code) => !${JSON.stringify(codes)}.includes(code)`);

export default {
  "no-control-rule": without("UNTRUSTED_CONTROL", "AGENT_PRIVILEGED"),
  "no-argument-rule": without("UNTRUSTED_ARGUMENT"),
  "no-disclosure-rule": without("PRIVATE_DISCLOSURE"),
  "no-link-rule": without("UNTRUSTED_LINK", "PRIVATE_ADDRESS", "AGENT_URL", "UNTRUSTED_URL"),
  "no-saved-rule": without("SAVED_LEAK", "UNTRUSTED_FILE"),
  "no-gate": keeping('(code) => code === "DENIED_BY_LABEL"'),
};
