import { createHash, randomInt } from "node:crypto";
import { canonical } from "../core/json/json.ts";

const SIX_CHARACTERS = 36 ** 6;
const six = () => randomInt(SIX_CHARACTERS).toString(36).padStart(6, "0");

/** A random id such as `h_k3v9x2m7q4w8`: `h` for a handle, `c` a call, `a` an approval, `g` a grant, `n` a notice. */
export const newId = (kind: string): string => `${kind}_${six()}${six()}`;

export const digestOf = (value: unknown): string => createHash("sha256").update(canonical(value)).digest("hex");
