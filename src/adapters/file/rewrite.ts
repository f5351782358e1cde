// Streams the rows of an irregular sheet into a regular CSV file, which the engine then reads in parallel.
import { appendFileSync } from "node:fs";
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

/** A scratch CSV file that is written a batch at a time. */
export class CsvFile {
  #lines: string[] = [];
  #longest = 0;

  constructor(private readonly path: string) {}

  /** Returns an upper bound of the line's bytes that is exact for long lines. */
  add(cells: readonly string[]): number {
    const line = cells.map((cell) => (/[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)).join(",");
    // The leading cell keeps the engine from passing over a blank line, or from taking the first bytes for a mark.
    this.#lines.push(`,${line}\n`);
    const bytes = line.length > 100_000 ? Buffer.byteLength(line) : line.length * 3;
    this.#longest = Math.max(this.#longest, bytes);
    return bytes;
  }

  flush(): void {
    appendFileSync(this.path, this.#lines.join(""));
    this.#lines = [];
  }

  table(columns: readonly string[]): string {
    this.flush();
    const limit = Math.max(USUAL_LINE_BYTES, this.#longest + 16);
    const options = `header = false, delim = ',', new_line = '\\n', max_line_size = ${limit}, buffer_size = ${Math.max(32_000_000, limit * 4)}`;
    return csvTable(this.path, ["lead", ...columns], options);
  }
}

/** The rows below the header, each with its number, without the footer and the blank rows after it. */
async function* bodyOf(batches: AsyncIterable<Row[]>, above: number, footer: number): AsyncGenerator<[number, Row][]> {
  let held: [number, Row][] = [];
  let position = 0;
  for await (const batch of batches) {
    let lastFilled = 0;
    for (const row of batch) {
      if (++position <= above) continue;
      if (!isBlankRow(row)) [lastFilled] = [position, held.push([position, row])];
    }
    if (!lastFilled) continue;
    const cut = held.findLastIndex(([at]) => at <= lastFilled - footer) + 1;
    yield held.slice(0, cut);
    held = held.slice(cut);
  }
}

/** Blank and ragged rows leave an empty row in their place, so the engine's row numbers are the spreadsheet's. */
export async function rewrite(
  batches: AsyncIterable<Row[]>,
  layout: Layout,
  delimiter: string,
  request: ScanRequest,
): Promise<Scan> {
  const { headers, width, above } = layout;
  const [regular, ragged] = [new CsvFile(request.scratchFile("csv")), new CsvFile(request.scratchFile("csv"))];
  const empty: Row = headers.map(() => "");
  const faultOf = (row: Row): string | undefined => {
    if (row.length !== width || !isBlankRow(row.slice(headers.length)))
      return `has ${count(row.length, "cell")} where ${number(headers.length)} are expected`;
    return headers.length > 1 && headers.every((header, index) => header === row[index])
      ? "repeats the header"
      : undefined;
  };
  let problem: string | undefined;
  let written = above;
  for await (const batch of bodyOf(batches, above, request.settings.skip_footer ?? 0)) {
    request.signal?.throwIfAborted();
    for (const [position, row] of batch) {
      while (++written < position) regular.add(empty);
      const fault = faultOf(row);
      if (fault) problem ??= `row ${position} ${fault}`;
      const bytes = fault ? ragged.add([String(position), row.join(delimiter)]) : 0;
      if (bytes + regular.add(fault ? empty : row.slice(0, headers.length)) > LIMITS.recordBytes)
        throw tooLong(position);
    }
    regular.flush();
    if (problem) ragged.flush();
  }
  const scan = scanOf(regular.table(cellNames(headers.length)), layout);
  return problem ? { ...scan, ragged: { table: ragged.table(["row", "line"]), problem } } : scan;
}
