import { createElement, type FunctionComponent, type VNode } from "preact";

export type Child = VNode | string | false | null | undefined | readonly Child[];
type Attributes = Record<string, string | number | boolean | undefined | ((event: never) => unknown)>;

/**
 * Describes an element or a component. INVARIANT: strings become text nodes. An attribute cannot be an object, which
 * is how Preact is given markup, and the page's policy forbids parsing markup too.
 */
export function h(tag: string, attributes?: Attributes, ...children: Child[]): VNode;
export function h<P>(component: (props: P) => Child, props: P & { key?: unknown }): VNode;
export function h(type: string | FunctionComponent, props: object = {}, ...children: Child[]): VNode {
  return createElement(type as FunctionComponent, props, ...children);
}

export const button = (text: Child, onclick: () => unknown, style?: string) =>
  h("button", { type: "button", class: style, onclick }, text);

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
