// In a delivery without a header, the first row's values become column names. Where they may be classified, this keeps
// them out of messages, records and profiles.

import { escapeRegExp } from "../../base/quote.js";
import { byName, foldName, nearest } from "../../base/words.js";
import { isMasked } from "../../governance/classification.js";
import { type ExpectedColumn, expectedColumns } from "../../ingest/layout/expectation.js";
import type { DataInput, Product } from "../../spec/definitions.js";
import { formatOfInput } from "../../spec/file-format.js";
import type { CheckResult } from "../../store/records/evidence.js";
import type { Sources } from "../plan/sources.js";

export const HEADER_NOTE =
  "The delivery's first row may be data and not a header, so its cells are not shown. " +
  "If it has no header, add header: false and columns to the input.";

export function hasClassifiedColumns({ contract }: Product, input: DataInput): boolean {
  return [contract, input.contract ?? contract].some(
    (each) => isMasked(each) || each.columns.some((column) => isMasked(each, column)),
  );
}

/** One matching name is not enough, since a value such as `email` can equal the name of another column. */
function isHeader(names: readonly string[], expected: readonly ExpectedColumn[]): boolean {
  const has = new Set(names.map(foldName));
  const named = expected.filter(({ header, from }) => typeof header !== "number" && !from);
  const absent = named.filter(({ name }) => !has.has(foldName(name)));
  const found = named.length - absent.length;
  if (!found) return false;
  const hasAllNeeded = named.some(({ required }) => required)
    ? !absent.some(({ required }) => required)
    : found > 1 || !absent.length;
  const known = byName(expected);
  const others = names.filter((name) => !known.has(foldName(name)));
  const misspelt = absent.filter(({ name }) => nearest(name, others)).length;
  return hasAllNeeded || (found + misspelt) * 2 > names.length;
}

/** The column names of one product's inputs that may be classified values. */
export class HeaderCells {
  readonly #names = new Set<string>();

  /** `names` are the columns of one file of the input. */
  add({ product, sources }: { product: Product; sources: Sources }, input: DataInput, names: readonly string[]): void {
    const { settings } = input;
    const hasRealNames = "table" in settings || "query" in settings || formatOfInput(settings) === "parquet";
    if ((hasRealNames && !sources.swaps.has(input)) || !hasClassifiedColumns(product, input)) return;
    const expected = expectedColumns(product, input);
    if (isHeader(names, expected)) return;
    const known = byName(expected);
    for (const name of names) if (!known.has(foldName(name)) && !/^column_\d+$/.test(name)) this.#names.add(name);
  }

  has(name: string): boolean {
    return this.#names.has(name);
  }

  /** A table's names as they may be shown: one that may be a value is replaced by its position. */
  shown(names: readonly string[]): string[] {
    return names.map((name, index) => {
      if (!this.has(name)) return name;
      let label = `column_${index + 1}`;
      while (names.includes(label)) label += "_";
      return label;
    });
  }

  /** Removes each sentence that contains such a name from a failed `schema` check. */
  redact(result: CheckResult): CheckResult {
    if (!this.#names.size || result.name !== "schema" || !result.message) return result;
    const longestFirst = [...this.#names].sort((a, b) => b.length - a.length).map(escapeRegExp);
    const anyName = new RegExp(`(?<![\\p{L}\\p{N}_])(?:${longestFirst.join("|")})(?![\\p{L}\\p{N}_])`, "gu");
    const safe = (text = ""): string =>
      text
        .replace(anyName, "\0")
        .split(/(?<=[.?]) /)
        .filter((sentence) => !sentence.includes("\0"))
        .join(" ");
    const message = safe(result.message) || "Its columns do not match the specs.";
    return { ...result, message, remedy: `${HEADER_NOTE} ${safe(result.remedy)}`.trim() };
  }
}
