// An incremental release as Parquet files. It writes only what is new, and refers to the files of earlier releases.
import { mapAsync } from "../../base/async.js";
import { assertPresent } from "../../base/errors.js";
import { type Flow, orderClause, quoted, type StoredFlow } from "../../compile/flow.js";
import { DELIVERED, dateLiteral, rowsWhere, tableFiles, withoutDeliveryDate } from "../../compile/incremental.js";
import { isComputed } from "../../spec/strategy.js";
import type { Contents, NewRelease } from "../../store/commit.js";
import { INTERNAL } from "../../store/product.js";
import type { DataFile, ReleaseColumn, StoredDelivery } from "../../store/records/manifest.js";
import { inDateOrder } from "../../store/standing-deliveries.js";
import type { Increment, IncrementLayout } from "../backend.js";
import type { LocalEngine } from "../engine.js";
import { INDEXED_FROM, type KeyHashes, keyHashes, writeKeyIndex } from "./key-index.js";
import { FileWriter, type PlannedFile, SORTED_UP_TO, writeFiles } from "./release-files.js";

type PlannedDelivery = Omit<StoredDelivery, "files"> & { files: (PlannedFile | DataFile)[]; hashes?: KeyHashes };

class IncrementFiles {
  readonly #writer: FileWriter;

  constructor(
    private readonly engine: LocalEngine,
    private readonly increment: Increment,
    private readonly columns: readonly ReleaseColumn[],
  ) {
    this.#writer = new FileWriter(engine, columns);
  }

  /** Writes rows that have only some of the table's columns. */
  #writerOf(flow: Flow): FileWriter {
    const own = this.columns.filter(({ name }) => flow.columns.some((column) => column.name === name));
    return new FileWriter(this.engine, own);
  }

  async #planDelivery(known: Omit<StoredDelivery, "files">, flow: Flow, hashes?: KeyHashes): Promise<PlannedDelivery> {
    const { strategy } = this.increment;
    const { date, release, fingerprint, rows, left_out } = known;
    const partition_by = isComputed(strategy) ? undefined : strategy.partitionBy;
    const writer = this.#writerOf(flow);
    // Readers sort a table that has a key, unless `arrange` has set its order.
    const order = rows > SORTED_UP_TO && strategy.key.length && !flow.arranged ? "" : orderClause(flow);
    const files = partition_by ? await writer.partitions(flow, partition_by) : [writer.file(flow, rows, order)];
    return { date, release, fingerprint, rows, left_out, partition_by, files: rows ? files : [], hashes };
  }

  /** All standing deliveries, in date order. */
  async #planDeliveries(own: Omit<StoredDelivery, "files">): Promise<PlannedDelivery[]> {
    const { kept, converted, delivery, hashes } = this.increment;
    const others = await mapAsync(kept, async (stored) => {
      if (!converted) return stored;
      const flow = withoutDeliveryDate(rowsWhere(converted, `${DELIVERED} = ${dateLiteral(stored.date)}`));
      return this.#planDelivery(stored, flow, hashes && keyHashes(flow, this.columns, hashes.columns));
    });
    return inDateOrder([...others, await this.#planDelivery(own, delivery, hashes)]);
  }

  async #planComputed(rows: StoredFlow, keptFiles: readonly DataFile[]): Promise<(PlannedFile | DataFile)[]> {
    const { partitionBy } = this.increment.strategy;
    const isSmall = rows.rows <= SORTED_UP_TO;
    const order = isSmall ? ` order by ${quoted(this.increment.key)}` : "";
    const files = partitionBy
      ? await this.#writer.partitions(rows, partitionBy)
      : [this.#writer.file(rows, rows.rows, order, isSmall)];
    return tableFiles({ ...this.increment.strategy, kind: "append" }, [{ files: [...keptFiles, ...files] }]);
  }

  async #writeDeleted(release: NewRelease): Promise<DataFile | undefined> {
    const deleted = this.increment.computed?.deleted;
    return (
      deleted && release.addFile(`${INTERNAL}/deleted.parquet`, this.#writerOf(deleted).file(deleted, 0, "").write)
    );
  }

  async layOut(own: Omit<StoredDelivery, "files">): Promise<IncrementLayout> {
    const { strategy, computed, delivery, sharedIndex } = this.increment;
    const planned = await this.#planDeliveries(own);
    const table = computed
      ? await this.#planComputed(computed.changed, computed.keptFiles)
      : tableFiles(strategy, planned);
    const inTable = new Set(table);
    const write = async (release: NewRelease): ReturnType<IncrementLayout["write"]> => {
      const written = new Map<PlannedFile | DataFile, DataFile>();
      const shared = await writeKeyIndex(this.engine, release, "shared", sharedIndex?.hashes);
      const deliveries = await mapAsync(planned, async ({ hashes, ...one }): Promise<StoredDelivery> => {
        const suffix = one.date === own.date ? "" : `-of-${one.date}`;
        const nameOf = (name: string, file: PlannedFile): string =>
          `${inTable.has(file) ? "" : `${INTERNAL}/`}${name}${suffix}`;
        const files = await writeFiles(release, one.files, nameOf);
        for (const [index, file] of one.files.entries()) written.set(file, assertPresent(files[index]));
        if (sharedIndex?.dates.has(one.date)) return { ...one, files, key_index: shared };
        const ownIndex = await writeKeyIndex(
          this.engine,
          release,
          one.date,
          one.rows < INDEXED_FROM ? undefined : hashes,
        );
        return { ...one, files, key_index: one.key_index ?? ownIndex };
      });
      // Even a release without rows has a file, so that a reader finds its columns.
      const listed = table.length ? table : [this.#writer.file((await this.increment.rebuilt()).table, 0, " limit 0")];
      const files: Contents["files"] = await writeFiles(
        release,
        listed.map((file) => written.get(file) ?? file),
      );
      return { files, deliveries, deleted: await this.#writeDeleted(release) };
    };
    const sorted = !computed && (delivery.arranged || !strategy.key.length);
    return { rows: table.reduce((sum, { rows }) => sum + rows, 0), sorted, write };
  }
}

export function layOutIncrementFiles(
  engine: LocalEngine,
  increment: Increment,
  columns: readonly ReleaseColumn[],
  own: Omit<StoredDelivery, "files">,
): Promise<IncrementLayout> {
  return new IncrementFiles(engine, increment, columns).layOut(own);
}
