export default {
  // A call that the gate allows is not held by its question, so a reset or an insider overrides a denial.
  "gate-before-question": [
    {
      file: "src/monitor/gatekeeper.ts",
      from: "  const safe = (it: Finding)",
      to: '  if (decision.verdict === "allow") return passed;\n  const safe = (it: Finding)',
    },
  ],
  "answer-never-spent": [
    {
      file: "src/monitor/questions/life.ts",
      from: '{ is: "run", question: own }, left: stillOpen',
      to: '{ is: "run", question: own }, left: questions',
    },
  ],
  "grant-outlives-reset": [
    { file: "src/monitor/questions/grants.ts", from: " && (grant.epoch ?? NEVER_RESET) === epoch", to: "" },
  ],
  "cancel-does-not-withdraw": [
    { file: "src/monitor/questions/inbox.ts", from: "isNamed(id)(it) || isAhead", to: "false" },
  ],
};
