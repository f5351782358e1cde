import type { DuckDBConnection } from "@duckdb/node-api";
// The package's index takes several milliseconds longer to load.
import { DuckDBInstance } from "@duckdb/node-api/lib/DuckDBInstance.js";
import { canonicalType } from "../../types/engine-types.js";
import type { Cell, Field } from "../engine.js";
import { EngineError } from "../engine-error.js";
import { openInstance } from "./instances.js";
import { spellingOf } from "./prepared-types.js";

export type { Cell, Field };

/** One connection. Statements run one at a time, and stop when its signal or their own aborts. */
export class Connection {
  #preparing: Promise<Field[] | undefined> = Promise.resolve(undefined);

  constructor(
    private readonly connection: DuckDBConnection,
    private readonly signal?: AbortSignal,
  ) {}

  async rows<Row = Cell[]>(sql: string, own?: AbortSignal): Promise<Row[]> {
    const signal = own && this.signal ? AbortSignal.any([own, this.signal]) : (own ?? this.signal);
    signal?.throwIfAborted();
    let timer: NodeJS.Timeout | undefined;
    // The interrupt is repeated, because it is lost if the statement has not started yet.
    const interrupt = (): void => {
      timer = setInterval(() => this.connection.interrupt(), 10);
    };
    signal?.addEventListener("abort", interrupt);
    try {
      return (await this.connection.runAndReadAll(sql)).getRowsJson() as Row[];
    } catch (error) {
      signal?.throwIfAborted();
      throw new EngineError(error as Error);
    } finally {
      signal?.removeEventListener("abort", interrupt);
      clearInterval(timer);
    }
  }

  async describe(query: string): Promise<Field[]> {
    const rows = await this.rows<[string, string]>(`describe ${query}`);
    return rows.map(([name, type]) => ({ name, type: canonicalType(type) }));
  }

  /**
   * The same as `describe` in two thirds of the time, because nothing is run. Undefined if only `describe` can tell:
   * for an error, a parameter or a rare type.
   */
  preparedFields(query: string): Promise<Field[] | undefined> {
    // One at a time, because destroying a statement blocks this thread while the connection is busy.
    this.#preparing = this.#preparing.then(() => this.#prepare(query));
    return this.#preparing;
  }

  async #prepare(query: string): Promise<Field[] | undefined> {
    const prepared = await this.connection.prepare(query).catch(() => undefined);
    if (!prepared) return undefined;
    try {
      if (prepared.parameterCount) return undefined;
      const fields = Array.from({ length: prepared.columnCount }, (_, index) => ({
        name: prepared.columnName(index),
        type: spellingOf(prepared.columnType(index)),
      }));
      return fields.every((field): field is Field => field.type !== undefined) ? fields : undefined;
    } catch {
      // The client library does not know every type.
      return undefined;
    } finally {
      prepared.destroySync();
    }
  }

  close(): void {
    this.connection.closeSync();
  }
}

const CLOSE_DELAY_MILLISECONDS = 50;

/** A DuckDB instance in memory. */
export class Database {
  readonly #connections: Connection[] = [];

  private constructor(private readonly instance: DuckDBInstance) {}

  static async open(settings: Record<string, string>): Promise<Database> {
    return new Database(new DuckDBInstance(await openInstance(settings)));
  }

  async connect(signal?: AbortSignal): Promise<Connection> {
    const connection = new Connection(await this.instance.connect(), signal);
    this.#connections.push(connection);
    return connection;
  }

  close(): void {
    for (const connection of this.#connections.splice(0)) connection.close();
    this.instance.closeSync();
  }

  /** Closing is slow, and a command that ends by then need not do it at all. Not for a database with open files. */
  closeSoon(): void {
    setTimeout(() => this.close(), CLOSE_DELAY_MILLISECONDS).unref();
  }
}
