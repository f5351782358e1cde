// What a few cells look like, to tell a header or a footer from the data. It decides no type.
import { NULL_MARKS } from "../../compile/hints.js";

export type Cells = (string | null)[];
export type Look = "number" | "date" | "text";

/** Undefined for a cell without a value. */
export function lookOf(cell: string | null | undefined): Look | undefined {
  const text = cell?.trim();
  if (!text || NULL_MARKS.includes(text)) return undefined;
  if (/^\d{1,4}([-/.])\d\d?\1(\d\d?|\d{4})([T ]\d.*)?$/.test(text)) return "date";
  return /^[-+]?[.,]?\d[\d.,'’\s]*$/.test(text) ? "number" : "text";
}

/** The look that all the column's values share, else text. Undefined where it has none. */
export function columnLook(rows: readonly Cells[], index: number): Look | undefined {
  const [look, other] = new Set(rows.flatMap((row) => lookOf(row[index]) ?? []));
  return other ? "text" : look;
}
