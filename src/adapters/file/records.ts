// Splits delimited text into rows of cells, one row for each that a spreadsheet would show.
import Papa from "papaparse";
import { LIMITS, mebibytes } from "../../base/limits.js";
import { escapeRegExp } from "../../base/quote.js";
import { Unreadable } from "./scan.js";

export type Row = string[];

interface Lines {
  lines: string[];
  /** The start of a record that the next piece of text will finish. */
  rest: string;
  /** That record has a quote that is never closed properly. */
  broken: boolean;
}

/**
 * Papaparse knows one line end at a time, and takes a quote after a space for text. So the records are cut here,
 * at any line end outside quotes, and handed over without the padding around their quoted cells.
 */
function cutLines(text: string, pattern: RegExp, isLast: boolean, most: number): Lines {
  const lines: string[] = [];
  let line = "";
  /** Where the current record starts, and up to where it has been copied into `line`. */
  let start = 0;
  let copied = 0;
  for (const { 0: match, 1: quoted, 2: closing, index } of text.matchAll(pattern)) {
    const end = index + match.length;
    if (quoted === undefined) {
      // The next piece may start with this line end's other half.
      if (match === "\r" && end === text.length && !isLast) break;
      lines.push(line + text.slice(copied, index));
      line = "";
      start = end;
      copied = end;
      if (lines.length >= most) break;
    } else if (closing === undefined) {
      return { lines, rest: text.slice(start), broken: isLast || end < text.length };
    } else if (match.length > quoted.length + 1) {
      line += `${text.slice(copied, index)}${quoted}"`;
      copied = end;
    }
  }
  return { lines, rest: text.slice(start), broken: false };
}

/** The same for a text without quotes, several times as quickly. */
function cutPlainLines(text: string, isLast: boolean, most: number): Lines {
  const held = !isLast && text.endsWith("\r") ? "\r" : "";
  const lines = text.slice(0, text.length - held.length).split(text.includes("\r") ? /\r\n?|\n/ : "\n");
  const rest = lines.pop() + held;
  return { lines: lines.slice(0, most), rest, broken: false };
}

function cellsOf(lines: string[], delimiter: string): Row[] {
  if (!lines.some((line) => line.includes('"'))) return lines.map((line) => line.split(delimiter));
  // Between two line ends, papaparse neither drops an empty row nor takes a cell's start for a byte order mark.
  return Papa.parse<Row>(`\n${lines.join("\n")}\n`, { delimiter, newline: "\n" }).data.slice(1, -1);
}

function linePattern(delimiter: string): RegExp {
  const separator = escapeRegExp(delimiter).replace("-", "\\x2d");
  const padding = `[${[" ", "\t"].filter((space) => space !== delimiter).join("")}]*`;
  const quoted = `(?<![^${separator}\\r\\n])${padding}("[^"]*(?:""[^"]*)*)("${padding}(?=[${separator}\\r\\n]|$))?`;
  return new RegExp(`${quoted}|\\r\\n?|\\n`, "g");
}

async function* withEnd(pieces: AsyncIterable<string>): AsyncGenerator<[text: string, isLast: boolean]> {
  for await (const piece of pieces) yield [piece, false];
  yield ["", true];
}

/** The first `most` rows, in batches. */
export async function* recordsOf(
  pieces: AsyncIterable<string>,
  delimiter: string,
  most = Infinity,
): AsyncGenerator<Row[]> {
  const pattern = linePattern(delimiter);
  let rest = "";
  let searched = 0;
  let count = 0;
  for await (const [piece, isLast] of withEnd(pieces)) {
    rest += piece;
    // A long record is searched again only once it has doubled, which keeps the time linear.
    if (!isLast && rest.length < searched * 2 && rest.length <= LIMITS.recordBytes) continue;
    if (isLast && rest && !/[\r\n]/.test(rest.slice(-1))) rest += "\n";
    const wanted = most - count;
    const cut = rest.includes('"') ? cutLines(rest, pattern, isLast, wanted) : cutPlainLines(rest, isLast, wanted);
    if (cut.lines.length) yield cellsOf(cut.lines, delimiter);
    rest = cut.rest;
    searched = rest.length;
    count += cut.lines.length;
    if (count >= most) return;
    if (cut.broken) {
      const remedy = 'Close the quote. Within a quoted cell, a quote is written twice: "5"" nail".';
      throw new Unreadable("has a quote that is not closed at the end of its cell", remedy, count + 1);
    }
    if (rest.length > LIMITS.recordBytes) throw tooLong(count + 1);
  }
}

export function tooLong(row: number): Unreadable {
  return new Unreadable(
    `has a row longer than ${mebibytes(LIMITS.recordBytes)}, which is the limit`,
    "Look for a quote that is never closed.",
    row,
  );
}
