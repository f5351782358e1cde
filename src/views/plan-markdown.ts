// A plan as a comment on a pull request. Names, messages and values appear only as code, which is never interpreted.
import { LIMITS } from "../base/limits.js";
import { count, list, number } from "../base/words.js";
import type { Plan, PlannedProduct } from "../operations/plan.js";
import { diffView } from "./diff.js";
import { findingsOf, summaryOf, verdictOf } from "./plan.js";
import { printable } from "./style.js";

/** A run of backticks that is longer than any in the text. */
function fenceFor(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

function code(text: string): string {
  const line = printable(text).replace(/\s+/g, " ");
  const [fence, gap] = [fenceFor(line, 1), line.includes("`") ? " " : ""];
  return `${fence}${gap}${line}${gap}${fence}`;
}

function codeBlock(lines: readonly string[]): string[] {
  const text = printable(lines.join("\n"));
  const fence = fenceFor(text, 3);
  return [`${fence}text`, text, fence];
}

/** An id has only letters, digits and `_`, so it cannot end a table's cell. */
function summaryRow(product: PlannedProduct): string {
  const { id, rows, diff } = product;
  const counts = [rows, diff?.added, diff?.removed, diff?.changed].map((n) => (typeof n === "number" ? number(n) : ""));
  return `| ${[code(id), verdictOf(product), ...counts].join(" | ")} |`;
}

function section(product: PlannedProduct): string[] {
  const { id, diff, downstream } = product;
  const parts = [
    findingsOf(product).map(([level, text]) => `- **${level}** ${code(text)}`),
    diff ? ["<details><summary>Row differences</summary>", "", ...codeBlock(diffView(diff)), "", "</details>"] : [],
    downstream.length ? [`Downstream: ${list(downstream.map(code))}`] : [],
  ].filter((part) => part.length);
  return parts.length ? ["", `### ${code(id)}`, ...parts.flatMap((part) => ["", ...part])] : [];
}

export function planMarkdown(plan: Plan): string[] {
  const { environment, products } = plan;
  const head = [`## Plan${environment ? ` for ${code(environment)}` : ""}`, "", summaryOf(plan)];
  if (!products.length) return head;
  head.push("", "| Product | Result | Rows | Added | Removed | Changed |", "|---|---|--:|--:|--:|--:|");
  // Space is left for the line that says what was left out.
  let room = LIMITS.markdownCharacters - head.join("\n").length - 200;
  const leftOut = new Set<string>();
  const whileFitting = (linesOf: (product: PlannedProduct) => string[]): string[] =>
    products.flatMap((product) => {
      const lines = linesOf(product);
      const length = lines.join("\n").length + 1;
      if (length > room) leftOut.add(product.id);
      else room -= length;
      return leftOut.has(product.id) ? [] : lines;
    });
  const body = [...whileFitting((product) => [summaryRow(product)]), ...whileFitting(section)];
  const note = `The details of ${count(leftOut.size, "product")} do not fit here. \`dataraft plan\` shows them.`;
  return [...head, ...body, ...(leftOut.size ? ["", note] : [])];
}
