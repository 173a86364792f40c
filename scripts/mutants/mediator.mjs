export default {
  "marks-not-joined": [
    {
      file: "src/monitor/send.ts",
      from: "await passage.withMarks(await passage.labelled(reply, cleared))",
      to: "await passage.labelled(reply, cleared)",
    },
  ],
};
