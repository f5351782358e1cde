import { count } from "../base/words.js";
import type { Validation } from "../operations/validate.js";
import { green, toned } from "./style.js";

export function validateView({ products }: Validation, quiet: boolean): string[] {
  const breaches = products.flatMap(({ policies }) => policies.filter(({ decision }) => decision !== "pass"));
  const lines = breaches.map(({ decision, message }) => `${toned(decision, `policy ${decision}s`)}: ${message}`);
  if (quiet || breaches.some(({ decision }) => decision === "block")) return lines;
  return [...lines, `${green("✓")} The specs are valid: ${count(products.length, "product")}.`];
}
