import { identifier } from "../base/quote.js";
import { findNamed } from "../base/words.js";
import type { Dialect } from "../compile/dialect.js";
import type { Flow } from "../compile/flow.js";
import type { Engine, Field } from "../engines/engine.js";
import { releaseShape } from "../project/shape.js";
import type { Manifest } from "../store/records/manifest.js";
import { areCompatible, exactScale } from "../types/engine-types.js";

export type TableFacts = Pick<Manifest, "product" | "release" | "business_date" | "rows" | "columns" | "key">;

/** One of the two releases in the join. */
export class Side {
  readonly fields: Field[];
  readonly dialect: Dialect;
  /** Its columns are renamed to the alias plus a number, so that both sides fit in one table. */
  readonly table: string;
  readonly isPresent: string;

  constructor(
    readonly manifest: TableFacts,
    flow: Flow,
    private readonly alias: string,
  ) {
    this.fields = releaseShape(manifest.columns).columns as Field[];
    this.dialect = flow.dialect;
    const values = this.fields.map(({ name }, index) => `${identifier(name)} as ${alias}${index}`);
    this.table = `(select ${values.join(", ")}, true as ${alias}there from (${flow.sql}))`;
    this.isPresent = `${alias}there is not null`;
  }

  field(name: string): Field | undefined {
    return findNamed(this.fields, name);
  }

  value(name: string): string {
    return `${this.alias}${this.fields.indexOf(this.field(name) as Field)}`;
  }

  /** SQL for a value that can be compared with the other side's. It is text if the two types are incompatible. */
  comparableValue(other: Side, name: string): string {
    const [own = "", theirs = ""] = [this.field(name)?.type, other.field(name)?.type];
    return areCompatible(own, theirs) ? this.value(name) : this.dialect.textOf(this.value(name), own);
  }

  /** The table, with a number for each row among those that are equal in these columns. */
  numbered(other: Side, names: readonly string[]): string {
    const values = names.map((name) => this.comparableValue(other, name)).join(", ");
    const window = values && `partition by ${values}`;
    return `(select *, row_number() over (${window}) as ${this.alias}copy from ${this.table})`;
  }

  total(name: string): string {
    const type = this.field(name)?.type ?? "";
    if (type === "DOUBLE") return this.dialect.textOf(this.dialect.sumOfDoubles(this.value(name)), type);
    const scale = exactScale(type);
    return scale === undefined ? "null" : `cast(sum(cast(${this.value(name)} as decimal(38,${scale}))) as varchar)`;
  }

  async totals(engine: Engine, names: string[]): Promise<(string | null)[]> {
    if (!names.length) return [];
    const sums = names.map((name) => this.total(name)).join(", ");
    // count(*) makes the query return one row even if this side has none of the columns.
    return (await engine.select<(string | null)[]>(`select ${sums}, count(*) from ${this.table}`))[0] ?? [];
  }

  get summary(): Omit<TableFacts, "columns" | "key"> {
    const { product, release, business_date, rows } = this.manifest;
    return { product, release, business_date, rows };
  }
}
