// Picks the sheet to read, and never guesses between two.
import { count, findNamed, list } from "../../../base/words.js";
import { findColumns } from "../headers.js";
import { findLayout, isBlankRow, type Layout, rowsToSee } from "../layout.js";
import type { Row } from "../records.js";
import { type ScanRequest, Unreadable } from "../scan.js";
import { rowsOf } from "./cells.js";
import type { Sheet, Workbook } from "./workbook.js";

/** A sheet and its first rows, as far as they have values. */
export interface Start {
  sheet: Sheet;
  rows: Row[];
  /** Empty rows above `rows`. */
  gap: number;
}

async function startOf(book: Workbook, sheet: Sheet, { settings }: ScanRequest): Promise<Start> {
  const rows: Row[] = [];
  let gap = 0;
  for await (const batch of rowsOf(book, sheet)) {
    for (const { position, cells } of batch) {
      const row = cells.map((cell) => (typeof cell === "string" ? cell : cell.text));
      if (position <= (settings.skip ?? 0) || isBlankRow(row)) continue;
      if (!rows.length) gap = position - 1;
      if (position - gap > rowsToSee({ ...settings, skip: 0 })) return { sheet, rows, gap };
      while (gap + rows.length < position - 1) rows.push([]);
      rows.push(row);
    }
  }
  return { sheet, rows, gap };
}

export function padded(row: Row, width: number): Row {
  return row.length < width ? [...row, ...Array<string>(width - row.length).fill("")] : row;
}

/** Rows are filled out to one width, at least `least`, as a spreadsheet does when it saves them as text. */
export function layoutOf({ rows, gap }: Start, { settings, wanted }: ScanRequest, least = 0): Layout {
  const width = Math.max(least, ...rows.map((row) => row.length));
  const full = rows.map((row) => padded(row, width));
  const layout = findLayout(full, 0, rows.length ? { ...settings, skip: 0 } : settings, wanted);
  return rows.length ? { ...layout, above: layout.above + gap } : layout;
}

function hasWanted(start: Start, request: ScanRequest): boolean {
  const named = request.wanted.filter(({ header }) => typeof header !== "number");
  const required = named.filter((column) => column.required);
  const found = findColumns(layoutOf(start, request).headers, named);
  return found.size > 0 && required.every((column) => found.has(column));
}

function names(sheets: readonly Sheet[], conjunction: string): string {
  const shown = sheets.map(({ name, isVisible }) => `${JSON.stringify(name)}${isVisible ? "" : " (hidden)"}`);
  return list(shown, conjunction, 24);
}

export async function chooseSheet(book: Workbook, request: ScanRequest): Promise<Start> {
  const { sheets } = book;
  const asked = request.settings.sheet;
  const remedy = `Set the input's sheet to ${names(sheets, "or")}.`;
  if (asked !== undefined) {
    // YAML makes a number of `sheet: 2026`.
    const [named, placed] = [findNamed(sheets, String(asked)), typeof asked === "number" && sheets[asked - 1]];
    const sheet = placed || named;
    if (!sheet) throw new Unreadable(`has no sheet ${JSON.stringify(asked)}`, remedy);
    if (named && named !== sheet) {
      const message = `has a sheet named "${asked}", and another at position ${asked}`;
      throw new Unreadable(message, `Set the input's sheet to ${names([named, sheet], "or")}, with the quotes.`);
    }
    return startOf(book, sheet, request);
  }
  const starts: Start[] = [];
  for (const sheet of sheets) if (sheet.isVisible) starts.push(await startOf(book, sheet, request));
  const filled = starts.filter(({ rows }) => rows.length);
  const fitting = filled.length > 1 ? filled.filter((start) => hasWanted(start, request)) : filled;
  const [only, second] = filled.length || sheets.length > 1 ? fitting : starts;
  if (only && !second) return only;
  if (!filled.length) throw new Unreadable("has no visible sheet with data", remedy);
  const which = fitting.length ? `${fitting.length} of them have` : "none of them has";
  throw new Unreadable(`has ${count(filled.length, "sheet")} with data, and ${which} the expected columns`, remedy);
}
