// Copies an array of rows out of a page's text as JSON Lines. No value is parsed, so every digit stays.
import { afterSpace, broken, endOfObject, endOfValue } from "../../formats/json/syntax.js";
import { UnreadableFile } from "../../ingest/layout/scan.js";

const BATCH_CHARACTERS = 1 << 18;
const [LINE_FEED, SPACE, QUOTE, COMMA, BACKSLASH, OPENING, CLOSING] = [10, 32, 34, 44, 92, 123, 125];

export type Write = (lines: Buffer) => Promise<void>;

/** `rows` is valid objects separated by commas. White space is removed, so that formatting never changes the hash. */
function linesOf(rows: string): Buffer {
  const bytes = Buffer.from(rows);
  let [length, depth] = [0, 0];
  for (let at = 0, end = bytes.length; at < end; at++) {
    let byte = bytes[at] as number;
    if (byte === QUOTE) {
      do {
        bytes[length++] = byte;
        if (byte === BACKSLASH) bytes[length++] = bytes[++at] as number;
        byte = bytes[++at] as number;
      } while (byte !== QUOTE);
    } else if (byte <= SPACE) continue;
    else if (byte === OPENING) depth++;
    else if (byte === CLOSING) depth--;
    else if (byte === COMMA && !depth) byte = LINE_FEED;
    bytes[length++] = byte;
  }
  return bytes.subarray(0, length);
}

function endOfRow(text: string, start: number, row: number): number {
  const isObject = text[start] === "{";
  const end = (isObject ? endOfObject : endOfValue)(text, start, row);
  if (!end) throw broken(row);
  if (isObject) return end;
  throw new UnreadableFile("has a row that is not a JSON object", 'Point rows at an array of {"name": value}.', row);
}

/** The array opens at `start`. The returned `end` is the position after its closing bracket. */
export async function writeRows(text: string, start: number, write: Write): Promise<{ rows: number; end: number }> {
  let [at, rows, written] = [afterSpace(text, start + 1), 0, start + 1];
  while (text[at] !== "]") {
    if (rows && text[at++] !== ",") throw broken(rows);
    at = afterSpace(text, endOfRow(text, afterSpace(text, at), ++rows));
    const isLast = text[at] === "]";
    if (!isLast && at - written < BATCH_CHARACTERS) continue;
    // The last row needs a comma too, to become its line end.
    await write(linesOf(text.slice(written, at) + (isLast ? "," : "")));
    written = at;
  }
  return { rows, end: at + 1 };
}
