// Reads the files of one input into one typed table.
import { present } from "../../base/errors.js";
import { identifier } from "../../base/quote.js";
import { byName, fold, list } from "../../base/words.js";
import { isBlank } from "../../compile/convert.js";
import { engineType, TEXT } from "../../compile/engine-types.js";
import { flowOf, from, ORIGIN, type Stored } from "../../compile/flow.js";
import { type Retyping, type Typed, typed } from "../../compile/typing.js";
import { EngineError } from "../../duckdb/engine-error.js";
import type { Engine, Table } from "../../engine/engine.js";
import type { Origins } from "../../engine/origins.js";
import { overTable, storedColumns, withoutColumn, withRejections } from "../../engine/storing.js";
import type { FileInput } from "../../spec/definitions.js";
import { RESERVED_PREFIX } from "../../spec/names.js";
import { type Expected, styleOf } from "./expectation.js";
import { scanFile } from "./formats.js";
import { type NamedColumn, nameColumns } from "./headers.js";
import type { LocatedFile } from "./locate.js";
import { type Scan, type ScanRequest, Unreadable } from "./scan.js";

const BLANK = `${RESERVED_PREFIX}blank`;

export interface Reading extends Pick<ScanRequest, "engine" | "scratchFile" | "signal"> {
  origins: Origins;
  timezone: string;
}

/** A file that could not be read, or some of whose rows could not. */
export interface Fault {
  file: string;
  problem: string;
  remedy: string;
  /** A query for the origin and the `line` of each row at fault. */
  rows?: string;
  /** Only those rows are lost. */
  ragged: boolean;
}

export interface Loaded {
  /** Absent where a file could not be read at all. */
  flow?: Stored;
  faults: Fault[];
  /** Columns that one file of a glob has and another must have too, or has with another type. */
  mismatches: string[];
}

interface OpenFile {
  file: LocatedFile;
  scan: Scan;
  columns: NamedColumn[];
}

/** A column of the table that the files make together. */
interface Column {
  name: string;
  expected?: Expected;
  /** Its engine type once it is read. */
  type: string;
  hasHeader: boolean;
}

function faultOf(error: unknown, file: LocatedFile, origins: Origins): Fault {
  if (!(error instanceof Unreadable)) throw error;
  const rows = error.row
    ? `select ${origins.add(file.name) + BigInt(error.row)} as ${ORIGIN}, cast(null as varchar) as line`
    : undefined;
  return {
    file: file.name,
    problem: `${error.message}${error.row ? ` (row ${error.row})` : ""}`,
    remedy: error.remedy,
    rows,
    ragged: false,
  };
}

function unite(
  files: OpenFile[],
  expected: readonly Expected[],
  ignoresExtra: boolean,
  mismatches: string[],
): Column[] {
  const known = byName(expected);
  const columns = new Map<string, Column>();
  for (const { file, scan, columns: named } of files) {
    for (const [index, { name, isWanted, hasHeader }] of named.entries()) {
      if (ignoresExtra && !isWanted) continue;
      const wanted = isWanted ? known.get(fold(name)) : undefined;
      const written = present(scan.fields[index]).type;
      const type = wanted?.type && (written === TEXT || !wanted.recomputed) ? engineType(wanted.type) : written;
      const first = columns.get(fold(name));
      if (!first) columns.set(fold(name), { name, expected: wanted, type, hasHeader });
      else if (first.type !== type)
        mismatches.push(`${name} has another type in ${file.name}; give it one under the input's columns`);
    }
  }
  for (const { file, scan, columns: named } of files) {
    const own = byName(named);
    const absent = [...columns.values()].filter(
      ({ name, expected: wanted }) => wanted?.inEveryFile && !own.has(fold(name)),
    );
    if (absent.length && scan.fields.length)
      mismatches.push(`${file.name} lacks ${list(absent.map(({ name }) => name))}`);
  }
  return [...columns.values()];
}

function typedRows(
  { scan, columns: named }: OpenFile,
  columns: Column[],
  input: FileInput,
  zone: string,
  isGlob: boolean,
): Typed {
  const positions = new Map(named.map(({ name }, index) => [fold(name), index]));
  const retypings = new Map<string, Retyping>();
  const selected = columns.map(({ name, expected, type }) => {
    const position = positions.get(fold(name));
    const written = position === undefined ? type : present(scan.fields[position]).type;
    const target =
      expected?.type && engineType(expected.type) === type
        ? expected.type
        : type === TEXT
          ? ({ kind: "string" } as const)
          : undefined;
    if (target) retypings.set(name, { from: written, type: target, style: styleOf(input, expected, scan.cells, zone) });
    return `${position === undefined ? `cast(null as ${type})` : `c${position}`} as ${identifier(name)}`;
  });
  const blank = scan.cells ? scan.fields.map((_, index) => isBlank(`c${index}`)).join(" and ") : "false";
  const guarded = `case ${scan.fallback ? `when ${scan.fallback.when} then error('irregular')` : ""} when ${blank} then true else false end`;
  const masks = columns.map(({ name, expected }) => ({ name, masked: expected?.masked }));
  return typed(
    flowOf(`select ${[...selected, `${guarded} as ${BLANK}`].join(", ")} from ${scan.table}`, masks, [BLANK]),
    retypings,
    isGlob,
  );
}

async function materialise(engine: Engine, open: OpenFile, rowsOf: (open: OpenFile) => Typed): Promise<[Table, Typed]> {
  const rows = rowsOf(open);
  try {
    return [await engine.materialise(`select ${storedColumns(rows.flow)} from ${from(rows.flow)}`), rows];
  } catch (error) {
    if (!(error instanceof EngineError) || !error.isAboutData) throw error;
    if (!open.scan.fallback) throw new Unreadable("is damaged", "Ask the producer for it again.");
    open.scan = await open.scan.fallback.scan();
    return materialise(engine, open, rowsOf);
  }
}

/** Drops blank rows, and columns that have neither a name nor a value. */
async function withoutBlanks(engine: Engine, flow: Stored, columns: Column[]): Promise<Stored> {
  const unnamed = columns.filter(({ hasHeader }) => !hasHeader).map(({ name }) => name);
  const counts = [`count_if(${BLANK})`, ...unnamed.map((name) => `count(${identifier(name)})`)];
  const [[blanks, ...values] = []] = await engine.select(`select ${counts.join(", ")} from ${from(flow)}`);
  const empty = unnamed.filter((_, index) => !Number(values[index]));
  const sql = `select *${empty.length ? ` exclude (${empty.map(identifier).join(", ")})` : ""} from (${flow.sql})${Number(blanks) ? ` where not ${BLANK}` : ""}`;
  const kept = {
    ...flow,
    sql,
    columns: flow.columns.filter(({ name }) => !empty.includes(name)),
    rows: flow.rows - Number(blanks),
  };
  return { ...kept, ...withoutColumn(kept, BLANK) };
}

export async function loadFiles(
  files: readonly LocatedFile[],
  input: FileInput,
  expected: readonly Expected[],
  reading: Reading,
): Promise<Loaded> {
  const { engine, origins } = reading;
  const ignoresExtra = input.settings.extra === "ignore";
  const loaded: Loaded = { faults: [], mismatches: [] };
  const opened: OpenFile[] = [];
  for (const file of files) {
    try {
      const scan = await scanFile({ ...reading, path: file.path, settings: input.settings, wanted: expected });
      const headerRow = scan.cells ? scan.firstRow - 1 : undefined;
      opened.push({
        file,
        scan,
        columns: nameColumns(
          scan.fields.map(({ name }) => name),
          expected,
          ignoresExtra,
          headerRow,
        ),
      });
    } catch (error) {
      loaded.faults.push(faultOf(error, file, origins));
    }
  }
  const columns = unite(opened, expected, ignoresExtra, loaded.mismatches);
  if (loaded.mismatches.length) return loaded;

  const isGlob = files.length > 1;
  let whole: { table: Table; rows: Typed; origin: string } | undefined;
  for (const open of opened) {
    try {
      const [table, rows] = await materialise(engine, open, (file) =>
        typedRows(file, columns, input, reading.timezone, isGlob),
      );
      const { drift, firstRow, ragged } = open.scan;
      const base = origins.add(open.file.name, drift);
      const origin = `rowid + ${base + BigInt(firstRow)}`;
      if (ragged) {
        const remedy =
          "Put quotes around a value that holds the separator. If the last rows are totals or notes, add skip_footer to the input.";
        const lines = `select ${base} + cast("row" as bigint) as ${ORIGIN}, line from ${ragged.table}`;
        loaded.faults.push({ file: open.file.name, problem: ragged.problem, remedy, rows: lines, ragged: true });
      }
      const located = `select *, ${origin} as origin from ${table.name}`;
      if (whole) await engine.append(whole.table, located);
      else
        whole = isGlob ? { table: await engine.materialise(located), rows, origin: "origin" } : { table, rows, origin };
      if (isGlob) await engine.drop(table);
    } catch (error) {
      loaded.faults.push(faultOf(error, open.file, origins));
    }
  }
  if (!whole || loaded.faults.some(({ ragged }) => !ragged)) return loaded;
  const stored = overTable({ ...whole.rows.flow, order: [{ column: ORIGIN }] }, whole.table, {
    [ORIGIN]: whole.origin,
  });
  return { ...loaded, flow: await withRejections(engine, await withoutBlanks(engine, stored, columns), whole.rows) };
}
