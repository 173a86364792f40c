import { signal } from "@preact/signals";
import type { Inbox } from "../routes.ts";

/** The questions and answers as the console last sent them. The page is drawn only once it has. */
export const inbox = signal<Inbox>({ version: "", approvals: [], notices: [], forms: [] });

/** Only a gateway mounts the console below the root. */
export const isOnGateway = location.pathname !== "/";
