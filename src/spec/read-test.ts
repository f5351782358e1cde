import { isDate } from "../base/time.js";
import type { Name } from "./definitions.js";
import type { Diagnostics } from "./diagnostic.js";
import { checkNewColumns } from "./names.js";
import { checkPath } from "./path-template.js";
import type { Place } from "./place.js";
import type { ExpectSpec, TestSpec } from "./schema/test.js";

/** Rows that are written in a spec. */
export interface InlineRows {
  /** Every column that any row names, where it is first named. */
  columns: Name[];
  /** In the order of `columns`, as they were typed. An absent key is null. */
  values: (string | null)[][];
}

/** The data that replaces an input in a test. Its name is `product` or `product.input`. */
export type Given = Name & ({ file: string } | { rows: InlineRows });

export interface ProductTest {
  spec: TestSpec;
  given: Given[];
  expect: ExpectSpec;
  /** `expect.rows`, where that is a list. */
  rows?: InlineRows;
  at: Place;
}

/** A number keeps its digits. One that JSON cannot write, such as `010`, becomes a string. */
function jsonOf({ items, entries, scalar, typed }: Place): string {
  if (items) return `[${items.map(jsonOf).join(",")}]`;
  if (entries) return `{${[...entries].map(([key, value]) => `${JSON.stringify(key)}:${jsonOf(value)}`).join(",")}}`;
  if (typeof scalar !== "number") return JSON.stringify(scalar);
  return /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$/i.test(typed) ? typed : JSON.stringify(typed);
}

function readRows(
  rows: readonly Record<string, string | null | object>[],
  at: Place,
  diagnostics: Diagnostics,
): InlineRows {
  const entries = rows.map((row, index) => at.get(index).ordered(row));
  const named = new Map<string, Name>();
  for (const [name, , place] of entries.flat()) if (!named.has(name)) named.set(name, { name, at: place.label });
  const columns = [...named.values()];
  checkNewColumns(columns, diagnostics);
  if (rows.length && !columns.length) {
    const remedy = "Name one, as in { id: 1 }, or write [] for no rows.";
    diagnostics.report("invalid-value", at.label, "These rows name no column.", remedy);
  }
  for (const [, value, place] of entries.flat()) {
    // `{ amount: 1,50 }` would otherwise be an amount of 1, and a null in a column called 50.
    if (value !== null || place.key?.start !== place.start || place.start === place.end) continue;
    const remedy = "Quote a value that holds a comma, or write null after a colon.";
    diagnostics.report("invalid-value", place, "This key has no value.", remedy);
  }
  const values = entries.map((row) => {
    const cells = new Map(
      row.map(([name, value, place]) => [
        name,
        value && typeof value === "object" ? jsonOf(place) : (value as string | null),
      ]),
    );
    return columns.map(({ name }) => cells.get(name) ?? null);
  });
  return { columns, values };
}

function checkPublishing({ publish, expect = {} }: TestSpec, at: Place, diagnostics: Diagnostics): void {
  if (publish) {
    if (expect.status === "completed") {
      const message = "A test that publishes does not end as completed.";
      diagnostics.report("conflicting-settings", at.get("status"), message, "Expect published.");
    }
    return;
  }
  const remedy = "Add publish: true to the test.";
  for (const key of ["policies", "ports", "sla"] as const)
    if (expect[key]) {
      const message = `Only a test that publishes can expect ${key}.`;
      diagnostics.report("conflicting-settings", at.get(key).label, message, remedy);
    }
  if (expect.status === "published" || expect.status === "partial") {
    const message = `Only a test that publishes can end as ${expect.status}.`;
    diagnostics.report("conflicting-settings", at.get("status"), message, remedy);
  }
}

export function readTest(spec: TestSpec, at: Place, diagnostics: Diagnostics): ProductTest {
  const { business_date: date, expect = {} } = spec;
  if (date !== undefined && !(isDate(date) && date >= "1000"))
    diagnostics.report("invalid-value", at.get("business_date"), `${date} is not a date.`, "Write it as 2026-10-02.");
  checkPublishing(spec, at.get("expect"), diagnostics);
  const given = (spec.given ? at.get("given").ordered(spec.given) : []).map(([name, value, place]): Given => {
    if (Array.isArray(value)) return { name, at: place.label, rows: readRows(value, place, diagnostics) };
    const file = typeof value === "string" ? value : value.file;
    checkPath(file, place.get("file"), ["business_date"], diagnostics);
    return { name, at: place.label, file };
  });
  const rows = Array.isArray(expect.rows) ? readRows(expect.rows, at.get("expect", "rows"), diagnostics) : undefined;
  return { spec, given, expect, rows, at };
}
