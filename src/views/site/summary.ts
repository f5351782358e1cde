import { count } from "../../base/words.js";
import type { DocsResult } from "../../operations/docs.js";
import { warningLines } from "../problems.js";
import { cyan } from "../style.js";

/** What the command prints. */
export function docsView({ index, products, removed, warnings }: DocsResult, quiet: boolean): string[] {
  if (quiet) return warningLines(warnings);
  const gone = removed.length ? `, and removed ${count(removed.length, "old page")}` : "";
  return [
    ...warningLines(warnings),
    `Wrote the catalog of ${count(products, "product")}${gone}.`,
    `Open ${cyan(index)}`,
  ];
}
