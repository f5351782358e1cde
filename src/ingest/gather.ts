// Stores the typed rows of an input's files in one table, in the files' order.
import { assertPresent } from "../base/errors.js";
import { count, number } from "../base/words.js";
import { from, ORIGIN, type StoredFlow } from "../compile/flow.js";
import { type ColumnConversion, type ConvertedFlow, convertColumns } from "../compile/typing.js";
import type { LocalEngine, Table } from "../engines/engine.js";
import { EngineError } from "../engines/engine-error.js";
import { overTable, storedColumns, withQuickestConversion } from "../engines/materialise.js";
import { disableFailingFastCasts } from "../engines/probe.js";
import { type RawRows, rawRows } from "./file-rows.js";
import { UnreadableFile } from "./layout/scan.js";
import { simpleTally, type Tally } from "./layout/tally.js";
import type { Column, OpenFile } from "./unite.js";

/** Small files of a glob are converted together, since planning the conversions takes longer than copying one. */
const SMALL_FILE_BYTES = 1 << 20;
/** Above this size, sampling the first rows saves more time than it takes. */
const LARGE_FILE_BYTES = 8 << 20;

/** The unconverted rows of small files, which will be converted together. */
interface Batch {
  table: Table;
  written: RawRows;
  /** For each file: the batch's row count after it, and the offset from a row id to its origin (null if misread). */
  files: { end: number; shift: bigint | null }[];
}

interface ReadOptions {
  isLarge?: boolean;
  /** Aborts once the file is known to be misread. */
  signal?: AbortSignal;
}

/** One file's rows as the engine read them. They are kept only if their count matches the tally. */
interface PendingRows {
  rows: number;
  keep(firstOrigin: bigint): Promise<void>;
  discard(): Promise<void>;
}

export interface CombinedRows {
  flow: StoredFlow;
  typed: ConvertedFlow;
}

export function rowCountMismatch(counted: number, read: number): UnreadableFile {
  return new UnreadableFile(
    `has ${count(counted, "row")}, but ${number(read)} could be read`,
    "This is a bug in DataRaft: please report it. Until it is fixed, ask for the file in another format.",
  );
}

function isSameKind(a: RawRows, b: RawRows): boolean {
  return (
    a.cells === b.cells &&
    a.types.every((type, index) => type === b.types[index] && a.settled[index] === b.settled[index])
  );
}

function selectAll({ flow }: ConvertedFlow | RawRows): string {
  return `select ${storedColumns(flow)} from ${from(flow)}`;
}

/** SQL for a row's origin offset. It is a binary search, so that the last file's rows cost no more than the first's. */
function shiftOf(files: Batch["files"]): string {
  if (files.length === 1) return String(assertPresent(files[0]).shift);
  const half = files.length >> 1;
  const [before, after] = [files.slice(0, half), files.slice(half)];
  return `case when rowid < ${assertPresent(before.at(-1)).end} then ${shiftOf(before)} else ${shiftOf(after)} end`;
}

export class TableBuilder {
  #combined?: { table: Table; typed: ConvertedFlow; origin: string };
  #batch?: Batch;

  constructor(
    private readonly engine: LocalEngine,
    private readonly columns: readonly Column[],
    private readonly retypingsOf: (written: RawRows) => Map<string, ColumnConversion>,
    private readonly isGlob: boolean,
  ) {}

  /**
   * Reads a file and returns its row counts. `firstOrigin` gives the origin of its first row. It is called after
   * `open.scan` has been set to the scan that succeeded.
   */
  async add(open: OpenFile, firstOrigin: () => bigint): Promise<Tally> {
    const written = rawRows(open, this.columns, this.isGlob);
    const isBatched = this.isGlob && open.file.bytes <= SMALL_FILE_BYTES;
    if (this.#batch && !(isBatched && isSameKind(this.#batch.written, written))) await this.#flush(this.#batch);
    const { fallback, tally } = open.scan;
    // The engine and our own check read a large file at the same time.
    const misreadCheck = fallback?.isMisread() ?? Promise.resolve(false);
    const controller = new AbortController();
    const cancel = (): void => controller.abort();
    misreadCheck.then((isMisread) => isMisread && cancel(), cancel);
    let failure = new UnreadableFile("is damaged", "Ask the producer for it again.");
    try {
      if (!(this.isGlob && (await misreadCheck))) {
        const options = { isLarge: open.file.bytes > LARGE_FILE_BYTES, signal: controller.signal };
        const read = await (isBatched ? this.#readIntoBatch(written) : this.#read(written, options));
        if (!(await misreadCheck)) {
          const counted = tally?.() ?? simpleTally(read.rows);
          if (read.rows === counted.tableRows) {
            await read.keep(firstOrigin());
            return counted;
          }
          failure = rowCountMismatch(counted.tableRows, read.rows);
        }
        await read.discard();
      }
    } catch (error) {
      // A damaged Parquet file may point past its own end.
      const isFileError =
        error instanceof EngineError && (error.isDataError || /not read enough bytes/.test(error.raw));
      if (!isFileError && !(await misreadCheck)) throw error;
    }
    if (!fallback) return open.scan.diagnose?.() ?? Promise.reject(failure);
    open.scan = await fallback.scan();
    return this.add(open, firstOrigin);
  }

  /** Undefined where no file could be read. */
  async finish(): Promise<CombinedRows | undefined> {
    if (this.#batch) await this.#flush(this.#batch);
    if (!this.#combined) return undefined;
    const { table, typed, origin } = this.#combined;
    return { flow: overTable({ ...typed.flow, order: [{ column: ORIGIN }] }, table, { [ORIGIN]: origin }), typed };
  }

  async #readIntoBatch(written: RawRows): Promise<PendingRows> {
    const start = this.#batch?.table.rows ?? 0;
    if (this.#batch) await this.engine.append(this.#batch.table, selectAll(written));
    else this.#batch = { table: await this.engine.materialise(selectAll(written)), written, files: [] };
    const { table, files } = this.#batch;
    const file: Batch["files"][number] = { end: table.rows, shift: null };
    files.push(file);
    return {
      rows: table.rows - start,
      keep: async (firstOrigin) => {
        file.shift = firstOrigin - BigInt(start);
      },
      // Deleting the rows would leave a gap in the row ids. They get no origin instead, so `#keep` drops them.
      discard: async () => undefined,
    };
  }

  async #flush({ table, written, files }: Batch): Promise<void> {
    this.#batch = undefined;
    const typedRows = await this.#typed({ ...written, flow: overTable(written.flow, table) }, {});
    await this.#keep(typedRows, `rowid + ${shiftOf(files)}`);
    await this.engine.drop(table);
  }

  #typed(written: RawRows, { isLarge, signal }: ReadOptions): Promise<[Table, ConvertedFlow]> {
    const allRetypings = this.retypingsOf(written);
    let probed: typeof allRetypings | undefined;
    return withQuickestConversion(
      async (marking, isPlain) => {
        if (isLarge && marking !== "never")
          probed ??= await disableFailingFastCasts(this.engine, written.flow, allRetypings);
        const rows = convertColumns(written.flow, probed ?? allRetypings, marking, isPlain);
        return [await this.engine.materialise(selectAll(rows), { signal }), rows];
      },
      this.isGlob ? "always" : "if needed",
    );
  }

  async #read(written: RawRows, options: ReadOptions): Promise<PendingRows> {
    const [table, rows] = await this.#typed(written, options);
    return {
      rows: table.rows,
      keep: (firstOrigin) => this.#keep([table, rows], `rowid + ${firstOrigin}`),
      discard: () => this.engine.drop(table),
    };
  }

  async #keep([table, rows]: [Table, ConvertedFlow], origin: string): Promise<void> {
    if (!this.isGlob) {
      this.#combined = { table, typed: rows, origin };
      return;
    }
    const located = `select *, cast(${origin} as bigint) as origin from ${table.name} where origin is not null`;
    if (this.#combined) await this.engine.append(this.#combined.table, located);
    else this.#combined = { table: await this.engine.materialise(located), typed: rows, origin: "origin" };
    await this.engine.drop(table);
  }
}
