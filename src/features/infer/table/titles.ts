// Tells the titles above a table from another table, whose rows must not be left out.
import { filledCells, isBlankCell, isBlankRow, type Row } from "../../../ingest/layout/rows.js";
import { UnreadableFile } from "../../../ingest/layout/scan.js";
import { guessCellKind, isTyped, Sample } from "./cell-kind.js";

const TITLE = /^(printed|generated|exported|report|(made|prepared|created) by|as of)\b|:$/i;

/** The labels of rows such as `Author,Ann`. */
const LABEL_WORDS = `title author source date time from to period version created updated last user units? currency
  account company description filters? notes? dataset rows`;
const LABEL = new RegExp(`^(${LABEL_WORDS.split(/\s+/).join("|")})\\b`, "i");

/** A sentence that is split at its commas has cells that start with a space, unlike the table's `other` row. */
export function isSplitSentence(row: Row, other: Row): boolean {
  const isSplit = (cells: Row): boolean => cells.some((cell) => /^ \S/.test(cell));
  return isSplit(row) && !isSplit(other);
}

export function isComment([first = ""]: Row): boolean {
  return /^(#+|\/\/)\s*\p{L}+\W*\s/u.test(first);
}

export function looksLikeTitle(row: Row, header: Row = row): boolean {
  return isComment(row) || TITLE.test(row[0]?.trim() ?? "") || isSplitSentence(row, header);
}

function areLabelledValues(rows: readonly Row[]): boolean {
  const labelled = rows.filter((row) => looksLikeTitle(row) || LABEL.test(row[0]?.trim() ?? ""));
  const kinds = new Set(rows.slice(1).flatMap((row) => guessCellKind(row[1]) ?? []));
  const hasTwoColumns = rows.every((row) => isBlankRow(row.slice(2)) && !isTyped(row[0]));
  return labelled.length * 2 > rows.length || (hasTwoColumns && kinds.size > 1);
}

/** The filled rows, up to the first that does not stay within the header's columns. */
function rowsWithin(header: Row, below: readonly Row[]): Row[] {
  const isUnnamed = (cell: string, index: number): boolean =>
    index > 0 && !isBlankCell(cell) && isBlankCell(header[index] ?? "");
  const rows = below.filter((row) => !isBlankRow(row));
  const end = rows.findIndex((row) => row.length !== header.length || row.some(isUnnamed));
  return end === -1 ? rows : rows.slice(0, end);
}

/** Each cell has two words at most, which is fewer than titles usually have. */
function isShort(row: Row): boolean {
  return row.every((cell) => /^[^\s:]*( [^\s:]+)?$/.test(cell.trim()));
}

/** Whether the first row has names without gaps, and is followed by rows that stay within its columns. */
function startsTable([first = [], ...rest]: readonly Row[]): boolean {
  const names = first.slice(first.findIndex((cell) => !isBlankCell(cell))).slice(0, filledCells(first));
  if (looksLikeTitle(first) || names.some(isBlankCell)) return false;
  const body = rowsWithin(first, rest);
  const withValues = body.filter((row) => filledCells(row) > 1 || row.some(isTyped));
  // A sparse table may fill only its first column.
  if (!withValues.length) return body.length > 1 && [first, ...body].every(isShort) && !first.some(isTyped);
  if (areLabelledValues([first, ...withValues])) return false;
  return body.length > 1 || new Sample(body).kinds.some((kind) => kind && kind !== "text");
}

/** The index at which another table starts above the row `start`, or -1. */
export function findTableAbove(all: readonly Row[], start: number): number {
  const rows = all.slice(0, start).map((row) => (isSplitSentence(row, all[start] ?? []) ? [row.join()] : row));
  const continues = (row: Row, above: Row = []): boolean =>
    filledCells(above) >= filledCells(row) && above.length === row.length && !looksLikeTitle(above);
  return rows.findIndex(
    (row, at) => filledCells(row) > 1 && !continues(row, rows[at - 1]) && startsTable(rows.slice(at)),
  );
}

/** The arguments are the rows at which two tables start. */
export function severalTables(first: number, second: number): UnreadableFile {
  const skip = `If the rows above row ${second} are not needed, add --skip ${second - 1}.`;
  return new UnreadableFile(
    `has more than one table: one starts in row ${first}, and another in row ${second}`,
    `Save each table as a file or a sheet of its own. ${skip}`,
  );
}
