// Reads a whole file as text with the ordinary loader, and leaves out its titles and its footer.

import type { SourceColumn, SourceFile } from "../../adapters/protocol.js";
import { assertPresent } from "../../base/errors.js";
import { ORIGIN } from "../../compile/flow.js";
import { Origins } from "../../engines/origins.js";
import { formatFor, scanFile } from "../../formats/formats.js";
import type { ExpectedColumn } from "../../ingest/layout/expectation.js";
import { UnreadableFile, type WantedColumn } from "../../ingest/layout/scan.js";
import { type FileProblem, type LoadContext, loadSourceData } from "../../ingest/load.js";
import { fileInput } from "../../project/given-inputs.js";
import { Place } from "../../spec/place.js";
import type { FileInputSpec } from "../../spec/schema/input.js";
import type { LocatedFile } from "../../storage/local/locate.js";
import { findTable, type Table, wantedFor } from "./table/find-table.js";
import { type Footer, findFooter, type TextRows } from "./table/footer.js";
import { openGrid } from "./table/grid.js";
import { findIrregularities } from "./table/irregular-rows.js";

export type InferContext = Omit<LoadContext, "origins">;

export interface TextTable extends Pick<Table, "settings" | "headers" | "notes"> {
  format: SourceFile["format"];
  /** A query whose columns are c0, c1, ... */
  sql: string;
  /** The rows of totals and notes that `settings` leave out. */
  footer?: Footer["lines"];
  /** Why no spec can be written. Rows that do not fit the header are not in `sql`. */
  obstacle?: UnreadableFile;
}

interface Reading extends TextRows {
  fault?: FileProblem;
  blankRows: number;
}

const NOT_AVAILABLE = "#N/A";

function refusalOf({ problem, remedy, ragged }: FileProblem): UnreadableFile {
  return new UnreadableFile(ragged ? `cannot be read whole: ${problem}` : problem, remedy);
}

async function load(
  file: LocatedFile,
  settings: FileInputSpec,
  wanted: readonly Pick<WantedColumn, "name" | "header">[],
  context: InferContext,
): Promise<Reading> {
  const facts = { required: true, declared: true, inEveryFile: true, recomputed: false, masked: false };
  const expected = wanted.map(
    ({ name, header = name }, index): ExpectedColumn => ({ ...facts, name: `c${index}`, header }),
  );
  const at = new Place({ path: file.name, text: "" }, 0, 0);
  const input = fileInput({ name: "source", columns: [], at }, settings);
  const { engine, columns } = context;
  const origins = new Origins();
  const { flow, faults, counts } = await loadSourceData({ files: [file], columns }, input, expected, {
    ...context,
    origins,
  });
  const [fault] = faults;
  if (!flow) throw refusalOf(assertPresent(fault));
  const ragged = faults.flatMap(({ rows }) => rows ?? []).join(" union all ") || undefined;
  return { engine, flow, origins, ragged, fault, blankRows: counts?.[0]?.left_out.blank ?? 0 };
}

/** The loader refuses a formula error in a text column, unless it means null. Only #N/A is taken to mean that. */
async function loadTable(file: LocatedFile, table: Table, context: InferContext): Promise<Reading> {
  const { settings, start, delimiter, headers, isSheet } = table;
  // Totals are detected later, together with any notes that follow them.
  const stated = { ...settings, skip: start, delimiter, check_totals: false };
  try {
    return await load(file, stated, wantedFor(headers), context);
  } catch (error) {
    if (!isSheet || settings.nulls || !(error instanceof UnreadableFile) || !/formula error/.test(error.message))
      throw error;
    settings.nulls = [NOT_AVAILABLE];
    table.notes.push(`The formula error ${NOT_AVAILABLE} is read as null.`);
    return loadTable(file, table, context);
  }
}

async function readCells(
  file: LocatedFile,
  given: FileInputSpec,
  context: InferContext,
): Promise<Omit<TextTable, "format">> {
  const grid = await openGrid({ ...context, path: file.path, settings: given, wanted: [] });
  const table = findTable(grid, given);
  let reading = await loadTable(file, table, context);
  let footer = await findFooter(reading, table);
  // A second table needs a gap or rows of another width, so a file without them is not read again.
  const rows = reading.ragged || reading.blankRows ? grid.allRows() : [grid.rows];
  const found = await findIrregularities(rows, table, footer.lines[0]?.row);
  if (Object.keys(found.settings).length) {
    Object.assign(table.settings, found.settings);
    reading = await loadTable(file, table, context);
    footer = await findFooter(reading, table, footer.lines[0]?.row);
  }
  const { flow, ragged, fault } = reading;
  const above = footer.lines[0] ? ` where ${ORIGIN} < ${footer.lines[0].origin}` : "";
  const [raggedLine] = ragged ? await context.engine.select(`from (${ragged})${above} limit 1`) : [];
  return {
    settings: { ...table.settings, ...footer.settings },
    headers: table.headers,
    sql: `select * exclude (${ORIGIN}) from (${flow.sql})${above}`,
    notes: [...table.notes, ...found.notes, ...footer.notes],
    footer: footer.lines,
    obstacle: found.obstacle ?? table.obstacle ?? (raggedLine && refusalOf(assertPresent(fault))),
  };
}

async function headersOf(file: LocatedFile, settings: FileInputSpec, context: InferContext): Promise<string[]> {
  const columns: readonly SourceColumn[] = context.columns?.length
    ? context.columns
    : (await scanFile({ ...context, ...file, settings, wanted: [] })).fields;
  if (!columns.length) throw new UnreadableFile("has no columns", "Choose a file with at least one row.");
  return columns.map(({ name }) => name);
}

/** `file` is not compressed. */
export async function readAsText(
  file: LocatedFile,
  settings: FileInputSpec,
  context: InferContext,
): Promise<TextTable> {
  const format = formatFor(file, settings);
  if (format === "csv" || format === "tsv" || format === "xlsx")
    return { ...(await readCells(file, settings, context)), format };
  const headers = await headersOf(file, settings, context);
  const byPosition = headers.map((name, index) => ({ name, header: index + 1 }));
  const { flow } = await load(file, settings, byPosition, context);
  return { settings, headers, format, sql: `select * exclude (${ORIGIN}) from (${flow.sql})`, notes: [] };
}
