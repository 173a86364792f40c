import type { Pack } from "./label-schema.ts";

/** How a server's version stands to the one that its pack was written from. */
export function standing(pack: Pack, reported: string | undefined): "same" | "newer" | "older" | "unknown" {
  const written = pack.reports ?? pack.version;
  if (!written || reported === undefined) return "unknown";
  const order = reported.localeCompare(written, "en", { numeric: true });
  return order === 0 ? "same" : order > 0 ? "newer" : "older";
}
