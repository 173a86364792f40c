import { rm } from "node:fs/promises";
import { didYouMean } from "../policy/jsonc.ts";
import { loadConfig } from "../policy/load.ts";
import { homeFolder } from "../policy/places.ts";
import { describeUnset } from "../policy/variables.ts";
import { canOpenBrowser, openBrowser } from "../console/address.ts";
import { own } from "../core/json/json.ts";
import { Problem } from "../core/problem.ts";
import { logIn } from "../mcp/upstream/login.ts";
import { credentialsFile, hasOwnKey, updateCredentials } from "../mcp/upstream/oauth.ts";
import { print, readFlags, usageError, type Command } from "./command.ts";

function remoteServer(file: string | undefined, name: string) {
  const config = loadConfig(file);
  const [server, unset] = [own(config.mcpServers, name), own(config.unset, name)];
  const cannot = (why: string) =>
    new Problem(
      "NO_LOGIN",
      `Cannot log in to ${JSON.stringify(name)}: ${why}.`,
      `See "mcpServers" in ${config.file ?? config.path}.`,
    );
  if (!server) throw cannot(`there is no such server${didYouMean(name, Object.keys(config.mcpServers))}`);
  if (unset) throw cannot(describeUnset(unset));
  if (server.url === undefined) throw cannot('it has no "url"');
  if (hasOwnKey(server)) throw cannot('its "headers" hold an Authorization, which is used instead');
  return { server, url: new URL(server.url) };
}

export const run: Command = async (argv) => {
  const { values, positionals } = readFlags(argv, {
    "no-open": { type: "boolean" },
    forget: { type: "boolean" },
    person: { type: "string" },
  });
  const [name, ...more] = positionals;
  if (name === undefined || more.length > 0) throw usageError("Name one server.");
  const { server, url } = remoteServer(values.config, name);
  const file = credentialsFile({ home: homeFolder(), person: values.person }, url);
  if (values.forget) {
    // Under the lock, or a refresh in another process could write the tokens back.
    await updateCredentials(file, () => rm(file, { force: true }).then(() => undefined));
    print(`Deleted the tokens for ${name}. A running proxy keeps its access token until that expires.`);
    return 0;
  }
  const { notAsked, endsInSeconds } = await logIn(file, url, server, async (page) => {
    print(`Log in at ${page.href}`);
    if (values["no-open"] || !canOpenBrowser()) return;
    await openBrowser(page.href).catch((error: Error) => print(`Could not start a browser: ${error.message}`));
  }).catch((error: Error) => {
    const cause = error.cause instanceof Error ? ` (${error.cause.message})` : "";
    throw new Problem("LOGIN_FAILED", `The login to ${name} failed: ${error.message}${cause}`, "Nothing was changed.");
  });
  print(`Logged in to ${name}.`);
  if (notAsked.length > 0) print(`The server also asked for ${notAsked.join(" ")}, which "oauth.scope" leaves out.`);
  if (endsInSeconds !== undefined) {
    const cure = `If it has a scope for offline access, add that to the server's "oauth.scope".`;
    print(`The issuer gave no refresh token, so this login ends in ${Math.ceil(endsInSeconds / 60)} minutes. ${cure}`);
  }
  return 0;
};
