// Finds where the table of a text file or a sheet starts, and the fewest settings with which the loader finds it too.
import { assertPresent } from "../../../base/errors.js";
import { checkWidth } from "../../../ingest/layout/headers.js";
import { joinHeader } from "../../../ingest/layout/joined-header.js";
import { proposeLayout } from "../../../ingest/layout/layout.js";
import { isBlankRow, type Row } from "../../../ingest/layout/rows.js";
import { UnreadableFile, type WantedColumn } from "../../../ingest/layout/scan.js";
import type { FileInputSpec } from "../../../spec/schema/input.js";
import { columnNames } from "../names.js";
import { STRING } from "../values.js";
import type { Sample } from "./cell-kind.js";
import { evenRows } from "./delimiter.js";
import type { Grid } from "./grid.js";
import { findHeader, type Header, sampleBelow } from "./header.js";

export interface Table extends Pick<Grid, "delimiter" | "isSheet"> {
  /** For the spec. */
  settings: FileInputSpec;
  /** The header cells as written. A column without one has an empty string. */
  headers: string[];
  /** The rows before the header. */
  start: number;
  /** The rows before the first row of data. */
  above: number;
  /** How many cells a row of data has. */
  width: number;
  sample: Sample;
  notes: string[];
  /** Why a spec would not be safe for later files. */
  obstacle?: UnreadableFile;
}

const TRAILING_NOTE =
  "Every row has an empty cell after the last column, and trailing_delimiter leaves it out. Check that no value contains the delimiter, as 12,50 does.";

/** Any title could be data in nullable text columns, so the loader is as doubtful as it can be with the final types. */
export function wantedFor(headers: readonly string[]): WantedColumn[] {
  return columnNames(headers).map((column) => ({ ...column, required: true, type: STRING, inEveryFile: false }));
}

function headersOf({ rows, delimiter }: Grid, { start, height }: Header, sample: Sample): Row {
  if (height) return joinHeader(rows.slice(start, start + height));
  const [usual = assertPresent(rows[start])] = evenRows({ delimiter, rows: [...sample.rows] });
  return usual.map(() => "");
}

function headerNotes({ start, height }: Header, hasTitles: boolean): string[] {
  const titles = hasTitles ? " The rows above it are left out." : "";
  if (!height)
    return [`Row ${start + 1} looks like data, so it is not used as a header. Give the columns their names.${titles}`];
  if (height > 1) return [`The header is in rows ${start + 1} to ${start + height}, whose cells are joined.${titles}`];
  return hasTitles ? [`The header is in row ${start + 1}.${titles}`] : [];
}

function titlesWithoutNames(start: number): UnreadableFile {
  return new UnreadableFile(
    `has titles above row ${start + 1} but no column names, so a later file with fewer titles would lose rows`,
    `Give it a header. If the rows of every file start there, add --skip ${start}.`,
  );
}

export function findTable(grid: Grid, given: FileInputSpec): Table {
  const { offset, delimiter, isSheet } = grid;
  const isGiven = given.skip !== undefined;
  const rows = grid.rows.map((row, index) => (index < Math.max(offset, given.skip ?? 0) ? [] : row));
  for (const [index, row] of rows.entries()) if (!index || isSheet) checkWidth(row.length, index + 1);
  const header = findHeader(rows, isGiven || given.header === false);
  if (given.header === false) header.height = 0;
  const { start, height } = header;
  const above = start + height;
  const sample = sampleBelow(rows, above - 1);
  const written = headersOf(grid, header, sample);
  checkWidth(written.length, start + 1);
  const wanted = wantedFor(written);
  const settings = { ...given, ...(height ? {} : { header: false }), ...(height > 1 ? { header_rows: height } : {}) };

  const { headers, width, hasTrailingDelimiter } = proposeLayout(rows, 0, { ...settings, skip: start }, wanted);
  const unaided = proposeLayout(grid.rows, offset, settings, wanted);
  if (unaided.above !== above || unaided.ambiguity) settings.skip = start;
  const names = wanted.filter((column) => typeof column.header !== "number").length;
  if (delimiter === " " || (names < 2 && grid.hasOtherDelimiter)) settings.delimiter = delimiter;
  if (hasTrailingDelimiter && !isSheet) settings.trailing_delimiter = true;

  const notes = headerNotes(header, !grid.rows.slice(offset, start).every(isBlankRow));
  if (settings.trailing_delimiter) notes.push(TRAILING_NOTE);
  const obstacle = settings.skip && !names && !isGiven ? titlesWithoutNames(start) : undefined;
  return { settings, headers, start, above, width, sample, delimiter, isSheet, notes, obstacle };
}
