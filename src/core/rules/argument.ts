import { audienceOf, type Member } from "./audience.ts";
import { controlOf } from "./control.ts";
import type { Judged } from "../decision.ts";
import { isList, isObject, own, type Json } from "../json/json.ts";
import { isUntrusted, isWorse, join, pickedBy, TRUSTED, worse, type Integrity } from "../label.ts";
import { isInsider } from "../text/party.ts";
import { labelled, labelOf, partsOf, type Labelled } from "../value.ts";
import { visible } from "../text/visible.ts";

const MAX_CONFIRMED = 100;
const MAX_OFFERED = 5;

/** The person can check it at a glance: one line, all of which shows, with no blank at either end. */
export const isShort = (value: Json): value is string | number =>
  typeof value === "number" ||
  (typeof value === "string" && value.length <= MAX_CONFIRMED && /^\S(.*\S)?$/.test(value) && visible(value) === value);

/** The values in the audience that are nothing but an insider's address, by argument. */
function insiderValues(call: Judged): Map<string, Set<Json>> {
  const members = audienceOf(call);
  const isInside = ({ isBare, parties }: Member) => isBare && parties?.every((it) => isInsider(it, call.insiders));
  const values = new Map<string, Set<Json>>();
  for (const { argument, value } of members.filter(isInside).flatMap((member) => member.from)) {
    values.set(argument, (values.get(argument) ?? new Set<Json>()).add(value));
  }
  for (const { argument, value } of members.filter((it) => !isInside(it)).flatMap((member) => member.from)) {
    values.get(argument)?.delete(value);
  }
  return values;
}

function isWorseThanAccepted(call: Judged, argument: string, arg: Labelled): boolean {
  const { input } = call.tool;
  const accepted = own(input.args, argument) ?? input.integrity;
  const control = controlOf(call, argument);
  if (accepted === "untrusted" || !isWorse(join(control, labelOf(arg.labels)).integrity, accepted)) return false;
  if (call.committed?.inside.includes(argument)) return isWorse("constrained", accepted);

  const inside = insiderValues(call).get(argument);
  const listings = own(input.picks, argument) ?? [];
  const isAudienceKey = (key: string) => input.audience.some((entry) => entry.split(/\W+/).includes(key));

  /** `isChoice`: the part only chooses among insiders or among the items of a listing. */
  function judge(part: Labelled): { integrity: Integrity; isChoice: boolean } {
    const {
      value,
      labels: { origin, label },
    } = part;
    if (call.isConfirmed(argument, value)) return { integrity: "trusted", isChoice: true };
    const parts = partsOf(part).map(judge);
    const isPicked = listings.some(({ tool, path }) => tool === origin?.tool && path === origin.path);
    const whole = join(isPicked ? pickedBy(label) : label, control);
    // Around choices, a list adds only their number and order. So does an object whose keys are all the label's own.
    // Any other container, an empty one above all, says something by itself.
    const hasOwnKeys =
      isObject(value) && !isUntrusted(label) && inside !== undefined && Object.keys(value).every(isAudienceKey);
    const holdsChoices = (isList(value) || hasOwnKeys) && parts.length > 0 && parts.every((it) => it.isChoice);
    const isChoice = holdsChoices || inside?.has(value) === true;
    const itself = (isChoice ? pickedBy(whole) : whole).integrity;
    return { integrity: parts.map((it) => it.integrity).reduce(worse, itself), isChoice: isChoice || isPicked };
  }
  return isWorse(judge(arg).integrity, accepted);
}

/** The short values in an argument that the person could confirm. None if there are more than they would check. */
export function doubtfulValues(call: Judged, argument: string): (string | number)[] {
  const arg = own(call.args, argument);
  const items = arg && isList(arg.value) ? partsOf(arg) : arg ? [arg] : [];
  const isDoubtful = (item: Labelled) =>
    labelOf(item.labels).integrity !== "trusted" &&
    isWorseThanAccepted({ ...call, args: { ...call.args, [argument]: item } }, argument, item);
  const values = items.length > MAX_CONFIRMED ? [] : [...new Set(items.filter(isDoubtful).map(({ value }) => value))];
  return values.length > MAX_OFFERED ? [] : values.filter(isShort);
}

/** The arguments that, joined with control, are worse than the label accepts. To leave a free one out is to choose it. */
export function badArguments(call: Judged): string[] {
  const names = new Set([...Object.keys(call.args), ...(call.committed?.free ?? [])]);
  return [...names].filter((name) => isWorseThanAccepted(call, name, own(call.args, name) ?? labelled(null, TRUSTED)));
}
