// Finds the columns of queries. Most of a statement's cost is fixed, so queries that wait together share one.
import { setImmediate } from "node:timers/promises";
import type { Connection, Field } from "../engines/duckdb/database.js";
import { EngineError } from "../engines/engine-error.js";

type Answer = Field[] | EngineError;
type Attempt = <T>(ask: (session: Connection) => Promise<T>) => Promise<T | EngineError>;

const BATCH_SIZE = 32;

export class Describer {
  /** The batch that has not been sent yet. It has no rows if its queries must be described one by one. */
  #batch?: { queries: string[]; rows: Promise<[index: number, name: string, type: string][] | undefined> };

  constructor(private readonly attempt: Attempt) {}

  async #send(queries: readonly string[]): Promise<[number, string, string][] | undefined> {
    await setImmediate();
    if (this.#batch?.queries === queries) this.#batch = undefined;
    if (queries.length === 1) return undefined;
    const parts = queries.map((query, index) => `select ${index}, column_name, column_type from (describe ${query})`);
    const rows = await this.attempt((session) => session.rows<[number, string, string]>(parts.join(" union all ")));
    // An error does not say which query caused it.
    return rows instanceof EngineError ? undefined : rows;
  }

  async describe(query: string): Promise<Answer> {
    if (!this.#batch || this.#batch.queries.length === BATCH_SIZE) {
      const queries: string[] = [];
      this.#batch = { queries, rows: this.#send(queries) };
    }
    const own = this.#batch.queries.push(query) - 1;
    const rows = await this.#batch.rows;
    if (!rows) return this.attempt((session) => session.describe(query));
    return rows.flatMap(([index, name, type]) => (index === own ? { name, type } : []));
  }
}
