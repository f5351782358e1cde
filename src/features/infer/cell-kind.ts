// Guesses what cells contain, to tell a header or a footer from the data. It does not decide column types.
import { NULL_MARKERS } from "../../compile/hints.js";

export type Cells = (string | null)[];
export type CellKind = "number" | "date" | "text";

/** Returns undefined for a cell without a value. */
export function guessCellKind(cell: string | null | undefined): CellKind | undefined {
  const text = cell?.trim();
  if (!text || NULL_MARKERS.includes(text)) return undefined;
  if (/^\d{1,4}([-/.])\d\d?\1(\d\d?|\d{4})([T ]\d.*)?$/.test(text)) return "date";
  return /^[-+]?[.,]?\d[\d.,'’\s]*$/.test(text) ? "number" : "text";
}

/** Returns the kind that all the column's values share, `text` if they differ, or undefined if there are none. */
export function guessColumnKind(rows: readonly Cells[], index: number): CellKind | undefined {
  const [kind, other] = new Set(rows.flatMap((row) => guessCellKind(row[index]) ?? []));
  return other ? "text" : kind;
}
