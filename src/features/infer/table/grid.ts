// The cells of a text file or a sheet as they are written, before it is known where the table is.
import { assertPresent } from "../../../base/errors.js";
import { firstRows, namedDelimiter } from "../../../formats/csv/delimited.js";
import { records } from "../../../formats/csv/file-records.js";
import { checkTextFile } from "../../../formats/text-file.js";
import { headerSearchRows } from "../../../ingest/layout/layout.js";
import { isBlankRow, padRow, type Row } from "../../../ingest/layout/rows.js";
import type { ScanRequest } from "../../../ingest/layout/scan.js";
import { formatOfInput } from "../../../spec/file-format.js";
import { chooseSplit, isSpaceSeparated, type Split } from "./delimiter.js";

/** `rows` are the first rows, from row 1. */
export interface Grid extends Split {
  isSheet: boolean;
  /** The rows that the loader passes over without a setting: a `sep=` line, or a sheet's empty first rows. */
  offset: number;
  /** Another delimiter splits some rows too. */
  hasOtherDelimiter: boolean;
  /** Reads all rows again, from row 1. */
  allRows(): AsyncIterable<Row[]>;
}

async function textGrid(request: ScanRequest): Promise<Grid> {
  await checkTextFile(request, "Choose a file with at least one row.");
  const skip = request.settings.skip ?? 0;
  const splits = [];
  for (const delimiter of formatOfInput(request.settings) === "tsv" ? "\t,;|" : ",;\t|")
    splits.push({ delimiter, ...(await firstRows(request, delimiter)) });
  if (splits.every(({ rows }) => rows.every((row) => row.length < 2))) {
    const spaced = { delimiter: " ", ...(await firstRows(request, " ")) };
    if (isSpaceSeparated(spaced)) splits.push(spaced);
  }
  const first = assertPresent(splits[0]);
  const named = namedDelimiter(first.rows[0]?.join(first.delimiter) ?? "");
  const best = named ? { delimiter: named, ...(await firstRows(request, named)) } : assertPresent(chooseSplit(splits));
  if (first.refusal && best.rows.length <= skip) throw first.refusal;
  return {
    ...best,
    isSheet: false,
    offset: named ? 1 : 0,
    hasOtherDelimiter: !named && splits.some((split) => split !== best && split.rows.some((row) => row.length > 1)),
    allRows: () => records(request, best.delimiter, false),
  };
}

async function sheetGrid(request: ScanRequest): Promise<Grid> {
  const { sheetRows } = await import("./sheets.js");
  const rows: Row[] = [];
  let [offset, width] = [-1, 0];
  // A note far down can be in a column of its own, so the whole sheet is read.
  for await (const batch of sheetRows(request)) {
    for (const row of batch) {
      if (offset === -1 && !isBlankRow(row)) offset = rows.length;
      if (offset === -1 || rows.length < offset + headerSearchRows(request.settings)) rows.push(row);
      if (!isBlankRow(row)) width = Math.max(width, row.length);
    }
  }
  return {
    rows: rows.map((row, index) => (index < offset ? row : padRow(row, width).slice(0, width))),
    delimiter: ",",
    isSheet: true,
    offset: Math.max(0, offset),
    hasOtherDelimiter: false,
    allRows: () => sheetRows(request),
  };
}

export function openGrid(request: ScanRequest): Promise<Grid> {
  return formatOfInput(request.settings) === "xlsx" ? sheetGrid(request) : textGrid(request);
}
