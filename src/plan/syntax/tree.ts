import type { AnyNode, Function as FunctionNode, Identifier, MemberExpression, Node, Pattern } from "acorn";
import { Refusal } from "../../core/refusal.ts";
import { words } from "../../core/for-planner.ts";
import { fromRequest } from "../../core/known-words.ts";

/** One declared variable. */
export interface Binding {
  /** The node whose scope holds it, and its place there. */
  readonly owner: Node;
  readonly slot: number;
  readonly isConstant: boolean;
  /** The function that declares it, and the offset before which that function may not use it. */
  readonly within: Node;
  readonly readyAt: number;
  /** The one expression or function that it ever holds, where that is known. */
  only: AnyNode | undefined;
}

// What the passes in this folder note on the tree, so that running it needs no look-ups.
declare module "acorn" {
  interface Node {
    /** On a scope: its variables. */
    declares?: Map<string, Binding>;
    /** On a name that the plan declared. */
    binding?: Binding;
    /** On a name or dotted name that the library provides. */
    builtin?: string;
    /** On `tools.name`. */
    tool?: string;
    /** On `return`, `break` and `continue`: the node that they leave. */
    leaves?: Node;
  }
}

const isNode = (value: unknown): value is AnyNode =>
  typeof value === "object" && value !== null && "type" in value && "start" in value;

export function childrenOf(node: Node): AnyNode[] {
  const children: AnyNode[] = [];
  for (const key in node) {
    const part: unknown = node[key as keyof Node];
    if (Array.isArray(part)) for (const item of part.filter(isNode)) children.push(item);
    else if (key !== "leaves" && isNode(part)) children.push(part);
  }
  return children;
}

export function walk(node: AnyNode, visit: (node: AnyNode, parent?: AnyNode) => void, parent?: AnyNode): void {
  visit(node, parent);
  for (const child of childrenOf(node)) walk(child, visit, node);
}

export const isFunction = (node: Node | undefined): node is AnyNode & FunctionNode =>
  node !== undefined && node.type.includes("Function");

export const lineOf = (node: Node): number => node.loc?.start.line ?? 1;

/** The name in `a.name` or `a["name"]`. */
export function memberName({ computed, property }: MemberExpression): string | undefined {
  if (!computed) return property.type === "Identifier" ? property.name : undefined;
  return property.type === "Literal" && typeof property.value === "string" ? property.value : undefined;
}

/** The name in `a.name(…)`. */
export const methodName = (node: AnyNode): string | undefined =>
  node.type === "CallExpression" && node.callee.type === "MemberExpression" ? memberName(node.callee) : undefined;

/** What a pattern writes to. */
export function targetsOf(pattern: Pattern | null | undefined): (Identifier | MemberExpression)[] {
  if (!pattern) return [];
  switch (pattern.type) {
    case "ArrayPattern":
      return pattern.elements.flatMap(targetsOf);
    case "ObjectPattern":
      return pattern.properties.flatMap((part) => targetsOf(part.type === "Property" ? part.value : part));
    case "AssignmentPattern":
      return targetsOf(pattern.left);
    case "RestElement":
      return targetsOf(pattern.argument);
    default:
      return [pattern];
  }
}

/** What a node assigns to, other than the `let` and `const` variables that it declares. */
export function writesOf(node: AnyNode): AnyNode[] {
  switch (node.type) {
    case "AssignmentExpression":
      return targetsOf(node.left);
    case "UpdateExpression":
      return [node.argument];
    case "UnaryExpression":
      return node.operator === "delete" ? [node.argument] : [];
    case "ForInStatement":
    case "ForOfStatement":
      return node.left.type === "VariableDeclaration" ? [] : targetsOf(node.left);
    case "VariableDeclaration":
      return node.kind === "var" ? node.declarations.flatMap(({ id }) => targetsOf(id)) : [];
    default:
      return [];
  }
}

/** `what` and `instead` quote only the planner's own code. */
export const unsupported = (node: Node, what: string, instead: string): Refusal =>
  new Refusal(
    "PLAN_UNSUPPORTED",
    words`The plan did not start: line ${fromRequest(lineOf(node))}: ${fromRequest(what)}.`,
    fromRequest(instead),
  );
