import { counted } from "../doctor/report.ts";
import { isOutward } from "../../core/tool-label.ts";
import type { ServedTool } from "../../monitor/types.ts";

/** A label with its defaults filled in, in the form that a config takes. */
export const effectiveLabel = ({ written, label }: ServedTool) => ({
  ...written,
  access: label.access,
  input: { ...label.input, picks: {}, ...written.input },
  output: { ...label.output, ...written.output },
});

function reach({ label }: ServedTool): string {
  if (!isOutward(label)) return "nobody";
  return label.input.audience.join(", ") || "anyone";
}

function result({ label: { output }, written: { cases = [] } }: ServedTool): string {
  const shown = Object.values(output.fields).filter(({ integrity }) => integrity !== "untrusted").length;
  const fields = shown > 0 ? `; ${counted(shown, "field")} shown` : "";
  return `${output.integrity}, ${output.confidentiality}${fields}${cases.some((it) => it.output) ? "; by case" : ""}`;
}

function accepts({ label: { input }, written: { cases = [] } }: ServedTool): string {
  const others = Object.entries(input.args).filter(([, integrity]) => integrity !== input.integrity);
  const byCase = cases.some((it) => it.input ?? it.access ?? it.deny) ? ["by case"] : [];
  return [input.integrity, ...others.map(([name, integrity]) => `${name} ${integrity}`), ...byCase].join("; ");
}

export function labelTable(tools: readonly ServedTool[]): string {
  const heading = ["TOOL", "ACCESS", "ACCEPTS", "SENDS TO", "RESULT", "FROM"];
  const rows = [
    heading,
    ...tools.map((it) => [it.name, it.label.access, accepts(it), reach(it), result(it), it.labelSource]),
  ];
  const widths = heading.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}
