// The engine interface on a Trino cluster. Rows that are stored go into Iceberg tables of the project's schema.
import { withEnvironment } from "../../base/environment.js";
import { DataRaftError } from "../../base/errors.js";
import { identifier, literal, withBusinessDate } from "../../base/quote.js";
import { qualified } from "../../base/table-name.js";
import type { Dialect } from "../../compile/dialect.js";
import { quoted } from "../../compile/flow.js";
import type { EngineSpec } from "../../spec/schema/trino.js";
import { INSTANT } from "../../types/engine-types.js";
import type { Cell, Engine, Field, Table } from "../engine.js";
import { type ConnectionOptions, TrinoConnection } from "./connection.js";
import { trinoDialect } from "./dialect/dialect.js";
import { NotFound } from "./errors.js";
import { knownType, type TrinoColumn } from "./types.js";

export interface TrinoOptions extends ConnectionOptions {
  businessDate?: string;
  signal?: AbortSignal;
  /** Required to create tables. */
  writing?: {
    /** The suffix of every table name in this run. */
    tag: string;
    /** Called before the first table is created. */
    begin(): Promise<void>;
  };
}

export class TrinoEngine implements Engine {
  readonly dialect: Dialect;
  readonly capabilities = { isEmbedded: false, hasCollations: false, mayDivideByZero: false };
  readonly connection: TrinoConnection;
  readonly catalog: string;
  readonly schema: string;
  /** The catalog and schema as written in dataraft.yaml, for records. */
  readonly home: { catalog: string; schema: string };
  /** The staging tables, each by its own name in SQL. */
  readonly #staged = new Map<string, Table>();
  #made = 0;
  #prepared?: Promise<void>;

  constructor(
    spec: EngineSpec,
    private readonly options: TrinoOptions,
  ) {
    this.dialect = trinoDialect(options.timezone);
    this.connection = new TrinoConnection(spec, options);
    this.home = { catalog: spec.catalog, schema: spec.schema };
    this.catalog = withEnvironment(spec.catalog).toLowerCase();
    this.schema = withEnvironment(spec.schema).toLowerCase();
  }

  /** A table of the project's schema, in SQL. */
  own(name: string): string {
    return qualified([this.catalog, this.schema, name]);
  }

  #dated(statement: string): string {
    const { businessDate } = this.options;
    return businessDate ? withBusinessDate(statement, businessDate) : statement;
  }

  select<Row = Cell[]>(statement: string): Promise<Row[]> {
    return this.connection.rows<Row>(this.#dated(statement), this.options.signal);
  }

  /** Unlike `select`, this accepts numbers that a double holds only roughly, which is enough for statistics. */
  async selectSample(values: readonly string[], table: string): Promise<Cell[][]> {
    const pages: Cell[][][] = [];
    for await (const page of this.pages(`select ${values.join(", ")} from ${table}`)) pages.push(page);
    return pages.flat();
  }

  /** Streams a result that is too large to keep in memory. */
  async *pages(query: string): AsyncGenerator<Cell[][]> {
    for await (const { data } of this.connection.pages(this.#dated(query), this.options.signal)) if (data) yield data;
  }

  cancel(queryId: string): Promise<void> {
    return this.connection.cancel(queryId, this.options.signal);
  }

  async columnsOf(query: string): Promise<TrinoColumn[]> {
    let columns: TrinoColumn[] = [];
    for await (const page of this.connection.pages(
      this.#dated(`select * from (${query}) limit 0`),
      this.options.signal,
    ))
      columns = (page.columns as TrinoColumn[] | undefined) ?? columns;
    return columns;
  }

  async describe(query: string): Promise<Field[]> {
    return (await this.columnsOf(query)).map(({ name, type }) => ({ name, type: knownType(type) ?? type }));
  }

  async #prepare(): Promise<void> {
    const schemas = `select count(*) from ${identifier(this.catalog)}.information_schema.schemata where schema_name = ${literal(this.schema)}`;
    const [[connector, found] = []] = await this.select(
      `select connector_name, (${schemas}) from system.metadata.catalogs where catalog_name = ${literal(this.catalog)}`,
    );
    if (connector !== "iceberg")
      throw new DataRaftError(
        "usage",
        "The engine's catalog is not an Iceberg catalog.",
        "Set the engine's catalog to an Iceberg catalog.",
      );
    await this.options.writing?.begin();
    // Check first, because a user may be allowed to use a schema but not to create one.
    if (!found) await this.select(`create schema if not exists ${qualified([this.catalog, this.schema])}`);
  }

  /** The name of a new table of this run. */
  async newName(stem: string): Promise<string> {
    if (!this.options.writing) throw new Error("a command that only reads asked for a table");
    this.#prepared ??= this.#prepare();
    await this.#prepared;
    return `${stem}_${this.options.writing.tag}`.toLowerCase();
  }

  /** Returns the number of rows. */
  async create(table: string, query: string): Promise<number> {
    return Number((await this.select(`create table ${table} as ${query}`))[0]?.[0]);
  }

  /** Iceberg gives every instant in UTC. */
  async #inZone(table: string): Promise<string> {
    const fields = this.options.timezone === "UTC" ? [] : await this.describe(`select * from ${table}`);
    if (!fields.some(({ type }) => type === INSTANT)) return table;
    const values = fields.map(({ name, type }) =>
      type === INSTANT ? `${this.dialect.inZone(identifier(name))} as ${identifier(name)}` : identifier(name),
    );
    return `(select ${values.join(", ")} from ${table})`;
  }

  /** `more` are queries whose rows are added. */
  async materialise(query: string, _?: unknown, more: Iterable<string> = []): Promise<Table> {
    const own = this.own(await this.newName(`dataraft_staging_${this.#made++}`));
    let rows = await this.create(own, query);
    for (const next of more) rows += Number((await this.select(`insert into ${own} ${next}`))[0]?.[0]);
    const table = { name: await this.#inZone(own), rows };
    this.#staged.set(own, table);
    return table;
  }

  async reusable(query: string): Promise<string> {
    return `(${query})`;
  }

  async isDistinct(query: string, columns: readonly string[]): Promise<boolean> {
    return !(await this.select(`select 1 from (${query}) group by ${quoted(columns)} having count(*) > 1 limit 1`))
      .length;
  }

  /** The staging tables that a query reads. */
  stagedIn(query: string): [own: string, table: Table][] {
    return [...this.#staged].filter(([own]) => query.includes(own));
  }

  /** Makes a staging table permanent. */
  async rename(staged: string, table: string): Promise<void> {
    await this.select(`alter table ${staged} rename to ${table}`);
    this.#staged.delete(staged);
  }

  async keepOnly(queries: readonly string[]): Promise<void> {
    const idle = [...this.#staged.keys()].filter((own) => !queries.some((query) => query.includes(own)));
    for (const own of idle) this.#staged.delete(own);
    // Whatever is left is dropped when the run ends, which also reports a failure.
    await Promise.allSettled(idle.map((own) => this.select(`drop table ${own}`)));
  }

  /** The id of an Iceberg table's current snapshot. Undefined for a view, or a table of another kind. */
  async snapshotOf([catalog = "", schema = "", name = ""]: readonly string[]): Promise<string | undefined> {
    const refs = qualified([catalog, schema, `${name}$refs`]);
    try {
      return (
        await this.select<[string]>(`select cast(snapshot_id as varchar) from ${refs} where name = 'main'`)
      )[0]?.[0];
    } catch (error) {
      // Connectors refuse the name in different ways.
      if (error instanceof NotFound || (error instanceof DataRaftError && error.kind === "refused")) return undefined;
      throw error;
    }
  }
}
