// Finds the header among the first rows of a sheet, be it a text file or a workbook.
import { LIMITS } from "../../base/limits.js";
import type { FileInputSpec } from "../../spec/schema/input.js";
import { findColumns } from "./headers.js";
import type { Row } from "./records.js";
import { Unreadable, type Wanted } from "./scan.js";

export interface Layout {
  /** As written; blank where a column has none. */
  headers: string[];
  /** The rows before the first row of data, the header included. */
  above: number;
  /** How many cells a row of data has. It differs from the header's only by empty cells at the end. */
  width: number;
  /** How well it fits, for choosing among separators: the higher, the better. */
  fit: number;
}

export function isBlankCell(cell: string): boolean {
  return !/[^\t\p{Zs}\u200b\ufeff]/u.test(cell);
}

export function isBlankRow(row: Row): boolean {
  return row.every(isBlankCell);
}

/** How many rows `findLayout` needs to see. */
export function rowsToSee(settings: FileInputSpec): number {
  return (settings.skip ?? 0) + LIMITS.titleRows + 20;
}

function filled(row: Row): number {
  return row.filter((cell) => !isBlankCell(cell)).length;
}

/** Without a name to look for, the header is the first row that is about as full as the rows below it. */
function firstFullRow(rows: Row[]): number {
  const counts = rows
    .map(filled)
    .filter(Boolean)
    .sort((a, b) => a - b);
  const usual = counts[Math.floor(counts.length / 2)] ?? 1;
  return rows.findIndex((row) => filled(row) >= Math.max(Math.min(usual, 2), usual * 0.6));
}

/** The first row that has every required name; failing that, the first that has the most of the wanted ones. */
function findHeader(rows: Row[], wanted: readonly Wanted[]): [index: number, matches: number] {
  const named = wanted.filter(({ header }) => typeof header !== "number");
  const required = named.filter((column) => column.required);
  let [best, most] = [-1, 0];
  for (const [index, row] of rows.slice(0, LIMITS.titleRows + 1).entries()) {
    if (row.length > LIMITS.columns) return [index, 0];
    // Neither a title nor a value that happens to be a column's name can outdo a full header.
    if (best !== -1 && most >= filled(row)) continue;
    const found = findColumns(row, named);
    if (found.size > most) [best, most] = [index, found.size];
    const isTitle = filled(row) === 1 && firstFullRow(rows) > index;
    if (isTitle && best === index) most -= 0.5;
    else if (required.length && required.every((column) => found.has(column))) return [index, found.size];
  }
  return best === -1 ? [firstFullRow(rows), 0] : [best, most];
}

function agreement(body: Row[], width: number): number {
  return body.length ? body.filter((row) => row.length === width).length / body.length : 1;
}

function withoutHeader(rows: Row[], skipped: number, settings: FileInputSpec, wanted: readonly Wanted[]): Layout {
  const body = rows.filter((row) => !isBlankRow(row));
  const declared = Math.max(...wanted.map(({ header }) => Number(header ?? 0)));
  const first = body[0] ?? [];
  const picksSome = settings.extra === "ignore" || declared > wanted.filter(({ header }) => header).length;
  const width = first.length > declared && (picksSome || isBlankRow(first.slice(declared))) ? first.length : declared;
  return { headers: Array(width).fill(""), above: skipped, width, fit: agreement(body, width) };
}

/** `start` is the first rows of the sheet, and `from` the first of them that may be the header. */
export function findLayout(start: Row[], from: number, settings: FileInputSpec, wanted: readonly Wanted[]): Layout {
  const skipped = Math.max(from, settings.skip ?? 0);
  const rows = start.slice(skipped);
  if (settings.header === false) return withoutHeader(rows, skipped, settings, wanted);
  const [index, matches] = findHeader(rows, wanted);
  const headers = rows[index];
  if (!headers) {
    const remedy = settings.skip
      ? "Lower the input's skip."
      : "Ask the producer for a file with a header; one without rows needs allow_empty.";
    throw new Unreadable("is empty: it has no header", remedy);
  }
  const body = rows.slice(index + 1).filter((row) => !isBlankRow(row));
  // A separator may end the header alone, or every row but the header. On some rows only, it may mean a shifted cell.
  const first = body[0] ?? headers;
  const differsByBlanks = isBlankRow(first.slice(headers.length)) && isBlankRow(headers.slice(first.length));
  const width = differsByBlanks && !body.some((row) => row.length === headers.length) ? first.length : headers.length;
  const fit = matches * 4 + (width > 1 ? agreement(body, width) * 2 + (1 - 1 / width) / 2 : 1);
  return { headers: headers.slice(0, width), above: skipped + index + 1, width, fit };
}
