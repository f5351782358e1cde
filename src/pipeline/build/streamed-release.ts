// A large table that becomes a release as it is goes straight to Parquet, and is checked there. That saves a copy of
// every row in memory.
import { beside } from "../../base/async.js";
import { hashAndSyncEarly } from "../../base/hash.js";
import { identifier } from "../../base/quote.js";
import { byName, findNamed, foldName } from "../../base/words.js";
import { type Flow, failedConditionsOf, from, type StoredFlow } from "../../compile/flow.js";
import type { ConvertedFlow } from "../../compile/typing.js";
import type { ReadyFile } from "../../engines/backend.js";
import { releaseOptions, SORTED_UP_TO } from "../../engines/duckdb/release-files.js";
import type { Mode, Table } from "../../engines/engine.js";
import { isMaterialised, overTable } from "../../engines/materialise.js";
import { parquetTable, ROW_NUMBER } from "../../formats/parquet/parquet.js";
import { FILE } from "../../ingest/file-rows.js";
import type { StoreWhole } from "../../ingest/gather.js";
import type { Product } from "../../spec/definitions.js";
import { typeName } from "../../types/column-type.js";
import { engineType } from "../../types/engine-types.js";
import type { Sources } from "../plan/sources.js";
import type { RunContext } from "../shared/context.js";
import { currentManifest, withFieldIds } from "../shared/next-release.js";
import { usesSourceOrder } from "./source-order.js";

/** Whether the product's release has all the rows that its contract checks, and no others. */
export function releasesAllRows({ strategy, quarantineInvalid, rules }: Product): boolean {
  return !strategy && !quarantineInvalid && !rules.some(({ action }) => action === "quarantine");
}

/** Whether a delivery that passes needs its rows' order or their origins. */
function usesOrder(product: Product): boolean {
  const mayKeepFailures = product.rules.some(({ action, threshold }) => action !== "block" || threshold.text !== "0");
  return mayKeepFailures || usesSourceOrder(product);
}

export class StreamedRelease {
  #written?: { table: Table; file: ReadyFile };
  readonly #keepsOrder: boolean;

  /** In any order, the engine writes a quarter faster and in half the memory. `needsOrigins` rules that out. */
  constructor(
    private readonly context: RunContext,
    private readonly sources: Sources,
    private readonly product: Product,
    needsOrigins: boolean,
  ) {
    this.#keepsOrder = needsOrigins || usesOrder(product);
  }

  /** Whether the rows have exactly the contract's columns and types. */
  #fits({ columns, hidden }: Flow): boolean {
    const [wanted, own] = [this.product.contract.columns, byName(columns)];
    // Only origins need the number of a row's file.
    if (hidden.some((name) => this.#keepsOrder || name !== FILE)) return false;
    // A column of that name would hide the engine's row numbers.
    if (columns.length !== wanted.length || findNamed(wanted, ROW_NUMBER)) return false;
    return wanted.every(({ name, type }) => own.get(foldName(name))?.type === engineType(type));
  }

  /** Undefined if the rows do not fit, and so need an ordinary table. */
  async #store(flow: Flow, mode?: Mode): Promise<Table | undefined> {
    if (!this.#fits(flow)) return undefined;
    const { context, sources, product } = this;
    const { columns } = withFieldIds(
      product.contract.columns.map(({ name, type }) => ({ name, type: typeName(type), masked: false })),
      await currentManifest(await sources.stored.releases(context, product.id)),
    );
    const [path, own] = [context.scratch.file("parquet"), byName(flow.columns)];
    const selected = columns.map(
      ({ name }) => `${identifier(own.get(foldName(name))?.name ?? name)} as ${identifier(name)}`,
    );
    const rows = await context.engine.write(
      `select ${selected.join(", ")} from ${from(flow)}`,
      path,
      `${releaseOptions(columns)}, preserve_order ${this.#keepsOrder}`,
      mode,
    );
    const wanted = byName(columns);
    const stored = flow.columns.map(
      ({ name }, index) =>
        `${identifier(wanted.get(foldName(name))?.name ?? name)} as ${flow.dialect.storedName(name, index)}`,
    );
    const name = `(select ${stored.join(", ")}, ${ROW_NUMBER} as rowid from ${parquetTable([path])})`;
    const table = { name, rows, isUnordered: !this.#keepsOrder };
    const sha256 = hashAndSyncEarly(path, context.signal);
    this.#written = { table, file: { path, columns, sorted: !product.contract.key.length, sha256 } };
    return table;
  }

  /** Stores all the source's typed rows, if nothing changes them. */
  readonly storeSource: StoreWhole = async (flow, mode) => {
    const { source, recipe } = this.product;
    return source.contract || recipe.length ? undefined : this.#store(flow, mode);
  };

  /**
   * Stores the typed result of a recipe, if it is large and no value has failed. `rows` is their expected number.
   * `meanwhile` runs beside the writing, and must not fail.
   */
  async storeResult(
    { flow, marker, commaFlag }: ConvertedFlow,
    rows: number,
    meanwhile?: (flow: StoredFlow) => Promise<void>,
  ): Promise<StoredFlow | undefined> {
    const mayHaveFailed = marker || commaFlag || failedConditionsOf(flow.columns).length;
    if (this.#keepsOrder || rows <= SORTED_UP_TO || isMaterialised(flow) || mayHaveFailed) return undefined;
    const untraced = { ...flow, hidden: [], order: [], isUntraced: true };
    if (!this.#fits(untraced)) return undefined;
    const table = await beside(meanwhile?.({ ...flow, rows }), this.#store(untraced));
    return table && overTable(untraced, table);
  }

  /** The file, if the checked rows are still all of its rows. */
  fileOf({ sql, rows }: StoredFlow): ReadyFile | undefined {
    const { table, file } = this.#written ?? {};
    return table && sql.includes(table.name) && rows === table.rows ? file : undefined;
  }
}
