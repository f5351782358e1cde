// Stores the typed rows of an input's files in one table, in the files' order.
import { assertPresent } from "../base/errors.js";
import { type Flow, from, ORIGIN, type StoredFlow } from "../compile/flow.js";
import { type ColumnConversion, type ConvertedFlow, convertColumns } from "../compile/typing.js";
import type { LocalEngine, Mode, Table } from "../engines/engine.js";
import { overTable, storedColumns, withQuickestConversion } from "../engines/materialise.js";
import { disableFailingFastCasts } from "../engines/probe.js";
import { FILE, type RawRows, rawRows } from "./file-rows.js";
import type { Column, OpenFile } from "./unite.js";

/** Small parts of a glob are converted together, since planning the conversions takes longer than copying one. */
const SMALL_BYTES = 1 << 20;
/** Above this size, sampling the first rows saves more time than it takes. */
const LARGE_BYTES = 8 << 20;

/** For each file of a table, the offset from a row id to the row's origin. Null if the file was misread. */
type Shifts = (bigint | null)[];

/** The unconverted rows of small files, which will be converted together. */
interface Batch {
  table: Table;
  written: RawRows;
  shifts: Shifts;
}

interface ReadOptions {
  /** The rows are those of all the input's files. */
  isWhole?: boolean;
  isLarge?: boolean;
  storeWhole?: StoreWhole;
  /** Aborts once a file is known to be misread. */
  signal?: AbortSignal;
}

/** The rows of some files as the engine read them. They are kept only if their counts match the tallies. */
export interface PendingRows {
  /** The rows of each file. If the files' rows were stored in any order, this has only their total. */
  counts: number[];
  /** Takes the origin of each file's first row. */
  keep(firstOrigins: readonly bigint[]): Promise<void>;
  discard(): Promise<void>;
}

/** Another way to store all the typed rows of a large input. Undefined if it does not suit them. */
export type StoreWhole = (flow: Flow, mode: Mode) => Promise<Table | undefined>;

export interface CombinedRows {
  flow: StoredFlow;
  typed: ConvertedFlow;
}

function isSameKind(a: RawRows, b: RawRows): boolean {
  return (
    a.cells === b.cells &&
    a.types.every((type, index) => type === b.types[index] && a.alreadyTyped[index] === b.alreadyTyped[index])
  );
}

function selectAll({ flow }: ConvertedFlow | RawRows): string {
  return `select ${storedColumns(flow)} from ${from(flow)}`;
}

function bytesOf(files: readonly OpenFile[]): number {
  return files.reduce((sum, { file }) => sum + file.bytes, 0);
}

/** `start` is the row id of the first file's first row. */
function shiftsOf(firstOrigins: readonly bigint[], counts: readonly number[], start = 0): Shifts {
  let end = start;
  return counts.map((rows, index) => {
    end += rows;
    return assertPresent(firstOrigins[index]) - BigInt(end - rows);
  });
}

/** The list is written as text, because every later query has to parse it. */
function originOf(shifts: Shifts): string {
  if (shifts.length === 1) return `rowid + ${shifts[0]}`;
  return `rowid + cast('[${shifts.map(String)}]' as bigint[])[${FILE} + 1]`;
}

export class TableBuilder {
  #combined?: { table: Table; typed: ConvertedFlow; origin: string };
  #batch?: Batch;

  constructor(
    private readonly engine: LocalEngine,
    private readonly columns: readonly Column[],
    private readonly retypingsOf: (written: RawRows) => Map<string, ColumnConversion>,
    private readonly fileCount: number,
    private readonly storeWhole?: StoreWhole,
  ) {}

  /** Whether the files are a small part of a glob. Reading them cannot be aborted. */
  isSmall(files: readonly OpenFile[]): boolean {
    return files.length < this.fileCount && bytesOf(files) <= SMALL_BYTES;
  }

  /** Reads files of one kind, which follow those that were kept so far. */
  async read(files: readonly OpenFile[], signal: AbortSignal): Promise<PendingRows> {
    if (this.isSmall(files)) return this.#readIntoBatch(files);
    await this.#flush();
    const isWhole = files.length === this.fileCount;
    const firstFile = this.fileCount > 1 ? 0 : undefined;
    const written = rawRows(files, this.columns, { areAppended: !isWhole, firstFile });
    const isLarge = bytesOf(files) > LARGE_BYTES;
    // Without a tally, only a table can tell how many rows each file has.
    const areCounted = files.length === 1 || files.every(({ scan }) => scan.tally);
    const storeWhole = isWhole && isLarge && areCounted ? this.storeWhole : undefined;
    const [table, rows] = await this.#typed(written, { isWhole, isLarge, storeWhole, signal });
    const counts = await this.#countsOf(table, table.isUnordered ? 1 : files.length);
    return {
      counts,
      keep: (firstOrigins) => this.#keep([table, rows], shiftsOf(firstOrigins, counts), isWhole),
      discard: () => this.engine.drop(table),
    };
  }

  /** Undefined where no file could be read. */
  async finish(): Promise<CombinedRows | undefined> {
    await this.#flush();
    if (!this.#combined) return undefined;
    const { table, typed, origin } = this.#combined;
    const flow = { ...typed.flow, hidden: typed.flow.hidden.filter((name) => name !== FILE) };
    if (table.isUnordered) return { flow: overTable({ ...flow, isUntraced: true }, table), typed };
    return { flow: overTable({ ...flow, order: [{ column: ORIGIN }] }, table, { [ORIGIN]: origin }), typed };
  }

  /** The number of rows of each file, from the row id `start` on. */
  async #countsOf(table: Table, files: number, start = 0, firstFile = 0): Promise<number[]> {
    if (files === 1) return [table.rows - start];
    const found = await this.engine.select(
      `select ${FILE}, count(*), min(rowid) from ${table.name} where rowid >= ${start} group by 1 order by 1`,
    );
    const counts = Array<number>(files).fill(0);
    let end = start;
    for (const [file, rows, first] of found) {
      // Origins are computed from row ids, so they would be wrong.
      if (Number(first) !== end) throw new Error("The engine has stored the files of a glob in another order.");
      counts[Number(file) - firstFile] = Number(rows);
      end += Number(rows);
    }
    return counts;
  }

  async #readIntoBatch(files: readonly OpenFile[]): Promise<PendingRows> {
    const rowsFrom = (firstFile: number): RawRows => rawRows(files, this.columns, { areAppended: true, firstFile });
    if (this.#batch && !isSameKind(this.#batch.written, rowsFrom(0))) await this.#flush();
    const [start, firstFile] = [this.#batch?.table.rows ?? 0, this.#batch?.shifts.length ?? 0];
    const written = rowsFrom(firstFile);
    if (this.#batch) await this.engine.append(this.#batch.table, selectAll(written));
    else this.#batch = { table: await this.engine.materialise(selectAll(written)), written, shifts: [] };
    const { table, shifts } = this.#batch;
    for (const _ of files) shifts.push(null);
    const counts = await this.#countsOf(table, files.length, start, firstFile);
    return {
      counts,
      keep: async (firstOrigins) => {
        for (const [index, shift] of shiftsOf(firstOrigins, counts, start).entries()) shifts[firstFile + index] = shift;
      },
      // Deleting the rows would leave a gap in the row ids. They get no origin instead, so `#keep` drops them.
      discard: async () => undefined,
    };
  }

  async #flush(): Promise<void> {
    if (!this.#batch) return;
    const { table, written, shifts } = this.#batch;
    this.#batch = undefined;
    await this.#keep(await this.#typed({ ...written, flow: overTable(written.flow, table) }, {}), shifts);
    await this.engine.drop(table);
  }

  #typed(written: RawRows, { isWhole, isLarge, storeWhole, signal }: ReadOptions): Promise<[Table, ConvertedFlow]> {
    const allRetypings = this.retypingsOf(written);
    let probed: typeof allRetypings | undefined;
    return withQuickestConversion(
      async (marking, isPlain) => {
        if (isLarge && marking !== "never")
          probed ??= await disableFailingFastCasts(this.engine, written.flow, allRetypings);
        const rows = convertColumns(written.flow, probed ?? allRetypings, marking, isPlain);
        const stored = await storeWhole?.(rows.flow, { signal });
        return [stored ?? (await this.engine.materialise(selectAll(rows), { signal })), rows];
      },
      isWhole ? "if needed" : "always",
      // A large file takes long to open, and the quicker attempts would stop at such a value.
      isLarge && written.hasOddValues,
    );
  }

  async #keep([table, rows]: [Table, ConvertedFlow], shifts: Shifts, isWhole = false): Promise<void> {
    const origin = originOf(shifts);
    if (isWhole) {
      this.#combined = { table, typed: rows, origin };
      return;
    }
    const located = `select * exclude (${FILE}), cast(${origin} as bigint) as origin from ${table.name}
      where origin is not null`;
    if (this.#combined) await this.engine.append(this.#combined.table, located);
    else this.#combined = { table: await this.engine.materialise(located), typed: rows, origin: "origin" };
    await this.engine.drop(table);
  }
}
