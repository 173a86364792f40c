// Refuses what a plan may not use before anything runs, and notes which names are tools or the library's.
import type { AnyNode, Identifier, Literal, MemberExpression, Program } from "acorn";
import { CONSTRUCTORS, GLOBALS, isMethod, KINDS } from "../library/index.ts";
import { compilePattern } from "../library/patterns.ts";
import { Refusal } from "../../core/refusal.ts";
import { words } from "../../core/for-planner.ts";
import { fromRequest } from "../../core/known-words.ts";
import { isVariable } from "./bindings.ts";
import { lineOf, memberName, methodName, unsupported, walk } from "./tree.ts";

const PLAIN_FUNCTIONS = "Use plain functions and objects.";
const NO_MODULES = ["modules are not available", "Call tools.name({…}) instead."] as const;
const NO_CLOCK = "Write new Date() or Date.now(), which give the time at which the run began.";
const SUPPORTED = "Declare it, or use tools, JSON, Object, Array, Math, Number, String, Date, Map, Set or RegExp.";

const REFUSED_NODES: Readonly<Record<string, readonly [what: string, instead: string]>> = {
  ClassDeclaration: ["classes are not supported", PLAIN_FUNCTIONS],
  ClassExpression: ["classes are not supported", PLAIN_FUNCTIONS],
  ThisExpression: ["this is not supported", "Pass the object as an argument."],
  Super: ["super is not supported", PLAIN_FUNCTIONS],
  MetaProperty: ["import.meta and new.target are not supported", PLAIN_FUNCTIONS],
  TaggedTemplateExpression: ["tagged templates are not supported", "Use a plain template."],
  DebuggerStatement: ["debugger is not supported", "Remove it."],
  ImportDeclaration: NO_MODULES,
  ImportExpression: NO_MODULES,
  ExportNamedDeclaration: NO_MODULES,
  ExportDefaultDeclaration: NO_MODULES,
  ExportAllDeclaration: NO_MODULES,
};

const REFUSED_NAMES = new Map([
  ["performance", NO_CLOCK],
  ["Math.random", "Plans have no randomness: choose a fixed value."],
  ["setTimeout", "Plans cannot wait: remove the delay."],
  ["Promise", "Await each call, or use Promise.all."],
  ["fetch", "Call one of the tools instead."],
  ["Intl", "Use toLocaleString or localeCompare, which take the same options."],
  ["URL", "Take the text apart with split or a regular expression."],
  ["Map.groupBy", "Use Object.groupBy."],
  ["arguments", "Use a rest parameter: (...args)."],
]);

const isCallee = (node: AnyNode, parent: AnyNode | undefined) =>
  parent?.type === "CallExpression" && parent.callee === node;

function checkTool(member: AnyNode | undefined, call: AnyNode | undefined, at: AnyNode, tools: ReadonlySet<string>) {
  const name = member?.type === "MemberExpression" && member.object === at ? memberName(member) : undefined;
  if (!member || name === undefined || !isCallee(member, call)) {
    throw unsupported(at, "a tool must be called by its name", "Write tools.name({…}); choose between calls with if.");
  }
  if (!tools.has(name)) {
    const message = words`The plan did not start: line ${fromRequest(lineOf(at))}: there is no tool ${fromRequest(name)} in plans.`;
    throw new Refusal("UNKNOWN_TOOL", message, "Use a name from the tool list, without the client's own prefix.");
  }
  member.tool = name;
}

function checkGlobal(node: Identifier, parents: ReadonlyMap<AnyNode, AnyNode | undefined>): void {
  const parent = parents.get(node);
  const isDotted = parent?.type === "MemberExpression" && parent.object === node;
  const whole = isDotted ? parent : node;
  const name = isDotted ? `${node.name}.${memberName(parent) ?? "[…]"}` : node.name;
  const user = parents.get(whole);
  const isNew = user?.type === "NewExpression" && user.callee === whole;
  const isKind = user?.type === "BinaryExpression" && user.operator === "instanceof" && user.right === whole;
  if (name === "Date" && !isKind && !isNew) throw unsupported(node, "Date needs new", NO_CLOCK);
  const isKnown = (isNew ? CONSTRUCTORS : isKind ? KINDS : GLOBALS).has(name);
  if (!isKnown || (name === "Object.assign" && !isCallee(whole, user))) {
    const instead = REFUSED_NAMES.get(name) ?? REFUSED_NAMES.get(node.name) ?? SUPPORTED;
    throw unsupported(node, `${name} is not available`, instead);
  }
  whole.builtin = name;
}

function checkLiteral(node: Literal): void {
  if (node.bigint !== undefined) throw unsupported(node, "BigInt is not supported", "Use a number.");
  if (node.regex && !compilePattern(node.regex.pattern, node.regex.flags)) {
    throw unsupported(
      node,
      "a regular expression must run in linear time",
      "Leave out lookahead, backreferences, counts over 1000 and the y flag; use groups or string methods.",
    );
  }
}

function checkForm(node: AnyNode): void {
  const refused = REFUSED_NODES[node.type];
  if (refused) throw unsupported(node, ...refused);
  if (node.type === "Literal") checkLiteral(node);
  if ("generator" in node && node.generator) throw unsupported(node, "generators are not supported", "Build a list.");
  if (node.type === "Property" && node.kind !== "init") {
    throw unsupported(node, "getters and setters are not supported", PLAIN_FUNCTIONS);
  }
  if (node.type === "UnaryExpression" && node.operator === "delete" && node.argument.type !== "MemberExpression") {
    throw unsupported(node, "delete takes a property", "Write delete object.key, without ?.");
  }
}

function checkUse(node: AnyNode): void {
  if (node.type === "NewExpression" && !node.callee.builtin) {
    throw unsupported(node, "new takes only Map, Set, Date, RegExp, Array and Error", PLAIN_FUNCTIONS);
  }
  if (node.type === "BinaryExpression" && node.operator === "instanceof" && !node.right.builtin) {
    throw unsupported(node, "instanceof takes only a built-in kind", "Use typeof or Array.isArray.");
  }
}

export function checkSubset(program: Program, tools: ReadonlySet<string>): void {
  const parents = new Map<AnyNode, AnyNode | undefined>();
  walk(program, (node, parent) => {
    parents.set(node, parent);
    checkForm(node);
  });
  for (const [node, parent] of parents) {
    if (node.type !== "Identifier" || node.binding || !isVariable(node, parent)) continue;
    if (node.name === "tools") checkTool(parent, parent && parents.get(parent), node, tools);
    else checkGlobal(node, parents);
  }
  for (const node of parents.keys()) checkUse(node);
}

/** For a plan that puts no function of its own in an object, where every method has to be the library's. */
export function checkMethods(program: Program): void {
  const keys = new Set<string>();
  walk(program, (node) => {
    if (node.type === "Property" && node.key.type === "Identifier" && node.value.builtin) keys.add(node.key.name);
  });
  walk(program, (node) => {
    const name = methodName(node);
    if (node.type !== "CallExpression" || name === undefined || isMethod(name) || keys.has(name)) return;
    const { tool, builtin } = node.callee as MemberExpression;
    if (tool !== undefined || builtin !== undefined) return;
    throw unsupported(node, `.${name}() is not available`, "Use a standard string, array, Map, Set or Date method.");
  });
}
