// The standing deliveries of the other dates, with the columns that the next release has.
import { isDeepStrictEqual } from "node:util";
import { mapAsync } from "../../base/async.js";
import { assertPresent } from "../../base/errors.js";
import { findNamed, list } from "../../base/words.js";
import { conform, selectColumns } from "../../compile/conform.js";
import type { Flow, StoredFlow } from "../../compile/flow.js";
import { DELIVERED, dateLiteral, rowsWhere, tableFiles, unionAll } from "../../compile/incremental.js";
import { inProjectEngine, isLocal } from "../../engines/engines.js";
import { materialise, releaseColumns } from "../../engines/materialise.js";
import { deliveredRows } from "../../engines/release-rows.js";
import type { Column } from "../../spec/definitions.js";
import { isComputed } from "../../spec/strategy.js";
import { verifiedManifest, verifyDeliveries } from "../../store/integrity.js";
import type { DataFile, Manifest, ReleaseColumn, StoredDelivery } from "../../store/records/manifest.js";
import type { Releases } from "../../store/releases.js";
import { type DeliverySet, deliveryColumns, inDateOrder } from "../../store/standing-deliveries.js";
import { parseType } from "../../types/column-type.js";
import type { Build } from "./context.js";
import { applyContract } from "./contract.js";

export const STORED_ROWS = { prefix: "In the stored deliveries (`publish --afresh` starts without them)" };

/** Columns that only one side has are null on the other. */
export function withColumns<T extends Flow>(flow: T, columns: readonly ReleaseColumn[]): T {
  const { flow: conformed } = conform(
    flow,
    columns.map((column) => ({ ...column, type: assertPresent(parseType(column.type)) })),
  );
  return selectColumns(
    conformed,
    conformed.columns.slice(0, columns.length).map((column) => ({ ...column, failedValueConditions: [] })),
  );
}

function typesOf(columns: readonly ReleaseColumn[]): string[][] {
  return columns.map(({ name, type }) => [name, type]);
}

/** Sets of files with the same columns can be read together. */
function joinAlike(sets: readonly DeliverySet[]): DeliverySet[] {
  const joined = new Map<string, DeliverySet>();
  for (const { manifest, deliveries } of sets) {
    const key = manifest.table?.name ?? JSON.stringify(typesOf(deliveryColumns(manifest)));
    joined.set(key, { manifest, deliveries: inDateOrder([...(joined.get(key)?.deliveries ?? []), ...deliveries]) });
  }
  return [...joined.values()];
}

/** The contract's columns, then any others that some delivery has. One stays masked if stored rows are classified. */
function columnsOfAll({ product }: Build, own: ReleaseColumn[], sets: readonly DeliverySet[]): ReleaseColumn[] {
  const stored = sets.flatMap(({ manifest }) => deliveryColumns(manifest));
  const { columns, allowExtra } = product.contract;
  const all = [...own.slice(0, columns.length), ...(allowExtra ? [...stored, ...own.slice(columns.length)] : [])];
  const masked = stored.filter((column) => column.masked);
  return all.flatMap((column) => {
    if (findNamed(all, column.name) !== column) return [];
    const { name, type, masked: isMasked } = findNamed(own, column.name) ?? column;
    return { name, type, masked: isMasked || Boolean(findNamed(masked, name)) };
  });
}

/** Converts stored rows to the columns' types. A value that does not fit fails its type check. */
async function convert(build: Build, rows: Flow, columns: readonly ReleaseColumn[]): Promise<StoredFlow> {
  const { context, project, product, origins } = build;
  const dated = [...columns, { name: DELIVERED, type: "date", masked: false }];
  const { id, at, source: main } = product;
  const input = main.kind === "none" ? ({ kind: "product", name: id, product: id, at } as const) : main;
  const source = { graph: project.graph, product, input, origins, tableOf: () => undefined };
  const isMoving = isLocal(context, rows) && !context.backend.keepsFiles;
  const here = isMoving ? await inProjectEngine(context, await materialise(context.engine, rows), source) : rows;
  const { contract } = product;
  const wanted = dated.map(({ name, type }): Column => {
    const timezone = findNamed(contract.columns, name)?.timezone;
    return { name, type: assertPresent(parseType(type)), timezone, nullable: true, unique: false, at: contract.at };
  });
  const types = { ...contract, columns: wanted, key: [], allowEmpty: true };
  return applyContract(build, withColumns(here, dated), { contract: types, rules: [], scope: STORED_ROWS });
}

export class KeptDeliveries {
  /** In date order. */
  readonly deliveries: StoredDelivery[];
  /** Their rows, if they have to be written again. */
  converted?: Flow;

  private constructor(
    private readonly build: Build,
    readonly releases: Releases,
    readonly columns: ReleaseColumn[],
    readonly sets: readonly DeliverySet[],
    /** The release that the next one builds on. */
    readonly base: Manifest | undefined,
    /** The delivery that the new one replaces. */
    readonly replaced: StoredDelivery | undefined,
  ) {
    this.deliveries = inDateOrder(sets.flatMap(({ deliveries }) => deliveries));
  }

  static async open(build: Build, delivery: StoredFlow): Promise<KeptDeliveries> {
    const { context, engine, product, sources, checker } = build;
    const { businessDate, signal } = context;
    const standing = await sources.stored.standing(context, product.id);
    const { releases, pruned } = standing;
    if (pruned.length) checker.warn(`The table lacks ${list(pruned)}, because those releases were pruned.`);
    const others = standing.sets.flatMap(({ manifest, deliveries: all }) => {
      const deliveries = all.filter(({ date }) => date !== businessDate);
      return deliveries.length ? { manifest, deliveries } : [];
    });
    for (const set of others) {
      const remedy = "Restore it from a backup, or roll back. --afresh starts without the stored deliveries.";
      const entry = assertPresent(releases.find(set.manifest.release));
      await verifiedManifest(releases, entry, signal, { depth: "manifest", remedy });
      await verifyDeliveries(releases, set, { bySize: true });
    }
    const columns = columnsOfAll(build, await releaseColumns(engine, delivery), others);
    const replaced = standing.deliveries.find(({ date }) => date === businessDate);
    const kept = new KeptDeliveries(
      build,
      releases,
      columns,
      joinAlike(others),
      standing.sets.at(-1)?.manifest,
      replaced,
    );
    if (kept.sets.length > 1 || !kept.sets.every((set) => kept.#isUsableAsItIs(set)))
      kept.converted = unionAll(
        await mapAsync(kept.sets, async (set) => convert(build, await kept.#read(set), columns)),
      );
    return kept;
  }

  #isUsableAsItIs({ manifest, deliveries }: DeliverySet): boolean {
    const { context, product } = this.build;
    const strategy = assertPresent(product.strategy);
    const hasLayout = ({ partition_by, rows }: StoredDelivery): boolean =>
      !rows || partition_by === strategy.partitionBy;
    return (
      isDeepStrictEqual(typesOf(deliveryColumns(manifest)), typesOf(this.columns)) &&
      (isComputed(strategy) || deliveries.every(hasLayout)) &&
      Boolean(context.backend.keepsFiles ? !manifest.table : manifest.incremental?.table)
    );
  }

  /** With a new delivery that has these partitions: the stored files in the table, and the new partitions that are not. */
  inTableWith(partitions: readonly string[]): { files: Set<DataFile>; outranked: string[] } {
    const { context, product } = this.build;
    const own = partitions.map((partition): DataFile => ({ partition, rows: 1, path: "", sha256: "", bytes: 0 }));
    const all = inDateOrder([...this.deliveries, { date: context.businessDate, files: own }]);
    const files = new Set(tableFiles(assertPresent(product.strategy), all));
    return { files, outranked: own.flatMap((file) => (files.delete(file) ? [] : (file.partition ?? ""))) };
  }

  async #read(set: DeliverySet, bySize = false): Promise<Flow> {
    const { context } = this.build;
    if (!bySize) await verifyDeliveries(this.releases, set, { signal: context.signal });
    return deliveredRows(context, this.releases, set);
  }

  /**
   * The rows of `own` and of some of these deliveries, each with its date. Their files are hashed first, unless
   * `isOnlyChecked` says that none of the rows will be passed on.
   */
  async rowsWith(own: Flow[], deliveries: readonly StoredDelivery[], isOnlyChecked = false): Promise<Flow> {
    const [set] = this.sets;
    if (!set || (!deliveries.length && own.length)) return unionAll(own);
    const dates = [...deliveries.map(({ date }) => dateLiteral(date)), "null"].join(", ");
    const stored = this.converted
      ? rowsWhere(this.converted, `${DELIVERED} in (${dates})`)
      : await this.#read({ ...set, deliveries: [...deliveries] }, isOnlyChecked);
    const columns = stored.columns.map((column) => ({
      ...column,
      masked: Boolean(findNamed(this.columns, column.name)?.masked),
    }));
    return unionAll([{ ...stored, columns }, ...own]);
  }
}
