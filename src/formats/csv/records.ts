// Splits delimited text into rows of cells, one row for each that a spreadsheet would show.
import Papa from "papaparse";
import { LIMITS } from "../../base/limits.js";
import { escapeRegExp } from "../../base/quote.js";
import type { Row } from "../../ingest/layout/rows.js";
import { rowTooLong, UnreadableFile } from "../../ingest/layout/scan.js";

interface Lines {
  lines: string[];
  /** The start of a record that the next piece of text will finish. */
  rest: string;
  /** `rest` has a quote that is not closed properly. */
  hasOpenQuote: boolean;
}

interface Patterns {
  /** Finds a line end, or the quote that opens a cell. */
  next: RegExp;
  /** Matches what may follow a closing quote. */
  cellEnd: RegExp;
}

/** No value is padded with this many zero bytes. They mean that space was reserved for the file but never written. */
const ZERO_RUN = "\0".repeat(64);

/** -1 if there is none. A regular expression would run out of stack on a cell with millions of doubled quotes. */
function closingQuote(text: string, start: number): number {
  let at = text.indexOf('"', start);
  while (at !== -1 && text[at + 1] === '"') at = text.indexOf('"', at + 2);
  return at;
}

/**
 * Papaparse supports only one kind of line end per file, and treats a quote after a space as text. So records are split
 * here, at any line end outside quotes, and the padding around quoted cells is removed.
 */
function splitLines(text: string, { next, cellEnd }: Patterns, isLast: boolean, maxRows: number): Lines {
  const lines: string[] = [];
  let line = "";
  /** Where the current record starts, and up to where it has been copied into `line`. */
  let start = 0;
  let copied = 0;
  next.lastIndex = 0;
  for (let match = next.exec(text); match; match = next.exec(text)) {
    const { 0: found, index } = match;
    const end = index + found.length;
    if (!found.endsWith('"')) {
      // This may be the first half of a CRLF that the next piece completes.
      if (found === "\r" && end === text.length && !isLast) break;
      lines.push(line + text.slice(copied, index));
      line = "";
      start = end;
      copied = end;
      if (lines.length >= maxRows) break;
      continue;
    }
    const closing = closingQuote(text, end);
    cellEnd.lastIndex = closing + 1;
    if (closing === -1 || !cellEnd.test(text))
      return { lines, rest: text.slice(start), hasOpenQuote: isLast || closing !== -1 };
    next.lastIndex = cellEnd.lastIndex;
    if (found.length > 1 || cellEnd.lastIndex > closing + 1) {
      line += text.slice(copied, index) + text.slice(end - 1, closing + 1);
      copied = cellEnd.lastIndex;
    }
  }
  return { lines, rest: text.slice(start), hasOpenQuote: false };
}

/** Like `splitLines`, but several times faster for text without quotes. */
function splitUnquotedLines(text: string, isLast: boolean, maxRows: number): Lines {
  const held = !isLast && text.endsWith("\r") ? "\r" : "";
  const lines = text.slice(0, text.length - held.length).split(text.includes("\r") ? /\r\n?|\n/ : "\n");
  const rest = lines.pop() + held;
  return { lines: lines.slice(0, maxRows), rest, hasOpenQuote: false };
}

function cellsOf(lines: string[], delimiter: string): Row[] {
  if (!lines.some((line) => line.includes('"'))) return lines.map((line) => line.split(delimiter));
  // Between two line ends, papaparse neither drops an empty row nor takes a cell's start for a byte order mark.
  return Papa.parse<Row>(`\n${lines.join("\n")}\n`, { delimiter, newline: "\n" }).data.slice(1, -1);
}

function patternsFor(delimiter: string): Patterns {
  const separator = escapeRegExp(delimiter).replace("-", "\\x2d");
  const padding = `[${[" ", "\t"].filter((space) => space !== delimiter).join("")}]*`;
  return {
    next: new RegExp(`(?<![^${separator}\\r\\n])${padding}"|\\r\\n?|\\n`, "g"),
    cellEnd: new RegExp(`${padding}(?=[${separator}\\r\\n]|$)`, "y"),
  };
}

/** The cells of the last of the whole records in `text`. */
export function lastRecord(text: string, delimiter: string): Row {
  return cellsOf(splitLines(text, patternsFor(delimiter), true, Infinity).lines.slice(-1), delimiter)[0] ?? [];
}

/** The cells of each line, which may have its line end. Undefined unless each is one whole record. */
export function lineRecords(lines: readonly string[], delimiter: string): Row[] | undefined {
  const text = lines.join("").replace(/(?<![\r\n])$/, "\n");
  const split = splitLines(text, patternsFor(delimiter), true, Infinity).lines;
  return split.length === lines.length ? cellsOf(split, delimiter) : undefined;
}

async function* withEnd(pieces: AsyncIterable<string>): AsyncGenerator<[text: string, isLast: boolean]> {
  for await (const piece of pieces) yield [piece, false];
  yield ["", true];
}

/** The first `maxRows` rows, in batches. Without a `delimiter`, each line is one cell, and quotes are text. */
export async function* recordsOf(
  pieces: AsyncIterable<string>,
  delimiter: string | undefined,
  maxRows = Infinity,
): AsyncGenerator<Row[]> {
  const patterns = delimiter && patternsFor(delimiter);
  let rest = "";
  let searched = 0;
  let count = 0;
  for await (const [piece, isLast] of withEnd(pieces)) {
    rest += piece;
    // A long record is searched again only once it has doubled, which keeps the time linear.
    if (!isLast && rest.length < searched * 2 && rest.length <= LIMITS.recordBytes) continue;
    const zeros = isLast && rest.endsWith("\0") ? rest.indexOf("\0") : rest.indexOf(ZERO_RUN);
    // The rows before the zero bytes are still split, so that the error has a row number.
    if (zeros !== -1) rest = rest.slice(0, zeros + 1);
    else if (isLast && rest && !/[\r\n]/.test(rest.slice(-1))) rest += "\n";
    const wanted = maxRows - count;
    const cut =
      patterns && rest.includes('"')
        ? splitLines(rest, patterns, isLast, wanted)
        : splitUnquotedLines(rest, isLast, wanted);
    if (cut.lines.length) yield delimiter ? cellsOf(cut.lines, delimiter) : cut.lines.map((line) => [line]);
    rest = cut.rest;
    searched = rest.length;
    count += cut.lines.length;
    if (count >= maxRows) return;
    if (zeros !== -1) {
      const remedy = "It was not written or copied to its end. Ask the producer for it again.";
      throw new UnreadableFile("has zero bytes in place of text", remedy, count + 1);
    }
    if (cut.hasOpenQuote) {
      const remedy = 'Close the quote. Within a quoted cell, a quote is written twice: "5"" nail".';
      throw new UnreadableFile("has a quote that is not closed at the end of its cell", remedy, count + 1);
    }
    if (rest.length > LIMITS.recordBytes) throw rowTooLong(count + 1);
  }
}
