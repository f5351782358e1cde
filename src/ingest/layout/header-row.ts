// Distinguishes a header from the titles above it and the data below it.
import { LIMITS } from "../../base/limits.js";
import { NULL_MARKERS } from "../../compile/hints.js";
import { findColumns, snakeCase } from "./headers.js";
import { filledCells, filledInColumn, isBlankCell, isBlankRow, type Row } from "./rows.js";
import { UnreadableFile, type WantedColumn } from "./scan.js";

/** After a row with every required name, this many more rows are searched for a better header. */
export const ROWS_AFTER_A_MATCH = 10;

/** How many rows below the header show what the data is like. */
export const SAMPLE_ROWS = 20;

/** A row counts as full if it has values in this share of the columns. */
const FULL_SHARE = 0.6;

export interface Header {
  /** The header's index, or -1 if all rows are blank. */
  index: number;
  /** How many of the wanted names it has. */
  matches: number;
  /** It has every required name. */
  isComplete?: boolean;
}

/** Without a name to look for, the header is the first row that is about as full as the rows below it. */
function firstFullRow(rows: Row[]): number {
  const counts = rows.map(filledCells).filter(Boolean);
  const usual = counts.sort((a, b) => a - b)[Math.floor(counts.length / 2)] ?? 1;
  // A data frame's export has no name over its first column.
  const names = (row: Row): number => filledCells(row) + (row.length === usual && isBlankCell(row[0] ?? "") ? 1 : 0);
  return rows.findIndex((row) => !isBlankRow(row) && names(row) >= Math.max(Math.min(usual, 2), usual * FULL_SHARE));
}

function namedAmong(wanted: readonly WantedColumn[]): WantedColumn[] {
  return wanted.filter(({ header }) => typeof header !== "number");
}

/** Finds the first row that has every required name and the most optional names. A title may contain some names too. */
export function findHeader(rows: Row[], wanted: readonly WantedColumn[]): Header {
  const named = namedAmong(wanted);
  const required = named.filter((column) => column.required);
  let best = { index: -1, matches: 0, cells: 0, isComplete: false };
  for (const [index, row] of rows.slice(0, LIMITS.titleRows + 1).entries()) {
    if (best.isComplete && index > best.index + ROWS_AFTER_A_MATCH) break;
    if (row.length > LIMITS.columns) return best.matches ? best : { index, matches: 0 };
    const cells = filledCells(row);
    if (cells <= best.matches) continue;
    const found = findColumns(row, named);
    const isComplete = required.length > 0 && required.every((column) => found.has(column));
    if (!found.size || (best.isComplete && !isComplete)) continue;
    // A data value that equals a name does not beat an earlier header, unless that one looks like a title in
    // comparison.
    const bestRow = rows[best.index] ?? [];
    const isTitle = best.cells < cells && (bestRow.length < row.length || isBlankCell(bestRow.at(-1) ?? ""));
    const isBetter =
      found.size > best.matches || (found.size === best.matches && isTitle && !isBlankCell(bestRow[0] ?? ""));
    if (isBetter || (isComplete && !best.isComplete)) best = { index, matches: found.size, cells, isComplete };
  }
  if (!best.matches) return { index: firstFullRow(rows), matches: 0 };
  if (best.isComplete || best.matches * 2 > best.cells) return best;
  // So few matches may be data values, in a file whose real header has none of the names.
  const width = rows[best.index]?.length;
  const first = rows.findIndex((row) => row.length === width && filledCells(row) >= best.cells);
  return first < best.index ? { index: first, matches: 0 } : best;
}

/** The shape of a value: `9` for `12.50` and `7`, and `9-9-9` for `2026-10-02`. Undefined for a word. */
function shapeOf(cell: string): string | undefined {
  const text = cell.trim();
  if (/^[+-]?\d[\d.,]*$/.test(text)) return "9";
  return /^\d[\d\s/.:+TZ-]*$/.test(text) ? text.replace(/\d+/g, "9") : undefined;
}

/**
 * Whether the row shares a number shape, date shape or word with the data, and has no cell that contradicts the data.
 */
function isLikeData(row: Row, body: Row[]): boolean {
  let isAlike = false;
  for (const [index, cell] of row.entries()) {
    const below = filledInColumn(body, index);
    const shapes = below.map(shapeOf);
    const shape = shapeOf(cell);
    if (isBlankCell(cell)) {
      if (below.length === body.length) return false;
    } else if (shape ? shapes.includes(shape) : below.includes(cell)) isAlike = true;
    else if (shapes.length && !shapes.includes(undefined)) return false;
  }
  return isAlike;
}

/**
 * Whether the row has a value wherever the data always has one, and no word over a column of numbers or dates.
 * `textColumns` are the columns that the specs type as strings, where any value can be data. `nullable` may be blank.
 */
function isFullRow(
  row: Row,
  header: Row,
  body: Row[],
  textColumns: readonly number[],
  nullable: readonly number[],
): boolean {
  if (filledCells(row) < Math.max(Math.min(header.length, 2), filledCells(header) * FULL_SHARE)) return false;
  return row.every((cell, index) => {
    const below = filledInColumn(body, index);
    if (isBlankCell(cell))
      return below.length < body.length || nullable.includes(index) || isBlankCell(header[index] ?? "");
    const isWord = !shapeOf(cell) && !NULL_MARKERS.includes(cell.trim()) && !textColumns.includes(index);
    return !(isWord && below.length && below.every(shapeOf));
  });
}

/** Returns an error if it is not certain that `rows[index]` is the header. `skipped` rows came before `rows`. */
export function headerAmbiguity(
  rows: Row[],
  index: number,
  skipped: number,
  wanted: readonly WantedColumn[],
): UnreadableFile | undefined {
  const header = rows[index] ?? [];
  const number = skipped + index + 1;
  if (header.length > LIMITS.columns) return undefined;
  const hasWidth = (row: Row): boolean => !isBlankRow(row) && row.length === header.length;
  const below = rows.slice(index + 1);
  const body = below.filter(hasWidth).slice(0, SAMPLE_ROWS);
  const above = rows.slice(0, index);

  const found = [...findColumns(header, wanted)];
  // A title with a blank row below it may well have empty cells, so there the specs' nullable columns do not count.
  const nullable = (at: number): number[] =>
    above.slice(at).some(isBlankRow)
      ? []
      : found.flatMap(([{ type, inEveryFile }, column]) => (type && !inEveryFile ? column : []));
  const textColumns = found.flatMap(([{ type }, at]) => (type?.kind === "string" ? at : []));
  // With one column, every title is a full row, so only a blank row below it distinguishes it from data.
  const lastTitle = header.length === 1 ? above.findLastIndex(isBlankRow) : -1;
  const dataAt = above.findIndex(
    (row, at) =>
      hasWidth(row) &&
      (isLikeData(row, body) || (at > lastTitle && isFullRow(row, header, body, textColumns, nullable(at)))),
  );
  if (dataAt !== -1) {
    const remedy = `Move the header to the top. If the rows above it are titles, add skip: ${number - 1} to the input.`;
    return new UnreadableFile(
      `has what looks like data above the header in row ${number}`,
      remedy,
      skipped + dataAt + 1,
    );
  }
  const isByPosition = wanted.length > namedAmong(wanted).length && !findColumns(header, namedAmong(wanted)).size;
  const hasSimilarRowAbove = above.some(
    (row) => hasWidth(row) && filledCells(row) >= filledCells(header) - 1 && filledCells(row) > 1,
  );
  if ((isByPosition || hasSimilarRowAbove) && isLikeData(header, body)) {
    const remedy = `If the file has no header, add header: false to the input. If that row is its header, add skip: ${number - 1}.`;
    return new UnreadableFile("has what looks like data in place of a header", remedy, number);
  }
  // The next row may repeat the header's words, as a title or as labels. An exact repeat of several columns is reported
  // later, as a ragged row.
  const nextAt = below.findIndex((row) => !isBlankRow(row));
  const next = below[nextAt] ?? [];
  const isRepeat = hasWidth(next) && header.every((cell, at) => snakeCase(cell) === snakeCase(next[at] ?? ""));
  if (isRepeat && header.some(snakeCase) && (header.length === 1 || header.some((cell, at) => cell !== next[at]))) {
    const remedy = `If the second is the header, add skip: ${number + nextAt} to the input; if it is data, skip: ${number - 1}.`;
    return new UnreadableFile("has two rows that could be its header", remedy, number + nextAt + 1);
  }
  return undefined;
}
