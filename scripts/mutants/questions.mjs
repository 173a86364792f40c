export default {
  // A call that the gate allows is not held by its question, so a reset or an insider overrides a denial.
  "gate-before-question": [
    {
      file: "src/core/decide.ts",
      from: "  const isInTurn =",
      to: '  if (findings.length === 0) return { verdict: "allow", findings, spends: {}, ...about };\n  const isInTurn =',
    },
  ],
  "answer-never-spent": [
    {
      file: "src/core/question-life.ts",
      from: 'is: "allowed" }, left: others.filter(isOpen)',
      to: 'is: "allowed" }, left: all',
    },
  ],
  "grant-outlives-reset": [{ file: "src/core/chat-state.ts", from: "it.epoch === epoch && ", to: "" }],
  "cancel-does-not-withdraw": [
    { file: "src/monitor/questions/inbox.ts", from: "isNamed(id)(it) || isAhead", to: "false" },
  ],
};
