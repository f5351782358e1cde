// The row counts from an independent pass over a file. The engine must read the same number of rows.
import type { Row } from "./rows.js";

/** The rows of a file that are not data, and were left out on purpose. */
export interface LeftOut {
  /** Rows above the header. */
  titles: number;
  blank: number;
  footer: number;
}

export interface NumberedRow {
  /** The row number that a spreadsheet shows. */
  row: number;
  cells: Row;
}

/** The end of a text file or worksheet, where totals and notes can be. */
export interface Ending {
  /** The scan's table, with every value as text. */
  table: string;
  /** The first rows below the header. */
  sample(): Promise<Row[]>;
  /** The last row of data, unless it is ragged. `index` is the number of rows before it in `table`. */
  last?: NumberedRow & { index: number };
  /** The rows that `footer` or `skip_footer` left out, without the blank ones. */
  footer: (NumberedRow & { line: string })[];
}

/** Every record of the file is its header, one of `rows`, or in `leftOut`. */
export interface Tally {
  rows: number;
  /** How many of `rows` do not fit the header. They are reported and not converted. */
  ragged: number;
  leftOut: LeftOut;
  /** The rows that the scan's table must have. It can hold empty rows in place of blank and ragged ones. */
  tableRows: number;
  ending?: Ending;
}

/** For a format that has no titles, no footer and no ragged rows. */
export function simpleTally(rows: number, blank = 0): Tally {
  return { rows, ragged: 0, tableRows: rows, leftOut: { titles: 0, blank, footer: 0 } };
}
