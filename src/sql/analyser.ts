import { Database, type Field, type Session } from "../duckdb/database.js";
import { EngineError } from "../duckdb/engine-error.js";

/** An engine with no data and no access to files, which answers questions about SQL. */
export class Analyser {
  readonly #described = new Map<string, Field[] | EngineError>();

  private constructor(
    private readonly database: Database,
    readonly session: Session,
  ) {}

  static async open(): Promise<Analyser> {
    const database = await Database.open({ threads: "1", enable_external_access: "false" });
    const session = await database.connect();
    await session.rows("set TimeZone = 'UTC'; set variable business_date = date '2000-01-01'");
    return new Analyser(database, session);
  }

  /** The query's columns, or why it does not bind. A run asks again what validation asked, so answers are kept. */
  async describe(query: string): Promise<Field[] | EngineError> {
    const answer = this.#described.get(query) ?? (await this.attempt(() => this.session.describe(query)));
    this.#described.set(query, answer);
    return answer;
  }

  async attempt<T>(ask: (session: Session) => Promise<T>): Promise<T | EngineError> {
    try {
      return await ask(this.session);
    } catch (error) {
      if (error instanceof EngineError && error.isAboutData) return error;
      throw error;
    }
  }

  close(): void {
    this.database.close();
  }
}
