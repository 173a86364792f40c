export default {
  // Only what the planner reads in clear makes its context private. A length, a key or an error code does not.
  "shape-not-learned": [
    {
      file: "src/core/learned.ts",
      from: 'isPrivate(label) ? { integrity: "trusted"',
      to: 'isPrivate(label) && label.integrity === "trusted" ? { integrity: "trusted"',
    },
  ],
};
