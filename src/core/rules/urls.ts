// Untrusted control writes no URLs. An address can carry the person's own words, which no label covers.
import type { Judged } from "../decision.ts";
import { own, stringsIn } from "../json/json.ts";
import { argumentOf } from "../json/template.ts";
import { isUntrusted } from "../label.ts";
import { isWebUrl, stripped } from "../text/hosts.ts";
import { linksOfUrl } from "../text/links.ts";
import { isInsider } from "../text/party.ts";
import { isOutward } from "../tool-label.ts";
import { controlOf } from "./control.ts";

/** A search goes to its provider, whatever it says. */
const SEARCH = /^(q|query|search\w*|keywords?)$/i;
/** A mailbox, or a name in a server's own scheme such as `note://inbox/1` or `slack:C1`, leads to no site. */
const NO_SITE =
  /^[^/:?#]+@[^/:?#]+$|^(?!https?:|wss?:|ftp:|view-source:|blob:|jar:)[a-z][a-z\d+-]*:(\/\/[^./@]*(\/|$)|[^/\d])/i;

/** The outsiders' sites that untrusted control names in an argument of a tool that only reads. Other tools ask anyway. */
export function chosenHosts(call: Judged, argument: string): string[] {
  const { tool, args, committed } = call;
  if (tool.access !== "bounded" || !isOutward(tool) || call.isUnexposed) return [];
  if (!isUntrusted(controlOf(call, argument)) || committed?.inside.includes(argument)) return [];
  // The audience of such a tool is the address that it opens. Where the label names none, any URL may be opened.
  const opens = tool.input.audience.some((entry) => argumentOf(entry) === argument);
  const isUrl = (text: string) => (opens ? !NO_SITE.test(stripped(text)) : isWebUrl(text) && !SEARCH.test(argument));
  const hosts = stringsIn(own(args, argument)?.value ?? null)
    .filter((text) => isUrl(text) && !call.isConfirmed(argument, text))
    .flatMap(linksOfUrl);
  return hosts.filter((host) => !isInsider(host, call.insiders));
}
