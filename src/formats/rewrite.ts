// Streams the rows of a worksheet or an irregular CSV file into a regular CSV file, which the engine reads in parallel.
import { assertPresent } from "../base/errors.js";
import { LIMITS } from "../base/limits.js";
import { count, number } from "../base/words.js";
import { countDataRows, type Rows, rowsAboveFooter } from "../ingest/layout/footer.js";
import type { Layout } from "../ingest/layout/layout.js";
import { isBlankRow, type Row } from "../ingest/layout/rows.js";
import { cellNames, rowTooLong, type Scan, type ScanRequest } from "../ingest/layout/scan.js";
import type { Tally } from "../ingest/layout/tally.js";
import { TEXT } from "../types/engine-types.js";
import { CsvFile } from "./scratch-table.js";

export function scanOf(table: string, { headers, above }: Layout, delimiter: string): Scan {
  return { table, fields: headers.map((name) => ({ name, type: TEXT })), cells: true, delimiter, firstRow: above + 1 };
}

function problemWithRow(row: Row, { headers, width }: Layout): string | undefined {
  if (row.length !== width) return `has ${count(row.length, "cell")} where ${number(width)} are expected`;
  if (width > headers.length && !isBlankRow(row.slice(headers.length))) return "has a value beyond the last column";
  const isHeader = headers.length > 1 && headers.every((header, index) => header === row[index]);
  return isHeader ? "repeats the header" : undefined;
}

/** Blank and ragged rows are replaced with empty rows, so that the engine's row numbers match the spreadsheet's. */
export async function rewrite(
  batches: AsyncIterable<Row[]>,
  layout: Layout,
  delimiter: string,
  request: ScanRequest,
): Promise<Scan> {
  const { headers, width, above, leftOut, sample } = layout;
  const regular = new CsvFile(request.scratchFile("csv"));
  const ragged = new CsvFile(request.scratchFile("csv"));
  const empty: Row = headers.map(() => "");
  let problem: string | undefined;
  let last: Row | undefined;
  let next = above + 1;
  const counts = { rows: 0, ragged: 0, blank: 0 };
  /** The latest rows are held back, since they may be the footer. */
  const held: Rows = { rows: [], positions: [] };

  const write = (amount: number): void => {
    const positions = held.positions.splice(0, amount);
    for (const [index, row] of held.rows.splice(0, amount).entries()) {
      const position = assertPresent(positions[index]);
      for (; next < position; next++) regular.add(empty);
      const rowProblem = problemWithRow(row, layout);
      let bytes: number;
      if (rowProblem) {
        problem ??= `row ${position} ${rowProblem}`;
        counts.ragged++;
        regular.add(empty);
        bytes = ragged.add([String(position), row.join(delimiter)]);
      } else bytes = regular.add(width > headers.length ? row.slice(0, headers.length) : row);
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

  const table = regular.table(cellNames(headers.length));
  const tableRows = next - above - 1;
  const columnsOf = (row: Row): Row => (row.length === width ? row.slice(0, headers.length) : row);
  const footer = held.rows.map((row, index) => ({ row: assertPresent(held.positions[index]), cells: columnsOf(row) }));
  const tally: Tally = {
    rows: counts.rows,
    ragged: counts.ragged,
    tableRows,
    leftOut: { titles: leftOut.titles, blank: leftOut.blank + counts.blank, footer: footer.length },
    ending: { table, sample, footer, last: last && { row: next - 1, cells: columnsOf(last), index: tableRows - 1 } },
  };
  const scan: Scan = { ...scanOf(table, layout, delimiter), tally: () => tally };
  if (problem) scan.ragged = { table: ragged.table(["row", "line"]), problem };
  return scan;
}
