import type { Sentence } from "../../explain/sentence.ts";
import { h, type Child } from "./dom.ts";
import { proseWithAddresses } from "./text.ts";

/** The proxy's words, with each outsider's set apart as a quotation. */
export const worded = (sentence: Sentence): Child =>
  sentence.map((it) => (typeof it === "string" ? it : h("q", { title: "Quoted" }, proseWithAddresses(it.quoted))));
