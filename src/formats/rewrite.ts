// Streams the rows of a worksheet or an irregular CSV file into a regular CSV file, which the engine reads in parallel.
import { assertPresent } from "../base/errors.js";
import { LIMITS } from "../base/limits.js";
import { count, number } from "../base/words.js";
import { countDataRows, footerRows, type Rows, rowsAboveFooter } from "../ingest/layout/footer.js";
import type { Layout } from "../ingest/layout/layout.js";
import { isBlankRow, padRow, type Row } from "../ingest/layout/rows.js";
import { cellNames, rowTooLong, type Scan, type ScanRequest, type ScanTable } from "../ingest/layout/scan.js";
import type { Tally } from "../ingest/layout/tally.js";
import { TEXT } from "../types/engine-types.js";
import { fastTypedScan } from "./csv/plain-rows.js";
import { CsvFile, SCRATCH_CSV } from "./scratch-table.js";

export function scanOf(
  table: ScanTable,
  { headers, above }: Pick<Layout, "headers" | "above">,
  delimiter: string,
): Scan {
  return {
    ...table,
    fields: headers.map((name) => ({ name, type: TEXT })),
    cells: true,
    delimiter,
    firstRow: above + 1,
  };
}

export interface RowProblem {
  problem: string;
  remedy: string;
}

const QUOTES_REMEDY = "Put quotes around a value that holds the separator.";
export const PAD_REMEDY =
  "If the producer leaves off empty cells at the end of a row, add short_rows: pad to the input.";
const FOOTER_REMEDY = "If the last rows are totals or notes, add footer or skip_footer to the input.";

const REPEATED_HEADER: RowProblem = {
  problem: "repeats the header",
  remedy: "If the rows below it belong to the same table, add repeated_header: skip to the input.",
};

function problemWithRow(row: Row, { headers, width }: Layout): RowProblem | undefined {
  if (row.length !== width) {
    const problem = `has ${count(row.length, "cell")} where ${number(width)} are expected`;
    return { problem, remedy: row.length < width ? PAD_REMEDY : QUOTES_REMEDY };
  }
  if (width > headers.length && !isBlankRow(row.slice(headers.length)))
    return { problem: "has a value beyond the last column", remedy: QUOTES_REMEDY };
  const isHeader = headers.length > 1 && headers.every((header, index) => header === row[index]);
  return isHeader ? REPEATED_HEADER : undefined;
}

/** How the records of a file become rows. */
export interface RowShape {
  /** The record's cells, without any that only follow a trailing separator. */
  cellsOf(record: Row): Row;
  /** Why the record is ragged, if it is. */
  problemWith(record: Row): RowProblem | undefined;
}

function shapeOfCells(layout: Layout, { settings }: ScanRequest): RowShape {
  const { headers, width } = layout;
  return {
    cellsOf: (row) => (width > headers.length && row.length === width ? row.slice(0, headers.length) : row),
    problemWith: (row) => problemWithRow(settings.short_rows === "pad" ? padRow(row, width) : row, layout),
  };
}

/** Blank and ragged rows are replaced with empty rows, so that the engine's row numbers match the spreadsheet's. */
export async function rewrite(
  batches: AsyncIterable<Row[]>,
  layout: Layout,
  delimiter: string,
  request: ScanRequest,
  { cellsOf, problemWith } = shapeOfCells(layout, request),
): Promise<Scan> {
  const { headers, above, leftOut, sample } = layout;
  const regular = new CsvFile(request.scratchFile("csv"));
  const ragged = new CsvFile(request.scratchFile("csv"));
  const empty: Row = headers.map(() => "");
  let first: RowProblem | undefined;
  let last: Row | undefined;
  let next = above + 1;
  const counts = { rows: 0, ragged: 0, blank: 0, headers: 0 };
  /** The latest rows are held back, since they may be the footer. */
  const held: Rows = { rows: [], positions: [] };

  const write = (amount: number): void => {
    const positions = held.positions.splice(0, amount);
    for (const [index, row] of held.rows.splice(0, amount).entries()) {
      const position = assertPresent(positions[index]);
      const rowProblem = problemWith(row);
      if (rowProblem === REPEATED_HEADER && request.settings.repeated_header === "skip") {
        counts.headers++;
        continue;
      }
      for (; next < position; next++) regular.add(empty);
      let bytes: number;
      if (rowProblem) {
        first ??= { problem: `row ${position} ${rowProblem.problem}`, remedy: `${rowProblem.remedy} ${FOOTER_REMEDY}` };
        counts.ragged++;
        regular.add(empty);
        bytes = ragged.add([String(position), row.join(delimiter)]);
      } else bytes = regular.add(padRow(cellsOf(row), headers.length));
      if (bytes > LIMITS.recordBytes) throw rowTooLong(position);
      last = rowProblem ? undefined : row;
      counts.rows++;
      next++;
    }
  };

  let position = 0;
  for await (const batch of batches) {
    request.signal?.throwIfAborted();
    for (const row of batch) {
      if (++position <= above) continue;
      if (isBlankRow(row)) counts.blank++;
      else {
        held.rows.push(row);
        held.positions.push(position);
      }
    }
    write(countDataRows(held, request.settings));
  }
  write(rowsAboveFooter(held, request.settings, delimiter));

  const table = regular.read(cellNames(headers.length));
  const tableRows = next - above - 1;
  const footer = footerRows(held, delimiter).map((row) => ({ ...row, cells: cellsOf(row.cells) }));
  const tally: Tally = {
    rows: counts.rows,
    ragged: counts.ragged,
    tableRows,
    leftOut: { titles: leftOut.titles + counts.headers, blank: leftOut.blank + counts.blank, footer: footer.length },
    ending: {
      table: table.table,
      sample: async () => sample,
      footer,
      last: last && { row: next - 1, cells: cellsOf(last), index: tableRows - 1 },
    },
  };
  const scan: Scan = { ...scanOf(table, layout, delimiter), tally: () => tally };
  if (first) scan.ragged = { table: ragged.read(["row", "line"]).table, ...first };
  const copy = { ...request, path: regular.path };
  const file = { request: copy, delimiter: ",", lineEnd: "\n", offset: 0, options: SCRATCH_CSV, hasLead: true };
  // The fast path allows no empty rows.
  return tableRows === counts.rows && !first
    ? { ...scan, typed: (targets) => fastTypedScan(file, scan, targets) }
    : scan;
}
