// Reads the files of one input into one typed table.
import { assertPresent } from "../base/errors.js";
import { identifier } from "../base/quote.js";
import { from, ORIGIN, type StoredFlow } from "../compile/flow.js";
import type { Engine } from "../engines/engine.js";
import { withoutColumn, withRejections } from "../engines/materialise.js";
import type { Origins } from "../engines/origins.js";
import type { DataInput } from "../spec/definitions.js";
import type { LocatedFile } from "../storage/local/locate.js";
import { withAmbiguousPoints } from "./ambiguous-points.js";
import { checkFooter, type EndingCheck, endsInTotals } from "./ending.js";
import { countsByFile, type FileCounts } from "./file-counts.js";
import { BLANK, retypingsOf } from "./file-rows.js";
import { type CombinedRows, type StoreWhole, TableBuilder } from "./gather.js";
import { type ExpectedColumn, styleOf, withSourceTypes } from "./layout/expectation.js";
import type { Row } from "./layout/rows.js";
import { type ScanRequest, UnreadableFile } from "./layout/scan.js";
import { withMatchedPatterns } from "./matched-patterns.js";
import { nestedColumns } from "./nested-columns.js";
import { type OpenContext, openFile, partsOf } from "./open-file.js";
import { fileNameOf } from "./path-columns.js";
import { type ReadFile, readFiles, rowCountMismatch } from "./read-files.js";
import { type Column, type OpenFile, unionColumns } from "./unite.js";

export interface LoadContext extends OpenContext {
  origins: Origins;
  storeWhole?: StoreWhole;
}

/** A file that could not be read, completely or in part. */
export interface FileProblem {
  file: string;
  problem: string;
  remedy: string;
  /** A query for the origin and the `line` of each bad row. */
  rows?: string;
  /** True if only those rows are affected, and the rest of the file was read. */
  ragged: boolean;
}

export interface Loaded {
  /** Absent where a file could not be read at all. */
  flow?: StoredFlow;
  faults: FileProblem[];
  /** Conflicts between the files of a glob: missing columns and different types. */
  mismatches: string[];
  /** The column names of each file. */
  headers?: string[][];
  /** The columns without a type whose text is that of objects or arrays. */
  nested?: string[];
  /** The row counts of each file. Set only if all files were read. */
  counts?: FileCounts[];
  /** The footer rows of all the files. Set only if all files were read. */
  footer?: FooterRow[];
}

export interface FooterRow {
  fileName: string;
  line: string;
  cells: Row;
}

function rowAt(origin: bigint): string {
  return `select ${origin} as ${ORIGIN}, cast(null as varchar) as line`;
}

function faultOf(error: unknown, file: { name: string }, origins: Origins): FileProblem {
  if (!(error instanceof UnreadableFile)) throw error;
  const { message, remedy, row } = error;
  const rows = row ? rowAt(origins.add(file.name) + BigInt(row)) : undefined;
  return { file: file.name, problem: row ? `${message} (row ${row})` : message, remedy, rows, ragged: false };
}

function raggedFaults({ open: { file, scan }, base }: ReadFile): FileProblem[] {
  const { ragged } = scan;
  if (!ragged) return [];
  const rows = `select ${base} + cast("row" as bigint) as ${ORIGIN}, line from ${ragged.table}`;
  return [{ file: file.name, problem: ragged.problem, remedy: ragged.remedy, rows, ragged: true }];
}

async function endingFaults(
  { open, base, tally }: ReadFile,
  { flow, typed: { marker } }: CombinedRows,
  check: EndingCheck,
  origins: Origins,
): Promise<FileProblem[]> {
  try {
    await checkFooter(check, open, tally);
  } catch (error) {
    return [faultOf(error, open.file, origins)];
  }
  const last = tally.ending?.last;
  if (!last || !(await endsInTotals(check, open, tally))) return [];
  const origin = base + BigInt(open.scan.firstRow + last.index);
  // A row that fails a type check is reported only by that check, whose remedy also mentions skip_footer.
  const rejected = `select 1 from ${from(flow)} where ${ORIGIN} = ${origin} and ${marker} is not null`;
  if (marker && (await check.engine.select(rejected)).length) return [];
  const problem = `ends in a row of totals (row ${last.row})`;
  const remedy = tally.leftOut.footer
    ? "Change the input's footer or skip_footer to leave that row out too, or add check_totals: false if it is data."
    : "Add skip_footer: 1 to the input to leave that row out, or check_totals: false if it is data.";
  return [{ file: open.file.name, problem, remedy, rows: rowAt(origin), ragged: false }];
}

/** Drops blank rows, and columns that have neither a name nor a value. */
async function withoutBlanks(
  engine: Engine,
  flow: StoredFlow,
  columns: Column[],
  mayHaveBlankRows: boolean,
): Promise<StoredFlow> {
  const unnamed = columns.filter(({ hasHeader }) => !hasHeader).map(({ name }) => name);
  if (!mayHaveBlankRows && !unnamed.length) return { ...flow, ...withoutColumn(flow, BLANK) };
  const counts = [
    mayHaveBlankRows ? `count_if(${BLANK})` : "0",
    ...unnamed.map((name) => `count(${identifier(name)})`),
  ];
  const [[blanks, ...values] = []] = await engine.select(`select ${counts.join(", ")} from ${from(flow)}`);
  const empty = unnamed.filter((_, index) => !Number(values[index]));
  const exclusion = empty.length ? ` exclude (${empty.map(identifier).join(", ")})` : "";
  const sql = `select *${exclusion} from (${flow.sql})${Number(blanks) ? ` where not ${BLANK}` : ""}`;
  const kept = {
    ...flow,
    sql,
    columns: flow.columns.filter(({ name }) => !empty.includes(name)),
    rows: flow.rows - Number(blanks),
  };
  return { ...kept, ...withoutColumn(kept, BLANK) };
}

async function loadFiles(
  files: readonly LocatedFile[],
  input: DataInput,
  expected: readonly ExpectedColumn[],
  reading: LoadContext,
): Promise<Loaded> {
  const { engine, origins } = reading;
  const faults: FileProblem[] = [];
  const mismatches: string[] = [];
  const opened: OpenFile[] = [];
  const orFault = <T>(work: Promise<T[]>, file: { name: string }): Promise<T[]> =>
    work.catch((error: unknown) => {
      faults.push(faultOf(error, file, origins));
      return [];
    });
  const opening = { ...reading, learnt: new Map() };
  for (const delivered of files) {
    for (const file of await orFault(partsOf(delivered, input, reading), delivered))
      opened.push(
        ...(await orFault(
          openFile(file, input, expected, opening).then((open) => [open]),
          file,
        )),
      );
  }
  const columns = unionColumns(opened, expected, input.settings.extra === "ignore", mismatches);
  if (mismatches.length) return { faults, mismatches };

  const isGlob = files.length > 1 || opened.length > 1;
  const builder = new TableBuilder(
    engine,
    columns,
    (written) => retypingsOf(written, columns, input, reading.timezone),
    opened.length,
    reading.storeWhole,
  );
  const read = await readFiles(opened, builder, origins, (error, file) => faults.push(faultOf(error, file, origins)));
  const combined = faults.length ? undefined : await builder.finish();
  const marked = combined && (await withAmbiguousPoints(combined, opened, columns, input, expected, reading));
  if (marked) return loadFiles(files, input, marked, reading);
  const style = styleOf(input, undefined, true, reading.timezone);
  const check = { engine, style, settings: input.settings, masked: expected.some(({ masked }) => masked) };
  for (const file of read) {
    faults.push(...raggedFaults(file));
    if (combined) faults.push(...(await endingFaults(file, combined, check, origins)));
  }
  if (!combined) return { faults, mismatches };
  const mayHaveBlankRows =
    combined.flow.hidden.includes(BLANK) && opened.some(({ scan }) => scan.cells && !scan.alreadyTyped);
  const flow = await withRejections(
    engine,
    await withoutBlanks(engine, combined.flow, columns, mayHaveBlankRows),
    combined.typed,
  );
  // Each file's table was counted as it was read. This also covers the blank rows, which were dropped since.
  const counted = read.reduce((sum, { tally }) => sum + tally.rows - tally.ragged, 0);
  if (flow.rows !== counted) {
    const name = isGlob ? `The input of ${opened.length} files` : assertPresent(files[0]).name;
    return { faults: [...faults, faultOf(rowCountMismatch(counted, flow.rows), { name }, origins)], mismatches };
  }
  return {
    flow: withMatchedPatterns(flow, opened),
    faults,
    mismatches,
    headers: opened.map((open) => open.columns.map(({ name }) => name)),
    nested: nestedColumns(opened, columns),
    counts: countsByFile(read),
    footer: read.flatMap(({ open, tally }) =>
      (tally.ending?.footer ?? []).map((row) => ({ ...row, fileName: fileNameOf(open.file) })),
    ),
  };
}

export async function loadSourceData(
  { files, columns = [] }: { files: readonly LocatedFile[] } & Pick<ScanRequest, "columns">,
  input: DataInput,
  expected: ExpectedColumn[],
  reading: LoadContext,
): Promise<Loaded> {
  let typed = expected;
  try {
    typed = withSourceTypes(expected, columns, input);
  } catch (error) {
    // Duplicate names are reported later, when the file is read.
    if (!(error instanceof UnreadableFile)) throw error;
  }
  return loadFiles(files, input, typed, { ...reading, columns });
}
