import type { Adapters } from "../adapters/protocol.js";
import { findNamed, list } from "../base/words.js";
import type { ColumnType } from "../types/column-type.js";
import type { Contract, FileFormat, Input, InputColumn, ReadingSpec } from "./definitions.js";
import type { Diagnostics } from "./diagnostic.js";
import { adapterNameIn, Endpoint, hasFileSettings, READING_KEYS } from "./endpoint.js";
import { delimiterOf, formatOf } from "./file-format.js";
import { checkNewColumns, readZone } from "./names.js";

import type { Place } from "./place.js";
import { checkColumnCount, readType } from "./read-contract.js";
import type { FileInputSpec, InputSpec } from "./schema/input.js";

const SHEETS: FileFormat[] = ["csv", "tsv", "xlsx"];

/** Settings that apply only to some formats. */
const FORMATS_BY_SETTING: Partial<Record<keyof FileInputSpec, FileFormat[]>> = {
  sheet: ["xlsx"],
  rows: ["json"],
  short_rows: ["csv", "tsv"],
  delimiter: ["csv", "tsv"],
  encoding: ["csv", "tsv", "jsonl", "json"],
  skip: SHEETS,
  skip_footer: SHEETS,
  footer: SHEETS,
  check_totals: SHEETS,
  trailing_delimiter: ["csv", "tsv"],
  header: SHEETS,
  header_rows: SHEETS,
  repeated_header: SHEETS,
  trim: SHEETS,
};

export function checkFormatSettings(
  spec: object,
  format: FileFormat,
  suited: Partial<Record<string, FileFormat[]>>,
  at: Place,
  diagnostics: Diagnostics,
): void {
  for (const [setting, formats = []] of Object.entries(suited)) {
    if (!(setting in spec) || formats.includes(format)) continue;
    const message = `${setting} does not apply to ${format} files.`;
    diagnostics.report("unused-setting", at.get(setting).label, message, `It is for ${list(formats)}: remove it.`);
  }
}

function checkFooter({ footer, skip_footer }: FileInputSpec, at: Place, diagnostics: Diagnostics): void {
  if (footer === undefined) return;
  if (skip_footer !== undefined) {
    const message = "footer already says where the data ends.";
    diagnostics.report("conflicting-settings", at.get("skip_footer").label, message, "Remove skip_footer.");
  }
  try {
    if (new RegExp(footer).test("")) {
      const remedy = 'Give the start of the row, as in "^Total".';
      diagnostics.report("invalid-pattern", at.get("footer"), "footer matches an empty text.", remedy);
    }
  } catch {
    const remedy = "Put a backslash before each of ( ) [ ] * + ? that is meant as text.";
    diagnostics.report("invalid-pattern", at.get("footer"), "footer is not a regular expression.", remedy);
  }
}

function checkSettings(spec: FileInputSpec, at: Place, diagnostics: Diagnostics): void {
  const format = spec.format ?? formatOf(spec.file);
  if (format) checkFormatSettings(spec, format, FORMATS_BY_SETTING, at, diagnostics);
  else if (!spec.file.endsWith("*")) {
    const remedy = /\.(xls|ods|numbers)$/i.test(spec.file)
      ? "Save the workbook as .xlsx or .csv."
      : "Add format: csv, tsv, parquet, jsonl, json or xlsx.";
    const message = "The file's extension does not identify its format.";
    diagnostics.report("unknown-file-format", at.get("file"), message, remedy);
  }
  checkFooter(spec, at, diagnostics);
  if (spec.thousands && spec.thousands === spec.decimal) {
    const remedy = "Use a different mark for each.";
    diagnostics.report("conflicting-settings", at.get("thousands"), "thousands and decimal are the same mark.", remedy);
  }
  if (spec.delimiter && Buffer.byteLength(delimiterOf(spec.delimiter)) > 4) {
    diagnostics.report("invalid-value", at.get("delimiter"), "The delimiter is too long.", "Use one character.");
  }
  if (spec.header === false && !Object.keys(spec.columns ?? {}).length) {
    const remedy = "List the file's columns, in order, under columns.";
    diagnostics.report("missing-key", at.get("header"), "Without a header, nothing names the file's columns.", remedy);
  }
}

/** The type of a column that gives none. Undefined if the contract's type is wrong, which has been reported. */
function inheritedType(name: string, contracts: readonly (Contract | undefined)[]): ColumnType | undefined {
  for (const contract of contracts) {
    if (!contract || contract.untyped.includes(name)) return undefined;
    const column = findNamed(contract.columns, name);
    if (column) return column.type;
  }
  return { kind: "string" };
}

function readColumns(
  spec: ReadingSpec,
  contracts: readonly (Contract | undefined)[],
  at: Place,
  diagnostics: Diagnostics,
): InputColumn[] {
  const entries = spec.columns ? at.ordered(spec.columns) : [];
  if (spec.columns) checkColumnCount(at, diagnostics);
  checkNewColumns(
    entries.map(([name, , place]) => ({ name, at: place.label })),
    diagnostics,
  );
  return entries.flatMap(([name, entry, place]) => {
    const { header, format, timezone, ...column } = typeof entry === "string" ? { type: entry } : entry;
    const type =
      column.type === undefined
        ? inheritedType(name, contracts)
        : readType(column.type, place.get("type"), diagnostics);
    if (!type) return [];
    if (format && !["date", "time", "timestamp"].includes(type.kind)) {
      const message = "format is for dates, times and timestamps.";
      diagnostics.report(
        "unused-setting",
        place.get("format").label,
        message,
        "Remove it, or give the column such a type.",
      );
    }
    if (typeof header === "string" && spec.header === false) {
      const message = "This file has no header to find the name in.";
      diagnostics.report("conflicting-settings", place.get("header"), message, "Give the column's position.");
    }
    return { name, type, header, format, timezone: readZone(timezone, place.get("timezone"), diagnostics), at: place };
  });
}

/** `contract` is the input's own, and `output` the product's. */
export function readInput(
  name: string,
  spec: InputSpec,
  { contract, output }: { contract?: Contract; output?: Contract },
  at: Place,
  { adapters, diagnostics }: { adapters: Adapters; diagnostics: Diagnostics },
): Input {
  if (adapterNameIn(spec, adapters) === "product" && "product" in spec)
    return { kind: "product", name, product: spec.product, release: spec.release, version: spec.version, contract, at };
  const from = new Endpoint(adapters, "source", spec);
  from.check(at, ["business_date"], diagnostics);
  const isFile = hasFileSettings(from.adapter) && "file" in spec;
  if (isFile) checkSettings(spec, at, diagnostics);
  const settings: ReadingSpec = isFile ? spec : Object.fromEntries(READING_KEYS.map((key) => [key, from.spec[key]]));
  return {
    kind: "data",
    name,
    from,
    settings,
    columns: readColumns(settings, contract ? [contract, output] : [output], at.get("columns"), diagnostics),
    contract,
    at,
  };
}
