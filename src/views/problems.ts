import type { Problem } from "../base/errors.js";
import type { Diagnostic } from "../spec/diagnostic.js";
import { bold, cyan, dim, red, widthOf, yellow } from "./style.js";

const CONTEXT = 70;

function diagnosticLines({ message, remedy, file, line, column, length, excerpt }: Diagnostic): string[] {
  // A spec may be one long line of JSON.
  const from = Math.max(0, column - 1 - CONTEXT);
  const part = (start: number, end: number): string => excerpt.slice(start, end).replaceAll("\t", " ");
  const before = (from ? "…" : "") + part(from, column - 1);
  const gutter = " ".repeat(String(line).length);
  const carets = "^".repeat(Math.max(1, widthOf(part(column - 1, column - 1 + Math.min(length, CONTEXT)))));
  const source = [
    `${dim(` ${line} |`)} ${before}${part(column - 1, column - 1 + CONTEXT)}`,
    `${dim(` ${gutter} |`)} ${" ".repeat(widthOf(before))}${red(carets)}`,
  ];
  return [
    `${bold(`${file}:${line}:${column}:`)} ${red("error:")} ${message}`,
    ...(excerpt ? source : []),
    `${dim(` ${gutter} =`)} ${cyan(remedy)}`,
    "",
  ];
}

export function warningLines(warnings: readonly string[]): string[] {
  return warnings.map((warning) => `${yellow("warning:")} ${warning}`);
}

/** The message and the remedy, to show under the product, port or test that failed. */
export function problemLines(problem?: Problem): string[] {
  return problem ? [problem.message, ...(problem.remedy ? [cyan(problem.remedy)] : [])] : [];
}

export function problemView({ message, remedy }: Problem, diagnostics: readonly Diagnostic[] = []): string[] {
  if (diagnostics.length) return [...diagnostics.flatMap(diagnosticLines), message];
  return [`${red("error:")} ${message}`, ...(remedy ? [`       ${cyan(remedy)}`] : [])];
}
