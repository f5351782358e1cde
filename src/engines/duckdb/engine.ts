import { escapeGlob, literal, literalList } from "../../base/quote.js";
import { DUCKDB } from "../../compile/dialect.js";
import { RESERVED_PREFIX } from "../../spec/names.js";
import type { Cell, Field, LocalEngine, Mode, Table } from "../engine.js";
import { type Connection, Database } from "./database.js";
import { isDistinct } from "./distinct.js";

export interface EngineOptions {
  timezone: string;
  businessDate?: string;
  /** For example `512MB`. Above this limit, the engine spills to `spillFolder`. */
  memoryLimit?: string;
  spillFolder?: string;
  signal?: AbortSignal;
}

/** The only paths that the engine may open. This is a second protection, after the validation of users' SQL. */
export interface Access {
  files: readonly string[];
  folders: readonly string[];
}

const TABLE_NAME = new RegExp(`${RESERVED_PREFIX}table\\d+`, "g");

/**
 * With one or two threads, the engine groups rows in one large hash table for each thread. With more, it uses small
 * ones that fit the processor's cache, which finds distinct keys three times as fast.
 */
const LEAST_THREADS = 3;

/** The engine plans for `planned` threads, but starts none of those that it takes for the caller's own. */
function useThreads(planned: number, running: number): string {
  return `set global external_threads = 1; set global threads = ${planned};
    set global external_threads = ${1 + planned - running}`;
}

/** Every file is local. Reading ahead would only cost memory, and the time to allocate it. */
const NO_READ_AHEAD = "set global read_ahead_depth = 0; set global disable_parquet_prefetching = true";

export class DuckDbEngine implements LocalEngine {
  readonly dialect = DUCKDB;
  readonly capabilities = { isEmbedded: true, hasCollations: true, mayDivideByZero: true };
  readonly #tables = new Set<string>();
  #made = 0;

  private constructor(
    private readonly database: Database,
    private readonly building: Connection,
    private readonly checking: Connection,
    /** A sample is taken while the other two run the checks. */
    private readonly sampling: Connection,
    private readonly hasMemoryLimit: boolean,
    private readonly threads: { planned: number; running: number },
  ) {}

  static async open(options: EngineOptions): Promise<DuckDbEngine> {
    const database = await Database.open({});
    try {
      return await DuckDbEngine.on(database, options);
    } catch (error) {
      database.close();
      throw error;
    }
  }

  static async on(database: Database, options: EngineOptions): Promise<DuckDbEngine> {
    const { timezone, businessDate, memoryLimit, spillFolder, signal } = options;
    const connect = (): Promise<Connection> => database.connect(signal);
    const [building, checking, sampling] = [await connect(), await connect(), await connect()];
    const date = businessDate ? `set variable business_date = date ${literal(businessDate)};` : "";
    const limit = memoryLimit ? `set memory_limit = ${literal(memoryLimit)};` : "";
    const spilling = `${limit} set temp_directory = ${literal(spillFolder ?? "")};`;
    // Otherwise both settings come from the host: a Thai locale would count years from 543 BC.
    const [[cores] = []] = await building.rows(
      `${date} ${spilling} set global TimeZone = ${literal(timezone)}; set global Calendar = 'gregorian';
      select current_setting('threads')`,
    );
    // Each planned thread gets memory of its own.
    const threads = { planned: Math.max(Number(cores), memoryLimit ? 1 : LEAST_THREADS), running: Number(cores) };
    await checking.rows(
      `${date} set session ieee_floating_point_ops = false; set session error_on_division_by_zero = false;
      ${useThreads(threads.planned, threads.running)}; ${NO_READ_AHEAD}`,
    );
    if (date) await sampling.rows(date);
    return new DuckDbEngine(database, building, checking, sampling, Boolean(memoryLimit), threads);
  }

  /** Can be called once. */
  async confine({ files, folders }: Access): Promise<void> {
    const spellings = (paths: readonly string[]): string =>
      literalList([...new Set(paths.flatMap((path) => [path, escapeGlob(path)]))]);
    await this.building.rows(
      `set allowed_paths = ${spellings(files)}; set allowed_directories = ${spellings(folders)}; set enable_external_access = false`,
    );
  }

  describe(query: string): Promise<Field[]> {
    return this.building.describe(query);
  }

  /**
   * Groups by a dense integer are found twice as fast in an array as in a hash table. Each thread has one, and it
   * cannot spill, so it gets only as many slots as there are rows.
   */
  #groupSlots({ grouping = 0 }: Mode): number | undefined {
    const bits = Math.floor(Math.log2(grouping / this.threads.running));
    return bits > 16 && !this.hasMemoryLimit ? Math.min(bits, 24) : undefined;
  }

  async select<Row = Cell[]>(query: string, mode: Mode = {}): Promise<Row[]> {
    const connection = mode.nullOnDivisionByZero ? this.checking : this.building;
    const slots = this.#groupSlots(mode);
    const { planned, running } = this.threads;
    // Each change, and how it is undone.
    const changes = [
      slots ? [`set session perfect_ht_threshold = ${slots}`, "reset session perfect_ht_threshold"] : [],
      mode.serial && planned > 1 ? [useThreads(1, 1), useThreads(planned, running)] : [],
      mode.failOnDivisionByZero
        ? ["set session ieee_floating_point_ops = false", "reset session ieee_floating_point_ops"]
        : [],
    ].filter(({ length }) => length);
    try {
      return await connection.rows<Row>([...changes.map(([change]) => change), query].join(";"), mode.signal);
    } finally {
      if (changes.length) await connection.rows(changes.map(([, undo]) => undo).join(";"));
    }
  }

  /** One JSON text is several times as quick to fetch as its cells one by one. */
  async selectSample(values: readonly string[], table: string): Promise<Cell[][]> {
    const [[rows] = []] = await this.sampling.rows(
      `select string_agg(json_array(${values.join(", ")}), ',') from ${table}`,
    );
    return JSON.parse(`[${rows ?? ""}]`);
  }

  async #count(statement: string, mode?: Mode): Promise<number> {
    return Number((await this.select(statement, mode))[0]?.[0]);
  }

  async materialise(query: string, mode?: Mode): Promise<Table> {
    const name = `${RESERVED_PREFIX}table${this.#made++}`;
    const table = { name, rows: await this.#count(`create table ${name} as ${query}`, mode) };
    this.#tables.add(name);
    return table;
  }

  async reusable(query: string): Promise<string> {
    return (await this.materialise(query)).name;
  }

  async append(table: Table, query: string): Promise<void> {
    table.rows += await this.#count(`insert into ${table.name} ${query}`);
  }

  isDistinct(query: string, columns: readonly string[], rows: number, firstType?: string): Promise<boolean> {
    return isDistinct(this, query, columns, rows, firstType);
  }

  write(query: string, path: string, options: string, mode?: Mode): Promise<number> {
    // Written in place, so that a file which was created beforehand keeps its permissions.
    return this.#count(`copy (${query}) to ${literal(path)} (${options}, use_tmp_file false)`, mode);
  }

  async #drop(names: readonly string[]): Promise<void> {
    if (names.length) await this.building.rows(names.map((name) => `drop table ${name}`).join(";"));
    for (const name of names) this.#tables.delete(name);
  }

  drop(table: Table): Promise<void> {
    return this.#drop(this.#tables.has(table.name) ? [table.name] : []);
  }

  keepOnly(queries: readonly string[]): Promise<void> {
    const read = new Set(queries.flatMap((query) => query.match(TABLE_NAME) ?? []));
    return this.#drop([...this.#tables].filter((name) => !read.has(name)));
  }

  /**
   * Gives freed memory back to the system, which is a side effect of setting the limit. While a table is left, later
   * statements may need that memory again.
   */
  async returnMemory(): Promise<void> {
    if (!this.#tables.size && !this.hasMemoryLimit) await this.sampling.rows("reset memory_limit");
  }

  close(): void {
    this.database.close();
  }
}
