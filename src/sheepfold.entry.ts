#!/usr/bin/env node
import { main } from "./cli/main.ts";

const status = await main(process.argv.slice(2));
// A server's pipe or a provider's socket must not keep the process alive, but what was printed must arrive.
process.stdout.write("", () => process.exit(status));
// A pager may take its time. A client that has gone, or has ended the proxy, may never read the rest.
if (process.argv[2] === "serve") setTimeout(() => process.exit(status), 2000);
