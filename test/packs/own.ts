import { readFileSync } from "node:fs";
import { connectInProcess } from "../support/in-process.ts";
import { published, scratch } from "../support/proxy.ts";
import { inTerminal } from "../support/terminal.ts";
import { files } from "./everyday.ts";

export const OUTSIDE = "ZQZQZQZ written by an outsider";

/** Notes of the person's own, beside a download. `more` gives further keys of the config. */
export async function withNotes({ decide = () => "deny", more = (_place) => ({}), open = connectInProcess } = {}) {
  const place = scratch();
  place.write("data/notes/own.md", "My own note");
  place.write("data/downloads/page.txt", OUTSIDE);
  const memory = { ...published("memory"), env: { MEMORY_FILE_PATH: place.path("memory.jsonl") }, pack: "memory" };
  const { mcpServers, ...rest } = { trusted: [place.path("data/notes/**")], ...more(place) };
  place.configure({ mcpServers: { fs: files(place), memory, ...mcpServers }, ...rest, limits: { startSeconds: 50 } });
  const chat = await open(place, { decide });
  const read = (path) => chat.call("fs_read_text_file", { path });
  return {
    ...chat,
    place,
    read,
    outside: (await read("downloads/page.txt")).value.content,
    sheepfold: (argv, input) => inTerminal([...argv, "--config", place.config], place.env, input),
    settings: () => JSON.parse(readFileSync(place.config, "utf8")),
  };
}
