import { assertPresent } from "../base/errors.js";
import { type Connection, Database, type Field } from "../engines/duckdb/database.js";
import { EngineError } from "../engines/engine-error.js";
import type { Sql } from "../spec/definitions.js";
import type { Diagnostics } from "../spec/diagnostic.js";
import { Describer } from "./describer.js";
import type { Macros } from "./macros.js";

/** What is known about the place where a piece of SQL is used. */
export interface SqlContext {
  /** Finds a table by its case-folded name, including `data`. */
  table: (name: string) => { columns: readonly { name: string; type?: string }[]; open: boolean };
  /** Whether DuckDB has bound the SQL against these tables. */
  isBound: boolean;
  /** For an aggregate: the names of the group columns, and of the entries before it. */
  summary?: { by: readonly string[]; earlier: readonly string[] };
  /** For a query: whether later steps use its columns by name. */
  needsNames?: boolean;
}

export type SqlCheck = (sql: Sql, context: SqlContext, diagnostics: Diagnostics) => void;

const SESSIONS = 3;
const SETTINGS = { threads: "1", enable_external_access: "false" };

/** A DuckDB instance with no data and no file access, used to parse and bind SQL. */
export class Analyser {
  /** An extra check of users' SQL, set if the project's engine has one. */
  checkSql?: SqlCheck;
  /** Set if the project defines any. */
  macros?: Macros;
  readonly #described = new Map<string, Promise<Field[] | EngineError>>();
  readonly #describer = new Describer((ask) => this.attempt(ask));

  private constructor(
    private readonly database: Database,
    private readonly sessions: Connection[],
  ) {}

  static warmUp(): void {
    Database.warmUp(SETTINGS);
  }

  static async open(): Promise<Analyser> {
    const database = await Database.open(SETTINGS);
    const connect = async (): Promise<Connection> => {
      const session = await database.connect();
      await session.rows(
        "pragma disable_optimizer; set TimeZone = 'UTC'; set variable business_date = date '2000-01-01'",
      );
      return session;
    };
    return new Analyser(database, await Promise.all(Array.from({ length: SESSIONS }, connect)));
  }

  /** Returns the sessions in rotation, so that concurrent queries run in parallel. */
  get session(): Connection {
    const next = assertPresent(this.sessions.shift());
    this.sessions.push(next);
    return next;
  }

  /** The query's columns, or why it does not bind. Results are cached, because a run repeats validation's queries. */
  describe(query: string): Promise<Field[] | EngineError> {
    const answer = this.#described.get(query) ?? this.#describer.describe(query);
    this.#described.set(query, answer);
    return answer;
  }

  async attempt<T>(ask: (session: Connection) => Promise<T>): Promise<T | EngineError> {
    try {
      return await ask(this.session);
    } catch (error) {
      if (error instanceof EngineError && error.isDataError) return error;
      throw error;
    }
  }

  close(): void {
    this.database.close();
  }
}
