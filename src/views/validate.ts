import { count } from "../base/words.js";
import type { Validation } from "../operations/validate.js";
import { green, statusText } from "./style.js";

export function validateView({ products }: Validation, quiet: boolean): string[] {
  const violations = products.flatMap(({ policies }) => policies.filter(({ decision }) => decision !== "pass"));
  const lines = violations.map(({ decision, message }) => `${statusText(decision, `policy ${decision}s`)}: ${message}`);
  if (quiet || violations.some(({ decision }) => decision === "block")) return lines;
  return [...lines, `${green("✓")} The specs are valid: ${count(products.length, "product")}.`];
}
