// A reporter for `.ci/run`. It appends a line for each test to the file in $TALLY: an outcome, a tab and the test's name.
import { appendFileSync } from "node:fs";

const LACKS = "this machine lacks ";

/** Skips a test that the machine cannot run. CI prints such a test by name, and counts any other skip as a failure. */
export const skipWithout = ({ skip }, need, isThere) => skip(!isThere, LACKS + need);

function outcomeOf({ state, note }) {
  if (state === "passed" || state === "failed") return state;
  return note?.startsWith(LACKS) ? "unable" : "skipped";
}

export default class Tally {
  onTestRunEnd(modules) {
    for (const module of modules) {
      for (const test of module.children.allTests()) {
        const result = test.result();
        const name = `${module.relativeModuleId} > ${test.fullName}${result.note ? ` (${result.note})` : ""}`;
        appendFileSync(process.env.TALLY, `${outcomeOf(result)}\t${name.replaceAll(/\s+/g, " ")}\n`);
      }
    }
  }
}
