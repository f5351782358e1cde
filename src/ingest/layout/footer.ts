// Separates the rows of data from the footer that `footer` or `skip_footer` describes.
import { assertPresent } from "../../base/errors.js";
import { LIMITS } from "../../base/limits.js";
import type { ReadingSpec } from "../../spec/definitions.js";
import { filledCells, type Row } from "./rows.js";
import { UnreadableFile } from "./scan.js";
import type { Ending } from "./tally.js";

/** Non-blank rows and their numbers. Two arrays cause less garbage collection than one object for each row. */
export interface Rows {
  rows: Row[];
  positions: number[];
}

/** How many of the rows so far are certainly data, because they are too far from the end to be the footer. */
export function countDataRows({ positions }: Rows, { footer, skip_footer = 0 }: ReadingSpec): number {
  if (footer) return Math.max(0, positions.length - LIMITS.footerRows);
  const lastKept = (positions.at(-1) ?? 0) - skip_footer;
  return positions.findLastIndex((position) => position <= lastKept) + 1;
}

/** The text that a `footer` pattern is matched against. */
export function rowText(cells: readonly (string | null)[], delimiter: string): string {
  return cells
    .map((cell) => cell?.trim().normalize("NFC"))
    .join(delimiter)
    .trimEnd();
}

/** The index at which the footer starts among the last rows of a file, or -1. */
export function matchFooter(rows: readonly Row[], footer: string, delimiter: string): number {
  const pattern = new RegExp(footer.normalize("NFC"));
  const matches = (row: Row): boolean => pattern.test(rowText(row, delimiter));
  // Use the last match, since a data row may start with the same word.
  const last = rows.findLastIndex(matches);
  if (last === -1) return -1;
  // The footer also includes matching notes directly above it, such as lines that start with #.
  const hasColumns = rows.some((row) => filledCells(row) > 1);
  const isNote = (row: Row): boolean => hasColumns && filledCells(row) === 1 && matches(row);
  return rows.slice(0, last).findLastIndex((row) => !isNote(row)) + 1;
}

/** How many of the rows that are left at the end of the file are data. */
export function rowsAboveFooter({ rows }: Rows, { footer }: ReadingSpec, delimiter: string): number {
  const start = footer ? matchFooter(rows, footer, delimiter) : 0;
  if (start !== -1) return start;
  throw new UnreadableFile(
    `has no footer: none of its last rows matches ${footer}`,
    "The file may be cut short: ask the producer for it again. If the footer has changed, change the input's footer.",
  );
}

/** The footer as a tally gives it. Its positions count from the row `above`. */
export function footerRows({ rows, positions }: Rows, delimiter: string, above = 0): Ending["footer"] {
  return rows.map((cells, index) => ({
    row: above + assertPresent(positions[index]),
    cells,
    line: rowText(cells, delimiter),
  }));
}
