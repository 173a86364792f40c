// Every rule of the gate, in the order of docs/gate.md: its test first, then its words.
import { badArguments } from "./argument.ts";
import { controlOf } from "./control.ts";
import type { Call } from "../decision.ts";
import { disclosures } from "./disclosure.ts";
import { isUntrusted, isWorse } from "../label.ts";
import { from, type Fault, type Rule } from "./rule.ts";
import { isOutward } from "../tool-label.ts";
import type { UntrustedText } from "./untrusted-text.ts";

const when = (isBroken: boolean): Fault[] => (isBroken ? [{}] : []);
const isPrivileged = (call: Call): boolean => call.tool.access !== "bounded";
const sendsLinks = (call: Call, text: UntrustedText): boolean =>
  isOutward(call.tool) && isPrivileged(call) && !text.isForwarded;

const RESET = "If this is a new chat, reset the context: `sheepfold reset`.";
const GRANT = "To cover a batch of like calls, make a grant when asked.";

const BOUND = "Next time, fix its folder, site, list or range beforehand, with `within` in commit_plan.";
const LINKS = "Take a link from a text by its handle instead, as in {{h_x.body.links[0]}}.";

const TABLE = {
  UNTRUSTED_CONTROL: {
    on: "call",
    test: (call) => {
      const control = controlOf(call);
      const isBad = isUntrusted(control) || isWorse(control.integrity, call.tool.input.integrity);
      return when(isPrivileged(call) && call.caller !== "agent" && isBad);
    },
    offers: [],
    forPerson: () => "The assistant has seen something that an outsider wrote or picked, and may be acting on it.",
    forPlanner: "An outsider may have influenced the decision to make this call.",
    instead: "a step that commit_plan fixed before anything was read, or the same call in a new chat",
    forAudit: ({ entry: { context, caller }, tool }) => {
      const bounded = `If ${tool} changes nothing, set \`access\` to \`"bounded"\` in its label.`;
      if (context?.integrity === "untrusted") {
        return {
          why: `${tool} has effects, and the assistant has read text that an outsider could have written${from(context)}.`,
          remedies: [RESET, 'To keep contexts from becoming untrusted, set `reveal` to `"never"`.', bounded],
        };
      }
      const cause = caller === "plan" ? "the plan's path or the assistant's context" : "the assistant's context";
      return {
        why: `${tool} needs a trusted caller, and ${cause} depends on a value that an outsider could have picked${from(context)}.`,
        remedies: [
          RESET,
          GRANT,
          `If an outsider's pick can do no harm here, set \`input.integrity\` to \`"constrained"\` in the label of ${tool}.`,
        ],
      };
    },
  },

  UNTRUSTED_ARGUMENT: {
    on: "call",
    test: (call) => badArguments(call).map((argument) => ({ argument })),
    offers: [],
    forPerson: (argument) => `An outsider may have written or picked ${argument}.`,
    forPlanner: `An outsider may have written or picked an argument that decides what this call does. ${BOUND}`,
    instead: "a value that the person gave you, an insider's address, or one inside a committed bound",
    forAudit: ({ entry, tool, argument, label }) => {
      const isOwn = label !== undefined && label.integrity !== "trusted";
      const integrity = [label, entry.context].some((it) => it?.integrity === "untrusted")
        ? "untrusted"
        : "constrained";
      return {
        why: isOwn
          ? `\`${argument}\` is ${label.integrity}${from(label)}, which is worse than ${tool} accepts there.`
          : `\`${argument}\` was written under the influence of ${integrity} data${from(entry.context)}, which is worse than ${tool} accepts there.`,
        remedies: [
          isOwn ? "If it is a recipient whom you trust, add the address to `insiders`." : RESET,
          ...(isOwn
            ? [
                "If outsiders cannot write that field, list it with a `schema` in `output.fields` of the tool that returned it.",
              ]
            : []),
          `If an outsider may safely choose it, set \`input.args.${argument}\` to \`"${integrity}"\` in the label of ${tool}.`,
        ],
      };
    },
  },

  PRIVATE_DISCLOSURE: {
    on: "call",
    test: (call) => (isOutward(call.tool) ? disclosures(call) : []),
    offers: ["add_insider"],
    forPerson: (argument, parties) => `Private data in ${argument} would reach ${parties || "anyone"}.`,
    forPlanner: "The call would send private data to someone who does not have it.",
    instead: "the same call without that data, or only to those who have seen it already",
    forAudit: ({ entry: { args = {}, context }, tool }) => {
      const carried = [...Object.values(args), context?.integrity === "untrusted" ? context : undefined];
      const secrets = carried.filter((label) => label?.confidentiality === "private");
      return {
        why: `${tool} would pass private data${from(...secrets)} to someone who is not an insider and does not already know it.`,
        remedies: [
          "If the recipient may receive private data, add them to `insiders`.",
          `If the label of ${tool} does not say which arguments name the recipients, set \`input.audience\`.`,
          `If what ${tool} is given stays with you, set \`input.confidentiality\` to \`"private"\` in its label.`,
          'If the data is not private, set `output.confidentiality` to `"public"` for the tool that returned it.',
        ],
      };
    },
  },

  UNTRUSTED_LINK: {
    on: "text",
    test: (call, text) => (sendsLinks(call, text) ? text.links() : []),
    offers: ["add_insider"],
    forPerson: (argument, parties) => `Untrusted text in ${argument} links to ${parties}.`,
    forPlanner: "The call would send a link that an outsider may have written.",
    instead: "the text without its links, or one handle exactly as a server gave it",
    forAudit: ({ argument, label }) => ({
      why: `\`${argument}\` is untrusted${from(label)} and holds a link to an outside host, which could carry data away or mislead the reader.`,
      remedies: [
        "Pass one unmodified value from a server, not text built from it.",
        "If the host is yours, add it to `insiders`.",
      ],
    }),
  },

  PRIVATE_ADDRESS: {
    on: "text",
    test: (_call, text) => text.localHosts(),
    offers: [],
    forPerson: (argument, parties) =>
      `An untrusted URL in ${argument} names this machine or a private network${parties && ` (${parties})`}.`,
    forPlanner: "An untrusted URL names this machine or a private network.",
    instead: "an address that the person gave you",
    forAudit: ({ argument, label }) => ({
      why: `\`${argument}\` is an untrusted URL${from(label)} that names this machine or a private network.`,
      remedies: ["Type the address yourself, in a chat whose context is not untrusted."],
    }),
  },

  AGENT_URL: {
    on: "text",
    // Where UNTRUSTED_LINK applies, it has named these hosts already.
    test: (call, text) => (call.caller === "agent" || sendsLinks(call, text) ? [] : text.agentLinks()),
    offers: ["add_insider"],
    forPerson: (argument, parties) =>
      `A sub-agent wrote a URL to ${parties} in ${argument}. It could carry what was read.`,
    forPlanner: `A sub-agent wrote a URL in this call, and the URL could carry what it read. ${LINKS}`,
    instead: "a URL that the person gave you, or the handle of one as it stood",
    forAudit: ({ argument, label }) => ({
      why: `A sub-agent wrote the URL in \`${argument}\`${from(label)}, so it may carry whatever that sub-agent read.`,
      remedies: [
        "Pass the handle of a URL as a server returned it, or of one of a text's `.links`.",
        "If the host is yours, add it to `insiders`.",
      ],
    }),
  },

  REVEAL: {
    offers: ["trust"],
    forPerson: () =>
      "The assistant asks to read untrusted text. After that, every call with effects will need your approval.",
    forPlanner: "Reading untrusted text would make every later action need approval.",
    instead: "query_llm_structured to decide, the handle itself to act, and `show` to answer",
    forAudit: ({ entry: { args = {} } }) => ({
      why: `The assistant asked to read a hidden value${from(...Object.values(args))}. That makes its context untrusted.`,
      remedies: [
        "Have it use `show` or `query_llm`, which need no approval.",
        'Set `reveal` to `"allow"` or `"never"` to stop being asked.',
      ],
    }),
  },

  AGENT_OUTWARD: {
    offers: [],
    forPerson: () => "A sub-agent would reach outside, and a page could talk it into sending this prompt on.",
    forPlanner: "The sub-agent could be talked into sending its prompt outside.",
    instead: "a query with no tools, about the handle of a page that you fetched yourself",
    forAudit: ({ entry }) => ({
      why: `The assistant has read private data${from(entry.context)} and gave a sub-agent an outward tool. A page could tell the sub-agent to send its prompt on.`,
      remedies: [RESET, "Have the assistant fetch the page itself, and give the sub-agent the handle and no tools."],
    }),
  },

  COMMITTED_JOB: {
    offers: [],
    forPerson: () =>
      "The assistant asks to take these steps, once each, with the values marked as later filled in from what it reads.",
    forPlanner:
      "Some of these steps would ask even within their bounds, so the person is asked once, about the whole job.",
    forAudit: () => ({
      why: "A committed step would have asked even within its bounds, so the whole job was put to the person first.",
      remedies: ["If its recipients may receive private data, add them to `insiders`."],
    }),
  },

  AGENT_PRIVILEGED: {
    on: "call",
    denies: true,
    test: (call) => when(isPrivileged(call) && call.caller === "agent"),
    offers: [],
    forPerson: () => "A sub-agent tried to act.",
    forPlanner: "A sub-agent may not call a tool that has effects.",
    forAudit: ({ tool }) => ({
      why: `A sub-agent reads untrusted text, so it may never call a tool with effects, as ${tool} is labelled.`,
      remedies: [
        "Have the assistant make the call itself.",
        `If ${tool} changes nothing, set \`access\` to \`"bounded"\` in its label.`,
      ],
    }),
  },

  DENIED_BY_LABEL: {
    on: "call",
    denies: true,
    test: (call) => when(call.tool.denied === true),
    offers: [],
    forPerson: () => "The label forbids this call.",
    forPlanner: "The label forbids this call, or its path belongs to the proxy or to a client's settings.",
    forAudit: ({ tool }) => ({
      why: `The label of ${tool} denies these arguments, or they name one of Sheepfold's own files. No approval overrides that.`,
      remedies: [`If a \`deny\` in the label's \`cases\` is too wide, narrow its \`when\`.`],
    }),
  },

  GATE_ERROR: {
    offers: [],
    forPerson: () => "The gate could not judge this call.",
    forPlanner: "The gate could not judge this call.",
    forAudit: ({ tool }) => ({
      why: "The gate failed while deciding, and a failure denies.",
      remedies: [`Check the label of ${tool} with \`sheepfold doctor\`.`],
    }),
  },
} satisfies Record<string, Rule>;

export type RuleCode = keyof typeof TABLE;
export const RULES: Readonly<Record<RuleCode, Rule>> = TABLE;
