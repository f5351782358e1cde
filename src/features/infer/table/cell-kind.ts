// Guesses what cells contain, to tell a header or a footer from the data. It does not decide column types.
import { NULL_MARKERS } from "../../../compile/hints.js";
import { filledCells, filledInColumn, type Row } from "../../../ingest/layout/rows.js";

export type CellKind = "number" | "date" | "boolean" | "email" | "text";

const KINDS: [CellKind, RegExp][] = [
  [
    "date",
    /^(\d{1,4}([-/.])\d\d?\2(\d\d?|\d{4})|\d\d?[- ]\p{L}{3,9}[- ]\d{2,4}|\p{L}{3,9} \d\d?,? \d{4})([T ]\d.*)?$/u,
  ],
  ["date", /^\d\d?:\d\d(:[\d.]+)?( ?[AP]M)?$/i],
  ["number", /^[-+−(\p{Sc}\s]*[.,]?\d[\d.,'’\s]*([eE][-+]?\d+)?[-)%\p{Sc}\s]*$/u],
  ["boolean", /^(true|false)$/i],
  ["email", /^[^\s@]+@[^\s@]+\.\w+$/],
];

/** Returns undefined for a cell without a value, or with only a marker such as `NA` or `*`. */
export function guessCellKind(cell = ""): CellKind | undefined {
  const text = cell.trim();
  if (!/[\p{L}\p{N}]/u.test(text) || NULL_MARKERS.includes(text)) return undefined;
  return KINDS.find(([, pattern]) => pattern.test(text))?.[0] ?? "text";
}

/** Whether the cell holds a number, a date or another value that is not a word. */
export function isTyped(cell: string | undefined): boolean {
  return (guessCellKind(cell) ?? "text") !== "text";
}

export function isYear(cell = ""): boolean {
  return /^\s*(19|20)\d\d\s*$/.test(cell);
}

/** Rows of data, as a model for what other rows of their table look like. */
export class Sample {
  /** For each column, the kind of most of its values. */
  readonly kinds: (CellKind | undefined)[];
  /** The columns in which most rows have a value. */
  readonly used: number[];

  constructor(readonly rows: readonly Row[]) {
    const columns = [...Array(Math.max(0, ...rows.map((row) => row.length))).keys()];
    this.kinds = columns.map((index) => {
      const kinds = rows.flatMap((row) => guessCellKind(row[index]) ?? []);
      const isUsual = (kind: CellKind): boolean => kinds.filter((other) => other === kind).length * 2 > kinds.length;
      return kinds.length ? ([...new Set(kinds)].find(isUsual) ?? "text") : undefined;
    });
    this.used = columns.filter((index) => filledInColumn(rows, index).length * 2 > rows.length);
  }

  /** Of the row's cells in typed columns, lists those that could be a value of their column, and the others. */
  compare(row: Row): { alike: number[]; unlike: number[] } {
    const typed = [...row.keys()].filter(
      (index) => (this.kinds[index] ?? "text") !== "text" && guessCellKind(row[index]),
    );
    // Years are common as headers, so a year is a value only in a column of years.
    const isAlike = (index: number): boolean =>
      guessCellKind(row[index]) === this.kinds[index] &&
      (!isYear(row[index]) || (filledInColumn(this.rows, index).some((cell) => isYear(cell)) && this.#isNarrow(index)));
    return { alike: typed.filter(isAlike), unlike: typed.filter((index) => !isAlike(index)) };
  }

  #isNarrow(index: number): boolean {
    return filledInColumn(this.rows, index).every((cell) => /^\s*[12]\d{3}\s*$/.test(cell) || !isTyped(cell));
  }

  /** The used columns in which the row has nothing. */
  gaps(row: Row): number[] {
    return this.used.filter((index) => !filledCells(row.slice(index, index + 1)));
  }

  /** Whether the row's cell occurs in the same column of another row. */
  has(row: Row, index: number): boolean {
    return this.rows.some((other) => other[index] === row[index] && other.join() !== row.join());
  }
}
