// Faults in `decide` that the laws in test/spec/ must find.
const change = (file, from, to) => [{ file: `src/core/${file}`, from, to }];
const ALLOWANCE = "allowances/allowance.ts";

export default {
  "endorsement-never-ends": change(
    "decide.ts",
    "chat.endorsements.filter((it) => holds(it, snapshot))",
    "chat.endorsements",
  ),
  "site-for-any-host": change("allowances/site.ts", "knows?.parties[0] === digest(site)", "true"),
  "reader-of-any-value": change("allowances/readers.ts", "knows?.values.includes(id)", "knows"),
  "grant-fixes-nothing": change(ALLOWANCE, "snapshot.digest(value) !== digest", "false"),
  "grant-for-any-case": change(ALLOWANCE, "basis !== basisOf(call, snapshot.digest)", "false"),
  "payment-of-any-size": change(ALLOWANCE, "value <= upTo", "true"),
  "allowance-never-spent": change("chat-state.ts", "uses: uses - 1", "uses"),
  "step-out-of-turn": change("allowances/steps.ts", "if (!step.onlyReads) break;", ""),
  "step-fixes-nothing": change("allowances/steps.ts", " && digest(fixedOf(written, args)) === step.digest", ""),
  "step-forgets-what-was-read": change(
    "rules/disclosure.ts",
    "isUntrusted(call.context) ?",
    "isUntrusted(call.context) && !call.committed ?",
  ),
  "first-carrier-only": change(ALLOWANCE, "finding.carriers?.every", "finding.carriers?.slice(0, 1).every"),
  "reveal-forgets-privacy": change(
    "rules/disclosure.ts",
    "isUntrusted(call.context) ?",
    'call.context.integrity === "constrained" ?',
  ),
};
