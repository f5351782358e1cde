// Finds the header among the first rows of a text file or a worksheet.
import { LIMITS } from "../../base/limits.js";
import type { ReadingSpec } from "../../spec/definitions.js";
import { findHeader, headerAmbiguity, SAMPLE_ROWS } from "./header-row.js";
import { withJoinedHeader } from "./joined-header.js";
import { isBlankRow, type Row } from "./rows.js";
import { UnreadableFile, type WantedColumn } from "./scan.js";
import type { LeftOut } from "./tally.js";

export interface Layout {
  /** The headers as written. Blank for a column without one. */
  headers: string[];
  /** The rows before the first row of data, the header included. */
  above: number;
  /** How many cells a row of data has. It differs from the header's only by empty cells at the end. */
  width: number;
  /** A score for choosing among separators. Higher is better. */
  fit: number;
  /** Counts the rows above the header. */
  leftOut: LeftOut;
  /** The first rows below the header that are not blank. */
  sample: Row[];
  /** The header has every required name. */
  isComplete?: boolean;
}

/** A possible layout. If it is the best one but has an `ambiguity`, that error is thrown. */
export interface LayoutCandidate extends Layout {
  ambiguity?: UnreadableFile;
  /** The rows have empty cells after the last column. */
  hasTrailingDelimiter: boolean;
  /** Further rows could change only `fit`. */
  isFinal?: boolean;
}

/** The header in the first row, and a full sample. */
export const PLAIN_START_ROWS = SAMPLE_ROWS + 1;

/** How many rows `findLayout` needs to see. */
export function headerSearchRows(settings: ReadingSpec): number {
  return (settings.skip ?? 0) + LIMITS.titleRows + 20;
}

export function sampleOf(below: readonly Row[]): Row[] {
  return below.filter((row) => !isBlankRow(row)).slice(0, SAMPLE_ROWS);
}

/** A row that may be padded counts in part, so that the separator which splits the rows still fits best. */
function shareWithWidth(body: Row[], width: number, { short_rows }: ReadingSpec): number {
  const shareOf = ({ length }: Row): number =>
    short_rows === "pad" && length < width ? length / width : Number(length === width);
  return body.length ? body.reduce((sum, row) => sum + shareOf(row), 0) / body.length : 1;
}

/** The row that shows how many cells a row of data has. */
function modelRow(body: Row[], { short_rows }: ReadingSpec): Row | undefined {
  if (short_rows !== "pad") return body[0];
  return body.reduce<Row | undefined>(
    (widest, row) => (widest && widest.length >= row.length ? widest : row),
    undefined,
  );
}

/** `count` is the number of rows before the header, or before the data where there is none. */
export function leftOutAbove(start: Row[], count: number): LeftOut {
  const above = start.slice(0, count);
  const blank = above.filter(isBlankRow).length;
  return { titles: above.length - blank, blank, footer: 0 };
}

function withoutHeader(
  start: Row[],
  skipped: number,
  settings: ReadingSpec,
  wanted: readonly WantedColumn[],
): LayoutCandidate {
  const rows = start.slice(skipped);
  const body = rows.filter((row) => !isBlankRow(row));
  const declared = Math.max(...wanted.map(({ header }) => Number(header ?? 0)));
  const model = modelRow(body, settings) ?? [];
  const isSubset = settings.extra === "ignore" || declared > wanted.filter(({ header }) => header).length;
  const width = model.length > declared && (isSubset || isBlankRow(model.slice(declared))) ? model.length : declared;
  const above = skipped + Math.max(0, rows.indexOf(body[0] ?? []));
  return {
    headers: Array(width).fill(""),
    above,
    width,
    fit: body.length ? shareWithWidth(body, width, settings) : 0,
    leftOut: leftOutAbove(start, above),
    sample: sampleOf(body),
    hasTrailingDelimiter: width > declared && !isSubset,
  };
}

export function proposeLayout(
  start: Row[],
  from: number,
  settings: ReadingSpec,
  wanted: readonly WantedColumn[],
): LayoutCandidate {
  const skipped = Math.max(from, settings.skip ?? 0);
  if (settings.header === false) return withoutHeader(start, skipped, settings, wanted);
  const height = settings.header_rows ?? 1;
  const rows = withJoinedHeader(start.slice(skipped), height, wanted);
  const { index, matches, isComplete } = findHeader(rows, wanted);
  const headers = rows[index];
  if (!headers) {
    const remedy = settings.skip
      ? "Lower the input's skip."
      : "Ask the producer for a file with a header; one without rows needs allow_empty.";
    throw new UnreadableFile("is empty: it has no header", remedy);
  }
  const body = rows.slice(index + 1).filter((row) => !isBlankRow(row));
  // A trailing separator is accepted on the header alone, or on all data rows. On only some rows, it may mean a shifted
  // cell.
  const first = modelRow(body, settings) ?? headers;
  const differsByBlanks = isBlankRow(first.slice(headers.length)) && isBlankRow(headers.slice(first.length));
  const isWider = first.length > headers.length;
  const isEveryRow = (isWider && settings.trailing_delimiter) || !body.some((row) => row.length === headers.length);
  const width = differsByBlanks && isEveryRow ? first.length : headers.length;
  const fit = matches * 4 + (width > 1 ? shareWithWidth(body, width, settings) * 2 + (1 - 1 / width) / 2 : 1);
  // If `skip` or `header` points exactly at the header, there is no ambiguity.
  const isExplicit = index === height - 1 && (settings.skip !== undefined || settings.header === true);
  const ambiguity = isExplicit ? undefined : headerAmbiguity(rows, index, skipped, wanted);
  return {
    headers: headers.slice(0, width),
    above: skipped + index + 1,
    width,
    fit,
    ambiguity,
    leftOut: leftOutAbove(start, skipped + index),
    sample: sampleOf(body),
    hasTrailingDelimiter: width > headers.length,
    isComplete,
    isFinal:
      isComplete &&
      settings.short_rows !== "pad" &&
      body.length >= SAMPLE_ROWS &&
      body.every((row) => row.length === headers.length),
  };
}

/** `start` is the first rows of the sheet, and `from` the first of them that may be the header. */
export function findLayout(start: Row[], from: number, settings: ReadingSpec, wanted: readonly WantedColumn[]): Layout {
  const { ambiguity, ...layout } = proposeLayout(start, from, settings, wanted);
  if (ambiguity) throw ambiguity;
  return layout;
}
