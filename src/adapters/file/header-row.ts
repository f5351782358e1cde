// Tells a header from the titles above it and from the data below it.
import { LIMITS } from "../../base/limits.js";
import { isBlankCell, isBlankRow } from "./blank.js";
import { findColumns, snakeCase } from "./headers.js";
import type { Row } from "./records.js";
import { Unreadable, type Wanted } from "./scan.js";

/** How far below a row that has every required name a better header is still looked for. */
const ROWS_AFTER_A_MATCH = 10;

/** How many rows below the header show what the data is like. */
const SAMPLE_ROWS = 20;

export interface Header {
  /** Among the rows; -1 where all are blank. */
  index: number;
  /** How many of the wanted names it has. */
  matches: number;
}

function filled(row: Row): number {
  return row.filter((cell) => !isBlankCell(cell)).length;
}

/** Without a name to look for, the header is the first row that is about as full as the rows below it. */
function firstFullRow(rows: Row[]): number {
  const counts = rows.map(filled).filter(Boolean);
  const usual = counts.sort((a, b) => a - b)[Math.floor(counts.length / 2)] ?? 1;
  // A data frame's export has no name over its first column.
  const names = (row: Row): number => filled(row) + (row.length === usual && isBlankCell(row[0] ?? "") ? 1 : 0);
  return rows.findIndex((row) => !isBlankRow(row) && names(row) >= Math.max(Math.min(usual, 2), usual * 0.6));
}

function namedAmong(wanted: readonly Wanted[]): Wanted[] {
  return wanted.filter(({ header }) => typeof header !== "number");
}

/** The first row with every required name and the most of the others. A title may have some of them too. */
export function findHeader(rows: Row[], wanted: readonly Wanted[]): Header {
  const named = namedAmong(wanted);
  const required = named.filter((column) => column.required);
  let best = { index: -1, matches: 0, cells: 0, isComplete: false };
  for (const [index, row] of rows.slice(0, LIMITS.titleRows + 1).entries()) {
    if (best.isComplete && index > best.index + ROWS_AFTER_A_MATCH) break;
    if (row.length > LIMITS.columns) return best.matches ? best : { index, matches: 0 };
    const cells = filled(row);
    if (cells <= best.matches) continue;
    const found = findColumns(row, named);
    const isComplete = required.length > 0 && required.every((column) => found.has(column));
    if (!found.size || (best.isComplete && !isComplete)) continue;
    // A value that happens to be a name does not outdo a header, unless that is a mere title beside it.
    const leader = rows[best.index] ?? [];
    const isTitle = best.cells < cells && (leader.length < row.length || isBlankCell(leader.at(-1) ?? ""));
    const outdoes =
      found.size > best.matches || (found.size === best.matches && isTitle && !isBlankCell(leader[0] ?? ""));
    if (outdoes || (isComplete && !best.isComplete)) best = { index, matches: found.size, cells, isComplete };
  }
  if (!best.matches) return { index: firstFullRow(rows), matches: 0 };
  if (best.isComplete || best.matches * 2 > best.cells) return best;
  // So few names may be values, in a file whose own header has none of them.
  const width = rows[best.index]?.length;
  const first = rows.findIndex((row) => row.length === width && filled(row) >= best.cells);
  return first < best.index ? { index: first, matches: 0 } : best;
}

/** `12.50` and `7` are both `9`, and `2026-10-02` is `9-9-9`. A word has no form. */
function formOf(cell: string): string | undefined {
  const text = cell.trim();
  if (/^[+-]?\d[\d.,]*$/.test(text)) return "9";
  return /^\d[\d\s/.:+TZ-]*$/.test(text) ? text.replace(/\d+/g, "9") : undefined;
}

/** It has a number or a date where the data has them, or one of the data's words, and nothing that the data could not. */
function isLikeData(row: Row, body: Row[]): boolean {
  let isAlike = false;
  for (const [index, cell] of row.entries()) {
    const below = body.map((other) => other[index] ?? "").filter((other) => !isBlankCell(other));
    const forms = below.map(formOf);
    const form = formOf(cell);
    if (isBlankCell(cell)) {
      if (below.length === body.length) return false;
    } else if (form ? forms.includes(form) : below.includes(cell)) isAlike = true;
    else if (forms.length && !forms.includes(undefined)) return false;
  }
  return isAlike;
}

/** Why `rows[index]` cannot be taken for the header without a guess. `skipped` rows came before `rows`. */
export function doubtAbout(
  rows: Row[],
  index: number,
  skipped: number,
  wanted: readonly Wanted[],
): Unreadable | undefined {
  const header = rows[index] ?? [];
  const number = skipped + index + 1;
  if (header.length > LIMITS.columns) return undefined;
  const hasWidth = (row: Row): boolean => !isBlankRow(row) && row.length === header.length;
  const below = rows.slice(index + 1);
  const body = below.filter(hasWidth).slice(0, SAMPLE_ROWS);
  const above = rows.slice(0, index);

  const lost = above.findIndex((row) => hasWidth(row) && isLikeData(row, body));
  if (lost !== -1) {
    const remedy = `Move the header to the top. If the rows above it are titles, add skip: ${number - 1} to the input.`;
    return new Unreadable(`has what looks like data above the header in row ${number}`, remedy, skipped + lost + 1);
  }
  const isByPosition = wanted.length > namedAmong(wanted).length && !findColumns(header, namedAmong(wanted)).size;
  const hasRival = above.some((row) => hasWidth(row) && filled(row) >= filled(header) - 1 && filled(row) > 1);
  if ((isByPosition || hasRival) && isLikeData(header, body)) {
    const remedy = `If the file has no header, add header: false to the input. If that row is its header, add skip: ${number - 1}.`;
    return new Unreadable("has what looks like data in place of a header", remedy, number);
  }
  // A title, or a row of labels, in the header's own words. An exact repeat of several is a ragged row.
  const nextAt = below.findIndex((row) => !isBlankRow(row));
  const next = below[nextAt] ?? [];
  const isEcho = hasWidth(next) && header.every((cell, at) => snakeCase(cell) === snakeCase(next[at] ?? ""));
  if (isEcho && header.some(snakeCase) && (header.length === 1 || header.some((cell, at) => cell !== next[at]))) {
    const remedy = `If the second is the header, add skip: ${number + nextAt} to the input; if it is data, skip: ${number - 1}.`;
    return new Unreadable("has two rows that could be its header", remedy, number + nextAt + 1);
  }
  return undefined;
}
