// Decides whether the engine's own reader can be trusted with a file. Where it refuses one, that shows by itself.
import { createReadStream, statSync } from "node:fs";
import { text } from "node:stream/consumers";
import { chunksOf } from "../../base/hash.js";
import { escapeRegExp, literal } from "../../base/quote.js";
import { isUtf8Name } from "../../spec/file-format.js";
import { isBlankRow } from "./blank.js";
import { hasInnerBlankLine } from "./drift.js";
import type { Layout } from "./layout.js";
import type { Row } from "./records.js";
import { cellNames } from "./rewrite.js";
import type { ScanRequest } from "./scan.js";
import { isTotalsLabel } from "./totals.js";

const TAIL_BYTES = 1 << 16;

/** Only the rewritten path knows a file's last row. */
async function mayEndInTotals(path: string, delimiter: string): Promise<boolean> {
  const tail = await text(createReadStream(path, { start: Math.max(0, statSync(path).size - TAIL_BYTES) }));
  const cellsOf = (line: string): Row => line.replaceAll('"', "").split(delimiter);
  const last = tail.split(/[\r\n]/).findLast((line) => !isBlankRow(cellsOf(line)));
  return last === undefined || cellsOf(last).some(isTotalsLabel);
}

/** The engine skips lines without regard to quotes or bad bytes, and past unlike line ends it skips the whole file. */
function hasPlainTitles(start: string, titles: number): boolean {
  if (!titles) return true;
  const lines = start.split(/\r\n?|\n/, titles + 2);
  const ends = new Set(start.match(/\r\n?|\n/g)?.slice(0, titles + 2));
  if (lines.length < titles + 2 || ends.size > 1 || ends.has("\r")) return false;
  return !/["\ufffd]/.test(lines.slice(0, titles).join(""));
}

/** The engine keeps the quotes of a cell that has a tab or two spaces before it, and reads `"a" "b"` as `a b`. */
export async function hasPaddedQuote(path: string, delimiter: string, signal?: AbortSignal): Promise<boolean> {
  const afterTab = delimiter === "\t" ? "" : '|\\t ?"';
  const pattern = new RegExp(`  "|[^\\r\\n${escapeRegExp(delimiter)}]" "${afterTab}`);
  let carried = "";
  for await (const chunk of chunksOf(path, signal)) {
    const mayHave = chunk.includes('"') && (chunk.includes(' "') || (afterTab !== "" && chunk.includes('\t"')));
    if (pattern.test(carried + chunk.toString("latin1", 0, mayHave ? chunk.length : 3))) return true;
    carried = chunk.toString("latin1", Math.max(0, chunk.length - 3));
  }
  return false;
}

/** `start` is the file's first text, and `titles` the number of rows that the engine would have to skip. */
export async function readsDirectly(
  { path, settings }: ScanRequest,
  { headers, width }: Layout,
  delimiter: string,
  start: string,
  titles: number,
): Promise<boolean> {
  if (!isUtf8Name(settings.encoding) || settings.skip_footer || width !== headers.length) return false;
  if (!hasPlainTitles(start, titles)) return false;
  if (settings.skip_footer === undefined && (await mayEndInTotals(path, delimiter))) return false;
  // In a single column the engine counts some empty lines and not others, so no row number could be trusted.
  return width > 1 || !(await hasInnerBlankLine(path));
}

/** SQL that holds for a row which may be the header once more. Its first cell rules out nearly all others. */
export function repeatsHeader({ headers }: Layout): string {
  if (headers.length < 2 || !headers.some(Boolean)) return "false";
  const isSame = `concat(${cellNames(headers.length).join(", ")}) = ${literal(headers.join(""))}`;
  return `case when c0 = ${literal(headers[0] ?? "")} then ${isSame} else false end`;
}
