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
  let [line, copied, start] = ["", 0, 0];
  for (const { 0: match, 1: quoted, 2: closing, index } of text.matchAll(pattern)) {
    const end = index + match.length;
    if (quoted === undefined) {
      if (match === "\r" && end === text.length && !isLast) break;
      lines.push(line + text.slice(copied, index));
      [line, copied, start] = ["", end, end];
      if (lines.length >= most) break;
    } else if (closing === undefined) return { lines, rest: text.slice(start), broken: isLast || end < text.length };
    else [line, copied] = [`${line}${text.slice(copied, index)}${quoted}"`, end];
  }
  return { lines, rest: text.slice(start), broken: false };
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
  let [rest, fresh, count] = ["", 0, 0];
  for await (const [piece, isLast] of withEnd(pieces)) {
    rest += piece;
    fresh += piece.length;
    // A long record is searched again only once it has doubled, which keeps the time linear.
    if (!isLast && fresh * 2 < rest.length && rest.length <= LIMITS.recordBytes) continue;
    const cut = cutLines(
      isLast && /[^\r\n]/.test(rest.at(-1) ?? "\n") ? `${rest}\n` : rest,
      pattern,
      isLast,
      most - count,
    );
    if (cut.lines.length)
      yield Papa.parse<Row>(`${cut.lines.join("\n")}\n`, { delimiter, newline: "\n" }).data.slice(0, -1);
    [rest, fresh, count] = [cut.rest, 0, count + cut.lines.length];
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
