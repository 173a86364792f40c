export default {
  "marks-not-joined": [
    {
      file: "src/core/result/label.ts",
      from: "return withMarks(bearing, call, result, onWhole);",
      to: "return result;",
    },
    { file: "src/monitor/channels/requests.ts", from: "passed, mark]", to: "passed]" },
  ],
};
