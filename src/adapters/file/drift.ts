// The engine passes over empty lines, but a spreadsheet counts them.
import { chunksOf } from "../../base/hash.js";
import type { Layout } from "./layout.js";
import type { Row } from "./records.js";
import { CsvFile } from "./rewrite.js";
import type { ScanRequest } from "./scan.js";

const BLANK_LINES = ["\n\n", "\n\r", "\r\r"];

function isText(byte: number): boolean {
  return byte !== 10 && byte !== 13;
}

/** Far quicker than splitting the file into rows, which most files then do not need. */
export async function hasInnerBlankLine(path: string): Promise<boolean> {
  let last = "";
  let isPastOne = false;
  for await (const bytes of chunksOf(path)) {
    isPastOne ||= BLANK_LINES.includes(last + bytes.toString("latin1", 0, 1));
    const starts: number[] = isPastOne
      ? [0]
      : (bytes.includes(13) ? BLANK_LINES : BLANK_LINES.slice(0, 1))
          .map((blank) => bytes.indexOf(blank))
          .filter((at) => at !== -1);
    isPastOne = starts.length > 0;
    if (isPastOne && bytes.subarray(Math.min(...starts)).some(isText)) return true;
    last = bytes.toString("latin1", bytes.length - 1);
  }
  return false;
}

/** The table that Origins asks for, or undefined where the engine's row numbers are right. */
export async function driftOf(
  request: ScanRequest,
  layout: Layout,
  batches: AsyncIterable<Row[]>,
): Promise<string | undefined> {
  if (!(await hasInnerBlankLine(request.path))) return undefined;
  const file = new CsvFile(request.scratchFile("csv"));
  let position = 0;
  let drift = 0;
  let noted = 0;
  for await (const batch of batches) {
    for (const row of batch) {
      position++;
      if (position <= layout.above) continue;
      if (row.length === 1) drift++;
      else if (drift > noted) {
        file.add([String(position - drift), String(drift)]);
        noted = drift;
      }
    }
  }
  if (!noted) return undefined;
  return `(select cast("at" as bigint) as "at", cast(drift as bigint) as drift from ${file.table(["at", "drift"])})`;
}
