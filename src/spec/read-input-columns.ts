// Reads the `columns` of an input.
import { findNamed } from "../base/words.js";
import { type ColumnType, isNumeric, isTemporal } from "../types/column-type.js";
import type { CharacterSpan, Contract, InputColumn, ReadingSpec } from "./definitions.js";
import type { Diagnostics } from "./diagnostic.js";
import { checkNewColumns, readZone } from "./names.js";
import type { Place } from "./place.js";
import { checkColumnCount } from "./read-contract.js";
import { readType } from "./read-type.js";

type ColumnSpec = Exclude<NonNullable<ReadingSpec["columns"]>[string], string>;

/** `header`, `at` and `from` each say where a column is, and each suits only some inputs. */
function checkLocation(column: ColumnSpec, { file, format }: ReadingSpec, at: Place, diagnostics: Diagnostics): void {
  const unused = (key: keyof ColumnSpec, message: string, remedy: string): void => {
    if (column[key] !== undefined) diagnostics.report("unused-setting", at.get(key).label, message, remedy);
  };
  if (!file) unused("from", "from is for file inputs.", "Remove it.");
  if (column.from) {
    for (const key of ["header", "at"] as const) unused(key, "This column is not read from a cell.", `Remove ${key}.`);
  } else if (format !== "fixed")
    unused("at", "at is for fixed-width files.", "Add format: fixed to the input, or remove at.");
  else if (column.at) unused("header", "A fixed-width file has no header.", "Remove header.");
  else {
    const remedy = "Give its first and last position, as in { at: 1-5 }.";
    diagnostics.report("missing-key", at.label, "A column of a fixed-width file needs at.", remedy);
  }
}

function checkUnit({ currency, percent }: ColumnSpec, type: ColumnType, at: Place, diagnostics: Diagnostics): void {
  const setting = percent ? "percent" : "currency";
  const { label } = at.get(setting);
  if ((currency || percent) && !isNumeric(type))
    diagnostics.report(
      "unused-setting",
      label,
      `${setting} is for numbers.`,
      "Remove it, or give the column a numeric type.",
    );
  else if (currency && percent)
    diagnostics.report("conflicting-settings", label, "A percentage has no currency.", "Remove one of the two.");
}

function readSpan(text: string | undefined, at: Place, diagnostics: Diagnostics): CharacterSpan | undefined {
  if (!text) return undefined;
  const [first = 1, last = first] = text.split("-").map(Number);
  if (first <= last) return { start: first - 1, end: last };
  const remedy = "Give the first and the last position, and not the length.";
  diagnostics.report("invalid-value", at, "This range ends before it starts.", remedy);
  return undefined;
}

/** An overlap is nearly always a miscount, which would put one column's digit into the next. */
function checkOverlaps(columns: readonly InputColumn[], diagnostics: Diagnostics): void {
  const spans = columns.flatMap(({ name, span, at }) => (span ? { ...span, name, at } : []));
  for (const [index, { name, start, at }] of spans.sort((a, b) => a.start - b.start).entries()) {
    const before = spans[index - 1];
    if (!before || before.end <= start) continue;
    const remedy =
      "A range includes both its ends. To use a part of a column twice, take it with substring in the recipe.";
    diagnostics.report("conflicting-settings", at.get("at"), `${name} overlaps ${before.name}.`, remedy);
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

export function readColumns(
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
  const columns = entries.flatMap(([name, entry, place]) => {
    const column: ColumnSpec = typeof entry === "string" ? { type: entry } : entry;
    const { header, format, timezone, from, currency, percent } = column;
    checkLocation(column, spec, place, diagnostics);
    const span = readSpan(column.at, place.get("at"), diagnostics);
    const type =
      column.type === undefined
        ? inheritedType(name, contracts)
        : readType(column.type, place.get("type"), diagnostics);
    if (!type) return [];
    if (format && !isTemporal(type)) {
      const message = "format is for dates, times and timestamps.";
      diagnostics.report(
        "unused-setting",
        place.get("format").label,
        message,
        "Remove it, or give the column such a type.",
      );
    }
    checkUnit(column, type, place, diagnostics);
    if (typeof header === "string" && spec.header === false && spec.format !== "fixed") {
      const message = "This file has no header to find the name in.";
      diagnostics.report("conflicting-settings", place.get("header"), message, "Give the column's position.");
    }
    return {
      name,
      type,
      header,
      span,
      from,
      format,
      currency,
      percent,
      timezone: readZone(timezone, place.get("timezone"), diagnostics),
      at: place,
    };
  });
  checkOverlaps(columns, diagnostics);
  return columns;
}
