// The sheets of a workbook, and their cells as text.
import { Archive } from "../../../formats/xlsx/archive.js";
import { rowsOf } from "../../../formats/xlsx/cells.js";
import { chooseSheet } from "../../../formats/xlsx/choose-sheet.js";
import { readWorkbook, type Sheet } from "../../../formats/xlsx/workbook.js";
import { isBlankRow, type Row } from "../../../ingest/layout/rows.js";
import type { ScanRequest } from "../../../ingest/layout/scan.js";

type SheetRows = ReturnType<typeof rowsOf>;

async function* asText(found: SheetRows): AsyncGenerator<Row[]> {
  const blank: Row = [];
  let last = 0;
  for await (const batch of found) {
    const rows: Row[] = [];
    for (const { position, cells } of batch) {
      while (++last < position) rows.push(blank);
      rows.push(cells.map((cell) => (typeof cell === "string" ? cell : cell.text)));
    }
    yield rows;
  }
}

/** All rows of the sheet that the settings choose, from row 1. */
export async function* sheetRows(request: ScanRequest): AsyncGenerator<Row[]> {
  const archive = await Archive.open(request.path, request.signal);
  try {
    const book = await readWorkbook(archive);
    yield* asText(rowsOf(book, (await chooseSheet(book, request)).sheet));
  } finally {
    archive.close();
  }
}

async function hasValue(found: SheetRows): Promise<boolean> {
  for await (const rows of asText(found)) if (!rows.every(isBlankRow)) return true;
  return false;
}

/** `filled` are the sheets that have a value. */
export async function listSheets(path: string, signal?: AbortSignal): Promise<{ sheets: Sheet[]; filled: Sheet[] }> {
  const archive = await Archive.open(path, signal);
  try {
    const book = await readWorkbook(archive);
    const filled: Sheet[] = [];
    for (const sheet of book.sheets) if (await hasValue(rowsOf(book, sheet))) filled.push(sheet);
    return { sheets: book.sheets, filled };
  } finally {
    archive.close();
  }
}
