// Passes a regular file directly to the engine's parallel reader. The rows are kept only if `Proof` agrees with them.
import { isUtf8 } from "node:buffer";
import { literal } from "../../base/quote.js";
import { footerRows } from "../../ingest/layout/footer.js";
import type { Layout } from "../../ingest/layout/layout.js";
import { cellNames, remembered, type Scan, type ScanRequest, type ScanTable } from "../../ingest/layout/scan.js";
import type { Ending, Tally } from "../../ingest/layout/tally.js";
import { isUtf8Name } from "../../spec/file-format.js";
import { TEXT } from "../../types/engine-types.js";
import { scanOf } from "../rewrite.js";
import { csvTable } from "../scratch-table.js";
import type { CutEnd } from "./cut-footer.js";
import { driftOf } from "./drift.js";
import { Grammar } from "./grammar.js";
import { anyCell, fits } from "./plain-cells.js";
import { Proof } from "./plain-proof.js";
import { type Completion, fastTypedScan, type RegularFile } from "./plain-rows.js";
import { lastRecord } from "./records.js";

/** A file whose titles and header the engine can read directly. */
export interface DirectFile extends RegularFile {
  layout: Omit<Layout, "sample">;
  sample: Ending["sample"];
  /** Set if the file is a copy without the footer. */
  end?: CutEnd;
}

function inCharacterClass(delimiter: string): string {
  return `\\x${Buffer.from(delimiter).toString("hex")}`;
}

/**
 * The engine correctly reads a quote inside an unquoted cell, and one space before a quoted cell, but not more padding.
 */
function textCell(delimiter: string): string {
  const separator = inCharacterClass(delimiter);
  const padding = delimiter === "\t" ? " " : " \\t";
  return ` ?"[^"]*(?:""[^"]*)*" *|[${padding}]*(?:[^${separator}"\\r\\n \\t][^${separator}\\r\\n]*)?`;
}

/** Undefined where the file has to be rewritten. `start` is its first bytes. */
export function directFile(
  request: ScanRequest,
  layout: Layout,
  delimiter: string,
  start: Buffer,
): DirectFile | undefined {
  const { encoding, header: hasHeader = true } = request.settings;
  if (!isUtf8Name(encoding) || layout.width !== layout.headers.length) return undefined;
  if (!/^[\t!-/:-@[-`{-~]$/.test(delimiter)) return undefined;
  const skip = layout.above - Number(hasHeader);
  const [head, separator] = [start.toString("latin1"), inCharacterClass(delimiter)];
  const cell = `(?:${anyCell(separator).pattern})`;
  // The engine takes the first line break for the file's line end, even one within quotes.
  const lineEnd = /\r\n?|\n/.exec(head)?.[0];
  if (!lineEnd) return undefined;
  // The engine ignores quotes when it skips lines, so the titles must have none.
  const titles = `(?:[^"\\r\\n]*${lineEnd}){${skip}}`;
  const header = hasHeader ? `(?:${cell}[${separator}]){${layout.width - 1}}${cell}${lineEnd}` : "";
  const offset = new RegExp(`^(?:\\xef\\xbb\\xbf)?${titles}${header}`).exec(head)?.[0].length;
  if (offset === undefined || !isUtf8(start.subarray(0, offset))) return undefined;
  const options = `header = ${hasHeader}, skip = ${skip}, delim = ${literal(delimiter)}`;
  return { request, layout, delimiter, lineEnd, offset, options, sample: async () => layout.sample };
}

function textTable({ request, layout, options }: DirectFile): ScanTable {
  return csvTable(request.path, cellNames(layout.width), options);
}

function tallyOf(file: DirectFile, { counts, last }: Proof): Tally {
  const { width, above, leftOut } = file.layout;
  // The engine skips empty lines, except in a file with one column.
  const inTable = ({ rows, blankRows, emptyLines } = counts): number => rows + blankRows + (width > 1 ? 0 : emptyLines);
  const lastRow = last && {
    row: above + last.before.rows + last.before.blankRows + last.before.emptyLines + 1,
    cells: lastRecord(last.text, file.delimiter),
    index: inTable(last.before),
  };
  const footer = file.end ? footerRows(file.end.footer, file.delimiter, lastRow?.row) : [];
  const blank = leftOut.blank + counts.blankRows + counts.emptyLines + (file.end?.blankRows ?? 0);
  return {
    rows: counts.rows,
    ragged: 0,
    leftOut: { ...leftOut, blank, footer: footer.length },
    tableRows: inTable(),
    ending: { table: textTable(file).table, sample: file.sample, last: lastRow, footer },
  };
}

/** The parts of a scan that come from its proof, once that has reached the end of the file. */
function countedBy(file: DirectFile, proof: Proof): Pick<Scan, "tally" | "drift"> {
  const { request, layout, delimiter } = file;
  let tally: Tally | undefined;
  return {
    tally: () => (tally ??= tallyOf(file, proof)),
    drift: async () =>
      layout.width > 1 && proof.last?.before.emptyLines ? driftOf(request, layout, delimiter) : undefined,
  };
}

/** SQL that is true for a row that may repeat the header. Comparing the first cell rules out most rows cheaply. */
function repeatsHeader({ headers }: DirectFile["layout"]): string {
  if (headers.length < 2 || !headers.some(Boolean)) return "false";
  const isSame = `concat(${cellNames(headers.length).join(", ")}) = ${literal(headers.join(""))}`;
  return `case when c0 = ${literal(headers[0] ?? "")} then ${isSame} else false end`;
}

function completionOf(file: DirectFile): Completion {
  const { layout, request } = file;
  return (forms, proof) => {
    const rejectsHeader = forms.some((form, index) => form.type !== TEXT && !fits(form, layout.headers[index] ?? ""));
    // A repeated header can only be detected in text columns.
    if (!rejectsHeader && request.settings.header !== false && forms.some(({ type }) => type !== TEXT))
      return undefined;
    return { ...countedBy(file, proof), when: rejectsHeader ? undefined : repeatsHeader(layout) };
  };
}

/** A scan that reads every value as text. */
export function directScan(file: DirectFile, rewritten: () => Promise<Scan>): Scan {
  const { request, layout, delimiter, lineEnd, offset } = file;
  const grammar = remembered(request, `text ${layout.width} ${delimiter}${lineEnd}`, () => {
    const columns = layout.headers.map(() => [{ pattern: textCell(delimiter), type: TEXT }]);
    return new Grammar(columns, inCharacterClass(delimiter), lineEnd);
  });
  const proof = new Proof(request.path, offset, grammar, true, request.signal);
  const asText: Scan = {
    ...scanOf(textTable(file), layout, delimiter),
    ...countedBy(file, proof),
    fallback: {
      when: repeatsHeader(layout),
      isMisread: async () => !(await proof.holds()),
      scan: rewritten,
    },
  };
  return { ...asText, typed: (targets) => fastTypedScan(file, asText, targets, completionOf(file)) };
}
