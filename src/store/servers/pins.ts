// What a server offered when it was first seen, and what it has offered since.
import type { ToolDefinition } from "../../core/tool-definition.ts";
import { digestOf } from "../ids.ts";

export type Item = ToolDefinition | string;
export type Items = Readonly<Record<string, Item>>;

/** Items are keyed `instructions` or `tool:<name>`. */
export interface PinRecord {
  readonly config: string;
  readonly server: string;
  readonly pinned: Items;
  /** What the server last offered in place of, or beside, what is pinned. */
  readonly offered: Items;
}

export const digest = (value: unknown): string => digestOf(value).slice(0, 32);

export const pinKey = (config: string, server: string): string => `pins/${digest([config, server])}`;
