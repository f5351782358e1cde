// Streams the rows of an irregular sheet into a regular CSV file, which the engine then reads in parallel.
import { appendFileSync } from "node:fs";
import { present } from "../../base/errors.js";
import { LIMITS } from "../../base/limits.js";
import { literal, readPath } from "../../base/quote.js";
import { count, number } from "../../base/words.js";
import { TEXT } from "../../compile/engine-types.js";
import { isBlankRow, type Layout } from "./layout.js";
import { type Row, tooLong } from "./records.js";
import type { Scan, ScanRequest } from "./scan.js";

/** The engine's own limit, which sizes its buffers; it is raised only for a file that needs it. */
const USUAL_LINE_BYTES = 2_000_000;

/** Strict, with nothing guessed. No text is null here: otherwise the engine would let an empty surplus cell pass. */
export function csvTable(path: string, columns: readonly string[], options: string): string {
  const types = columns.map((name) => `${literal(name)}: '${TEXT}'`).join(", ");
  return `read_csv(${readPath(path)}, columns = {${types}}, auto_detect = false, strict_mode = true, hive_partitioning = false,
    compression = 'none', quote = '"', escape = '"', nullstr = chr(10), allow_quoted_nulls = false, ${options})`;
}

export function cellNames(width: number): string[] {
  return Array.from({ length: width }, (_, index) => `c${index}`);
}

export function scanOf(table: string, { headers, above }: Layout): Scan {
  return { table, fields: headers.map((name) => ({ name, type: TEXT })), cells: true, firstRow: above + 1 };
}

const NEEDS_QUOTES = /[",\r\n]/;

const BUFFERED_CHARACTERS = 1 << 16;

/** A scratch CSV file that is written a batch at a time. */
export class CsvFile {
  #pending = "";
  #longest = 0;

  constructor(private readonly path: string) {}

  /** Returns an upper bound of the line's bytes that is exact for long lines. */
  add(cells: readonly string[]): number {
    // An empty leading cell keeps the engine from passing over a blank line, or from taking the first bytes for a mark.
    let line = cells.length ? "" : ",";
    for (const cell of cells) line += NEEDS_QUOTES.test(cell) ? `,"${cell.replaceAll('"', '""')}"` : `,${cell}`;
    this.#pending += `${line}\n`;
    if (this.#pending.length > BUFFERED_CHARACTERS) this.flush();
    const bytes = line.length > 100_000 ? Buffer.byteLength(line) : line.length * 3;
    this.#longest = Math.max(this.#longest, bytes);
    return bytes;
  }

  flush(): void {
    appendFileSync(this.path, this.#pending);
    this.#pending = "";
  }

  table(columns: readonly string[]): string {
    this.flush();
    const limit = Math.max(USUAL_LINE_BYTES, this.#longest + 16);
    const options = `header = false, delim = ',', new_line = '\\n', max_line_size = ${limit}, buffer_size = ${Math.max(32_000_000, limit * 4)}`;
    return csvTable(this.path, ["lead", ...columns], options);
  }
}

/** Two lists, since a pair for each row would keep the garbage collector busy for a third of the time. */
interface Numbered {
  rows: Row[];
  positions: number[];
}

/** The rows below the header that are not blank, without the footer. Blank rows at the very end are no footer. */
async function* bodyOf(batches: AsyncIterable<Row[]>, above: number, footer: number): AsyncGenerator<Numbered> {
  let rows: Row[] = [];
  let positions: number[] = [];
  let position = 0;
  for await (const batch of batches) {
    for (const row of batch) {
      position++;
      if (position <= above || isBlankRow(row)) continue;
      rows.push(row);
      positions.push(position);
    }
    const lastKept = (positions.at(-1) ?? 0) - footer;
    const kept = positions.findLastIndex((at) => at <= lastKept) + 1;
    yield { rows: rows.slice(0, kept), positions: positions.slice(0, kept) };
    rows = rows.slice(kept);
    positions = positions.slice(kept);
  }
}

function faultOf(row: Row, { headers, width }: Layout): string | undefined {
  if (row.length !== width) return `has ${count(row.length, "cell")} where ${number(width)} are expected`;
  if (width > headers.length && !isBlankRow(row.slice(headers.length))) return "has a value beyond the last column";
  const isHeader = headers.length > 1 && headers.every((header, index) => header === row[index]);
  return isHeader ? "repeats the header" : undefined;
}

/** Blank and ragged rows leave an empty row in their place, so the engine's row numbers are the spreadsheet's. */
export async function rewrite(
  batches: AsyncIterable<Row[]>,
  layout: Layout,
  delimiter: string,
  request: ScanRequest,
): Promise<Scan> {
  const { headers, width, above } = layout;
  const regular = new CsvFile(request.scratchFile("csv"));
  const ragged = new CsvFile(request.scratchFile("csv"));
  const empty: Row = headers.map(() => "");
  let problem: string | undefined;
  let lastRow: Row | undefined;
  let next = above + 1;
  for await (const { rows, positions } of bodyOf(batches, above, request.settings.skip_footer ?? 0)) {
    request.signal?.throwIfAborted();
    for (const [index, row] of rows.entries()) {
      const position = present(positions[index]);
      for (; next < position; next++) regular.add(empty);
      const fault = faultOf(row, layout);
      let bytes: number;
      if (fault) {
        problem ??= `row ${position} ${fault}`;
        regular.add(empty);
        bytes = ragged.add([String(position), row.join(delimiter)]);
      } else bytes = regular.add(width > headers.length ? row.slice(0, headers.length) : row);
      if (bytes > LIMITS.recordBytes) throw tooLong(position);
      lastRow = fault ? undefined : row;
      next++;
    }
  }
  const scan = scanOf(regular.table(cellNames(headers.length)), layout);
  if (lastRow) scan.last = { row: next - 1, cells: lastRow.slice(0, headers.length) };
  if (problem) scan.ragged = { table: ragged.table(["row", "line"]), problem };
  return scan;
}
