import { seal } from "./seal.ts";

/** For a message as it arrives, and nothing else: what a client wrote may be told back to it. */
export const fromClient = seal;
