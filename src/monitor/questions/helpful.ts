// An offer is made only if `decide` would pass this very call with it.
import type { Allowance } from "../../core/allowances/allowance.ts";
import { standingRuleFor, type Payment } from "../../core/allowances/from-config.ts";
import { readerFor, readerMadeBy, withReaders } from "../../core/allowances/readers.ts";
import { isGrave } from "../../core/allowances/site.ts";
import type { Finding, Judged } from "../../core/decision.ts";
import { isAboutOutsiders, isReveal, type Offer } from "../../explain/detail.ts";
import { digestOf } from "../../store/ids.ts";
import type { Choice } from "../../store/types.ts";
import type { Loaded } from "../gate/snapshot.ts";
import { passesWith, type Supposed } from "../gate/suppose.ts";

/** Those that end with the chat come first, and among them those that spare most questions. */
const BEST_FIRST: readonly Choice[] = [
  "draft",
  "trust",
  "trust_source",
  "site",
  "vouch",
  "confirm",
  "standing_rule",
  "grant",
  "add_insider",
];

export const passesByRule = (loaded: Loaded, payment: Payment): boolean =>
  passesWith(loaded, { standingRules: [standingRuleFor(loaded.call.name, payment)], paid: [] });

export function passesOnSite(loaded: Loaded, site: Allowance): boolean {
  const context = withReaders(loaded.snapshot.context, site.knows?.context ? [readerFor(site)] : []);
  return passesWith(loaded, { allowances: [site], context });
}

interface Asking {
  readonly call: Judged;
  readonly findings: readonly Finding[];
  readonly offer: Offer;
}

/** Those of a question's answers that are worth offering, best first. */
export function helpfulAmong(choices: readonly Choice[], loaded: Loaded, { call, findings, offer }: Asking): Choice[] {
  // Any answer that allows the call makes its reader, so an offer has to add something to that.
  const reader = offer.recipients && readerMadeBy(call, "r_supposed", digestOf);
  const readers = reader ? [reader] : [];
  const helps = ({ allowances = [], sources }: Supposed) =>
    passesWith(loaded, { allowances: [...readers, ...allowances], sources }) &&
    !passesWith(loaded, { allowances: readers });
  function isHelpful(choice: Choice): boolean {
    switch (choice) {
      case "vouch":
        return helps({ sources: offer.sources });
      case "confirm":
        return helps({ allowances: offer.confirmed ?? [] });
      // Nobody is nudged to let a payment, a deletion, a shared file or a command repeat itself.
      case "grant":
        return !isGrave(call) && passesWith(loaded, { allowances: offer.grant ? [offer.grant.allowance] : [] });
      case "add_insider": {
        const added = findings.filter(isAboutOutsiders).flatMap(({ parties = [] }) => parties);
        return !isGrave(call) && passesWith(loaded, { insiders: [...loaded.snapshot.insiders, ...added] });
      }
      // The others exist only where they pass the call: a site, a standing rule, and the answers to a reveal.
      default:
        return choice === "site" || choice === "standing_rule" || isReveal({ findings });
    }
  }
  return BEST_FIRST.filter((choice) => choices.includes(choice) && isHelpful(choice));
}
