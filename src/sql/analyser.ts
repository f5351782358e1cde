import { assertPresent } from "../base/errors.js";
import { Memo } from "../base/memo.js";
import { type Cell, type Connection, Database, type Field } from "../engines/duckdb/database.js";
import { ANALYSER_SETTINGS } from "../engines/duckdb/instances.js";
import { EngineError } from "../engines/engine-error.js";
import type { Sql } from "../spec/definitions.js";
import type { Diagnostics } from "../spec/diagnostic.js";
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
const ANSWERS_CAPACITY = 16_000_000;

/** A DuckDB instance with no data and no file access, used to parse and bind SQL. */
export class Analyser {
  /** An extra check of users' SQL, set if the project's engine has one. */
  checkSql?: SqlCheck;
  /** Set if the project defines any. */
  macros?: Macros;

  private constructor(
    /** Absent if another analyser owns it. */
    private readonly database: Database | undefined,
    private readonly sessions: Connection[],
    /** A run repeats the statements of validation, and so does each analysis in an editor. */
    private readonly answers = new Memo<Promise<unknown>>(ANSWERS_CAPACITY),
  ) {}

  static async open(): Promise<Analyser> {
    const database = await Database.open(ANALYSER_SETTINGS);
    const connect = async (): Promise<Connection> => {
      const session = await database.connect();
      await session.rows(
        "pragma disable_optimizer; set TimeZone = 'UTC'; set variable business_date = date '2000-01-01'",
      );
      return session;
    };
    return new Analyser(database, await Promise.all(Array.from({ length: SESSIONS }, connect)));
  }

  /** An analyser for one more analysis, with the same instance and cache. Closing it has no effect. */
  borrow(): Analyser {
    return new Analyser(undefined, this.sessions, this.answers);
  }

  /** Returns the sessions in rotation, so that concurrent queries run in parallel. */
  get session(): Connection {
    const next = assertPresent(this.sessions.shift());
    this.sessions.push(next);
    return next;
  }

  /** Runs each statement on the next session. */
  readonly anySession: Pick<Connection, "rows"> = { rows: (sql) => this.session.rows(sql) };

  /** The query's columns, or why it does not bind. */
  describe(query: string): Promise<Field[] | EngineError> {
    const answer = this.answers.get(`describe ${query}`, () =>
      this.attempt(async (session) => (await session.preparedFields(query)) ?? session.describe(query)),
    );
    return answer as Promise<Field[] | EngineError>;
  }

  /** The result of a query over constants. It is cached, so the caller must not change it. */
  rows<Row = Cell[]>(query: string): Promise<Row[]> {
    return this.answers.get(query, () => this.session.rows(query)) as Promise<Row[]>;
  }

  /** Returns an error that the SQL caused, and throws any other. */
  async attempt<T>(ask: (session: Connection) => Promise<T>): Promise<T | EngineError> {
    try {
      return await ask(this.session);
    } catch (error) {
      if (error instanceof EngineError && error.isDataError) return error;
      throw error;
    }
  }

  close(): void {
    this.database?.closeSoon();
  }
}
