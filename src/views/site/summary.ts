import { count } from "../../base/words.js";
import type { DocsResult } from "../../operations/docs.js";
import { cyan, yellow } from "../style.js";

/** What the command prints. */
export function docsView({ index, products, removed, warnings }: DocsResult, quiet: boolean): string[] {
  const warned = warnings.map((warning) => `${yellow("warning:")} ${warning}`);
  if (quiet) return warned;
  const gone = removed.length ? `, and removed ${count(removed.length, "old page")}` : "";
  return [...warned, `Wrote the catalog of ${count(products, "product")}${gone}.`, `Open ${cyan(index)}`];
}
