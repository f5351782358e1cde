// Picks the sheet to read, and never guesses between two.
import { count, findNamed, list } from "../../base/words.js";
import { findColumns } from "../../ingest/layout/headers.js";
import { findLayout, headerSearchRows, type Layout } from "../../ingest/layout/layout.js";
import { isBlankRow, padRow, type Row } from "../../ingest/layout/rows.js";
import { type ScanRequest, UnreadableFile } from "../../ingest/layout/scan.js";
import { rowsOf } from "./cells.js";
import type { Sheet, Workbook } from "./workbook.js";

/** A sheet and its first rows, from the first row that has a value. */
export interface SheetStart {
  sheet: Sheet;
  rows: Row[];
  /** The number of empty and skipped rows above `rows`. */
  gap: number;
  /** The number of skipped rows that have values. */
  titles: number;
}

async function startOf(book: Workbook, sheet: Sheet, { settings }: ScanRequest): Promise<SheetStart> {
  const rows: Row[] = [];
  let [gap, titles] = [0, 0];
  for await (const batch of rowsOf(book, sheet)) {
    for (const { position, cells } of batch) {
      const row = cells.map((cell) => (typeof cell === "string" ? cell : cell.text));
      if (isBlankRow(row)) continue;
      if (position <= (settings.skip ?? 0)) {
        titles++;
        continue;
      }
      if (!rows.length) gap = position - 1;
      if (position - gap > headerSearchRows({ ...settings, skip: 0 })) return { sheet, rows, gap, titles };
      while (gap + rows.length < position - 1) rows.push([]);
      rows.push(row);
    }
  }
  return { sheet, rows, gap, titles };
}

/** Rows are padded to one width, at least `minWidth`, as a spreadsheet does when it saves them as text. */
export function layoutOf({ rows, gap, titles }: SheetStart, { settings, wanted }: ScanRequest, minWidth = 0): Layout {
  const width = Math.max(minWidth, ...rows.map((row) => row.length));
  const full = rows.map((row) => padRow(row, width));
  const layout = findLayout(full, 0, rows.length ? { ...settings, skip: 0 } : settings, wanted);
  if (!rows.length) return { ...layout, leftOut: { ...layout.leftOut, titles } };
  const leftOut = { titles: layout.leftOut.titles + titles, blank: layout.leftOut.blank + gap - titles, footer: 0 };
  return { ...layout, above: layout.above + gap, leftOut };
}

function hasExpectedColumns(start: SheetStart, request: ScanRequest): boolean {
  const named = request.wanted.filter(({ header }) => typeof header !== "number");
  const required = named.filter((column) => column.required);
  const found = findColumns(layoutOf(start, request).headers, named);
  return found.size > 0 && required.every((column) => found.has(column));
}

function names(sheets: readonly Sheet[], conjunction: string): string {
  const shown = sheets.map(({ name, isVisible }) => `${JSON.stringify(name)}${isVisible ? "" : " (hidden)"}`);
  return list(shown, conjunction, 24);
}

export async function chooseSheet(book: Workbook, request: ScanRequest): Promise<SheetStart> {
  const { sheets } = book;
  const asked = request.settings.sheet;
  const remedy = `Set the input's sheet to ${names(sheets, "or")}.`;
  if (asked !== undefined) {
    // YAML reads `sheet: 2026` as a number, so a number may be a name or a position.
    const [named, atPosition] = [findNamed(sheets, String(asked)), typeof asked === "number" && sheets[asked - 1]];
    const sheet = atPosition || named;
    if (!sheet) throw new UnreadableFile(`has no sheet ${JSON.stringify(asked)}`, remedy);
    if (named && named !== sheet) {
      const message = `has a sheet named "${asked}", and another at position ${asked}`;
      throw new UnreadableFile(message, `Set the input's sheet to ${names([named, sheet], "or")}, with the quotes.`);
    }
    return startOf(book, sheet, request);
  }
  const starts: SheetStart[] = [];
  for (const sheet of sheets) if (sheet.isVisible) starts.push(await startOf(book, sheet, request));
  const filled = starts.filter(({ rows }) => rows.length);
  const fitting = filled.length > 1 ? filled.filter((start) => hasExpectedColumns(start, request)) : filled;
  const [only, second] = filled.length || sheets.length > 1 ? fitting : starts;
  if (only && !second) return only;
  if (!filled.length) throw new UnreadableFile("has no visible sheet with data", remedy);
  const which = fitting.length ? `${fitting.length} of them have` : "none of them has";
  throw new UnreadableFile(`has ${count(filled.length, "sheet")} with data, and ${which} the expected columns`, remedy);
}
