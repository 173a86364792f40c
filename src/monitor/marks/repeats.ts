// A server may give saved text back under a name that no call wrote to: an alias, a heading, a note made from a template.
import { bearingOn } from "../../core/items.ts";
import { stringsIn, type JsonObject } from "../../core/json/json.ts";
import type { MarkNow } from "../../core/marks.ts";
import { dataIn } from "../../core/result/decode.ts";
import type { Person } from "../../store/types.ts";

const WORD = /\p{Script=Han}|(?:(?!\p{Script=Han})\p{L})+/gu;
const WORDS_IN_PHRASE = 4;

/** Only letters count, since a server may number the lines or change the markup. */
function phrasesIn(text: string): Set<string> {
  const words = text.toLowerCase().match(WORD) ?? [];
  return new Set(words.slice(WORDS_IN_PHRASE - 1).map((_last, at) => words.slice(at, at + WORDS_IN_PHRASE).join(" ")));
}

/** Whether the shorter of two texts stands, for the most part, in the longer. */
function overlap(a: ReadonlySet<string>, b: ReadonlySet<string>): boolean {
  const [shorter, longer] = a.size < b.size ? [a, b] : [b, a];
  return [...shorter].filter((it) => longer.has(it)).length > shorter.size / 2;
}

/** Notes which of the marks that a read by name would leave out cover text that its reply repeats. */
export async function withRepeats(
  { vault }: Person,
  marks: MarkNow[],
  { server, read }: { readonly server: string; readonly read: readonly string[] },
  reply: JsonObject,
): Promise<MarkNow[]> {
  const bearing = new Set(bearingOn(marks, server, read));
  if (marks.every((mark) => bearing.has(mark) || !mark.written?.length)) return marks;
  const returned = phrasesIn(stringsIn(dataIn(reply).value).join("\n"));

  async function isRepeated({ resource, written = [] }: MarkNow): Promise<boolean> {
    const writes = await Promise.all(written.map((id) => vault.get(id)));
    // The person's own notes may link to the item by its name.
    const texts = writes.flatMap((it) => stringsIn(it?.value ?? null)).filter((it) => !resource.endsWith(`/${it}`));
    return texts.some((it) => overlap(phrasesIn(it), returned));
  }
  return Promise.all(
    marks.map(async (mark) => (!bearing.has(mark) && (await isRepeated(mark)) ? { ...mark, isRepeated: true } : mark)),
  );
}
