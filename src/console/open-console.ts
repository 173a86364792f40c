import type { Hosted } from "../monitor/proxy.ts";
import { canOpenBrowser, knock, openBrowser } from "./address.ts";

export type Subject = { readonly approval: string } | { readonly notice: string } | { readonly page: string };

function viewOf(subject: Subject): string {
  if ("page" in subject) return subject.page;
  return "approval" in subject ? `approvals/${subject.approval}` : `answers/${subject.notice}`;
}

/**
 * Puts something before the person in the console, and says whether a page is open or on its way. If no process
 * serves the console yet, this one does, without being kept alive by it. Never throws.
 */
export async function summonConsole(
  { home, person, powers, monitor, log }: Hosted,
  subject: Subject,
): Promise<boolean> {
  // A gateway's people are at other machines.
  if (person.id !== "local") return false;
  try {
    let reply = await knock(person, canOpenBrowser() ? "unless-open" : "never");
    if (!canOpenBrowser()) return reply?.watched ?? false;
    if (!reply) {
      const { serveConsole } = await import("./local-server.ts");
      await serveConsole({ home, person, powers, audit: monitor.audit }, { keepAlive: false });
      reply = await knock(person, "unless-open");
    }
    const view = viewOf(subject);
    if (reply?.launchLink) await openBrowser(`${reply.launchLink}&view=${view}`);
    return reply !== undefined;
  } catch (error) {
    log.warn({ code: (error as NodeJS.ErrnoException).code }, "could not open the console");
    return false;
  }
}
