// XLSX: one sheet becomes rows of text, which then take the same way as an irregular CSV file.
import { LIMITS } from "../../../base/limits.js";
import { decimalMark } from "../../../compile/read-number.js";
import { type ColumnUse, usesOf } from "../columns.js";
import { isBlankRow, type Layout } from "../layout.js";
import type { Row } from "../records.js";
import { rewrite } from "../rewrite.js";
import { type Scan, type ScanRequest, Unreadable } from "../scan.js";
import { Archive, tooLarge } from "./archive.js";
import { columnName, type Native, rowsOf } from "./cells.js";
import { chooseSheet, layoutOf, padded } from "./choose-sheet.js";
import { readWorkbook, type Sheet, type Workbook } from "./workbook.js";

type Settings = ScanRequest["settings"];

/** The least that a cell takes in a sheet that spells it out. */
const CELL_BYTES = "<c/>".length;
const BLANK_BATCH = 10_000;

/** The loader reads ISO text beside any format but one that puts the day between the year and the month. */
function momentFor(text: string, { kind, format }: ColumnUse, settings: Settings): string {
  const own = format ?? (kind === "date" ? settings.date_format : kind === "timestamp" && settings.timestamp_format);
  if (!own || !/^%Y-%-?d/.test(own)) return text;
  const [Y, m, d, H = "00", M = "00", S = "00", f] = text.split(/\D/);
  const parts: Record<string, string | undefined> = { Y, m, d, H, M, S, f: (f ?? "").padEnd(6, "0") };
  const loses = (f && !own.includes("%f")) || (+S && !own.includes("%S")) || ((+H || +M) && !own.includes("%M"));
  // Text that the format cannot hold is left in a form that fails the column's type.
  return loses ? `${text} (date cell)` : own.replace(/%-?(.)/g, (code, name: string) => parts[name] ?? code);
}

/** The text that the loader, obeying the input's settings, reads as this very value. */
function spelled({ kind, text, code }: Native, use: ColumnUse, settings: Settings): string {
  if (kind === "moment") return momentFor(text, use, settings);
  if (!use.isNumeric) return code ?? text;
  return decimalMark(settings) === "," && !settings.nulls?.includes(text) ? text.replace(".", ",") : text;
}

/** An error fails every type by itself, except in a string, where it would pass for text. */
function faultOf(cell: Native, use: ColumnUse, index: number, row: number, settings: Settings): Unreadable | undefined {
  if (!use.isRead) return undefined;
  if (cell.kind === "uncalculated") {
    const remedy = "Open the workbook in a spreadsheet program, recalculate it and save it.";
    return new Unreadable(`has a formula without a stored result in column ${columnName(index)}`, remedy, row);
  }
  if (cell.kind !== "error" || use.kind !== "string" || settings.nulls?.includes(cell.text)) return undefined;
  const remedy = 'Mend the formula. If the error means "no value", list it in the input, as in nulls: ["#N/A"].';
  return new Unreadable(`has a formula error in column ${columnName(index)}`, remedy, row);
}

/** `widest` is the most cells that a row of data has. */
async function scanSheet(
  book: Workbook,
  sheet: Sheet,
  layout: Layout,
  request: ScanRequest,
): Promise<[scan: Scan, widest: number]> {
  const { settings } = request;
  const uses = usesOf(layout.headers, request, layout.above || undefined);
  let fault: Unreadable | undefined;
  let [passed, lastFilled, widest, bytes] = [0, 0, 0, 0];

  async function* batches(): AsyncGenerator<Row[]> {
    for await (const found of rowsOf(book, sheet)) {
      let batch: Row[] = [];
      for (const { position, cells } of found) {
        if (position <= layout.above) continue;
        const row = cells.map((cell, index) => {
          if (typeof cell === "string") return cell;
          const use = uses[index];
          if (!use) return cell.text;
          fault ??= faultOf(cell, use, index, position, settings);
          return spelled(cell, use, settings);
        });
        if (isBlankRow(row)) continue;
        // Gaps and shared strings let a small file stand for a vast sheet.
        bytes += (position - passed) * layout.width * CELL_BYTES + row.reduce((sum, cell) => sum + cell.length, 0);
        if (bytes > LIMITS.workbookBytes) throw tooLarge();
        while (++passed < position) {
          if (batch.push([]) < BLANK_BATCH) continue;
          yield batch;
          batch = [];
        }
        batch.push(padded(row, layout.width));
        [lastFilled, widest] = [position, Math.max(widest, row.length)];
      }
      yield batch;
    }
  }

  const scan = await rewrite(batches(), layout, ",", request);
  if (fault?.row && fault.row <= lastFilled - (settings.skip_footer ?? 0)) throw fault;
  return [scan, widest];
}

export async function scanXlsx(request: ScanRequest): Promise<Scan> {
  const archive = await Archive.open(request.path, request.signal);
  try {
    const book = await readWorkbook(archive);
    const start = await chooseSheet(book, request);
    const layout = layoutOf(start, request);
    const [scan, widest] = await scanSheet(book, start.sheet, layout, request);
    // A note to the right of the table is an unnamed column, however far down it is.
    const wider = layoutOf(start, request, widest);
    return wider.width > layout.width ? (await scanSheet(book, start.sheet, wider, request))[0] : scan;
  } finally {
    archive.close();
  }
}
