// Makes a release the next version of a table. Creating the log entry is the commit, and only one writer can do that.
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { unavailable } from "../../base/errors.js";
import type { DeltaTargetSpec } from "../../spec/schema/delta.js";
import type { StructField } from "../../types/column-type.js";
import type { Delivery, Staged } from "../protocol.js";
import { DataFiles, isDataFile } from "./data-files.js";
import { ownerActions, ownerOf } from "./ownership.js";
import { assertSupported, metadataFor, protocolFor, storedColumns } from "./schema.js";
import { type Action, type AddFile, replay, type Snapshot } from "./snapshot.js";
import { indexedColumns, statisticsProperties } from "./statistics.js";
import { rowsIn, Table, type TableState, takeInspected } from "./table.js";

const ATTEMPTS = 10;

/** A version whose data files are in place. */
interface Plan {
  before: Snapshot;
  /** The release that the table has, unless someone else wrote it last. */
  held?: string;
  files: AddFile[];
}

class VersionWriter {
  /** Every writer of this history has the same mark, so none takes another's commit for a stranger's. */
  readonly mark: string;
  readonly #columns: StructField[];
  readonly #indexed: StructField[];
  readonly #files: DataFiles;
  /** The files of a commit that has happened, or whose outcome is not known. */
  #committed: AddFile[] = [];

  constructor(
    private readonly table: Table,
    private readonly delivery: Delivery,
  ) {
    this.mark = `dataraft:${delivery.history.id}`;
    this.#columns = storedColumns(delivery);
    this.#indexed = indexedColumns(this.#columns, delivery.classifiedColumns);
    this.#files = new DataFiles(table.folder, delivery, this.#columns, this.#indexed);
  }

  async #assertEmptyFolder(): Promise<void> {
    const { folder, shown } = this.table;
    if ((await folder.list("")).every((name) => /^[._]/.test(name) || isDataFile(name))) return;
    const message = `${shown} has other files, which VACUUM would delete if it became a Delta table.`;
    throw unavailable(message, "Give the table a folder of its own.");
  }

  async plan({ snapshot, intact }: TableState): Promise<Plan> {
    const { settings, shown } = this.table;
    const { earlier, redeliver } = this.delivery;
    const owner = ownerOf(snapshot);
    const held = owner?.mark === this.mark ? owner.release : undefined;
    if (snapshot.version < 0) await this.#assertEmptyFolder();
    else if (!held && !settings.overwrite && !redeliver) {
      const problem = earlier.length
        ? "has changed since this port wrote it"
        : "exists, and this port did not write it";
      const remedy = "Choose another folder, or set overwrite: true on the target.";
      throw unavailable(`The Delta table ${shown} ${problem}.`, remedy);
    }
    assertSupported(snapshot, shown);
    return { before: snapshot, held, files: await this.#files.forVersion(snapshot.version + 1, intact) };
  }

  #changes({ before, files }: Plan, now: number): Action[] {
    const protocol = protocolFor(this.#columns, before.protocol);
    const metaData = metadataFor(this.#columns, statisticsProperties(this.#indexed), before.metadata);
    const paths = new Set(files.map(({ path }) => path));
    const removed = [...before.files.values()].filter(({ path }) => !paths.has(path));
    return [
      ...(protocol === before.protocol ? [] : [{ protocol }]),
      ...(isDeepStrictEqual(metaData, before.metadata) ? [] : [{ metaData }]),
      ...removed.map(({ path, partitionValues, size }) => ({
        remove: { path, deletionTimestamp: now, dataChange: true, extendedFileMetadata: true, partitionValues, size },
      })),
      ...files.filter(({ path }) => !before.files.has(path)).map((add) => ({ add })),
    ];
  }

  #commitInfo({ before, held }: Plan, changes: readonly Action[], timestamp: number): object {
    const { product, port, release, businessDate, rowCount, history } = this.delivery;
    const isRollback = held !== undefined && history.rolledBack.includes(held);
    return {
      timestamp,
      operation: "WRITE",
      operationParameters: { mode: changes.some(({ remove }) => remove) ? "Overwrite" : "Append", partitionBy: "[]" },
      readVersion: before.version < 0 ? undefined : before.version,
      isolationLevel: "Serializable",
      isBlindAppend: false,
      engineInfo: "DataRaft",
      txnId: randomUUID(),
      userMetadata: `${isRollback ? "rollback to " : ""}${product}@${release}`,
      dataraft: {
        format_version: 1,
        product,
        port,
        release,
        business_date: businessDate,
        rows: rowCount,
        rollback_from: isRollback ? held : undefined,
      },
    };
  }

  /** False if another writer has taken the version. */
  async #tryCommit(plan: Plan): Promise<boolean> {
    const { before, held, files } = plan;
    const { release, history, earlier, checkpoint } = this.delivery;
    const [version, now] = [before.version + 1, Date.now()];
    const changes = this.#changes(plan, now);
    // A paused writer may still be about to commit a withdrawn release, so a rollback takes that version away from it.
    const isContested = history.rolledBack.includes(earlier[0]?.release ?? "");
    if (held === release && !changes.length && !isContested) {
      this.#committed = files;
      return true;
    }
    // This comes after the table was read. So a later release is either found here, or it takes this version first.
    await history.assertMayReplace(held);
    const owner = ownerActions(replay(before, version, changes), { mark: this.mark, release });
    const actions = [{ commitInfo: this.#commitInfo(plan, changes, now) }, ...changes, ...owner];
    checkpoint();
    this.#committed = files;
    const hasWon = await this.table.log.commit(version, actions);
    if (hasWon) await this.table.log.checkpointIfDue(replay(before, version, actions));
    else this.#committed = [];
    return hasWon;
  }

  /** After a conflict, everything is decided again. The other commit may be harmless, such as that of a VACUUM. */
  async commit(first: Plan): Promise<void> {
    for (let [plan, attempt] = [first, 1]; !(await this.#tryCommit(plan)); attempt++) {
      if (attempt === ATTEMPTS)
        throw unavailable(
          `Another program keeps writing to ${this.table.shown}.`,
          "Stop it, and run `dataraft retry`.",
        );
      plan = await this.plan(await this.table.read(this.delivery.redeliver));
    }
    await this.cleanUp();
  }

  cleanUp(): Promise<void> {
    return this.#files.discard(this.#committed);
  }
}

export async function stage(settings: DeltaTargetSpec, delivery: Delivery): Promise<Staged> {
  const table = new Table(settings, delivery);
  const writer = new VersionWriter(table, delivery);
  try {
    const inspected = takeInspected(settings, delivery);
    // A redelivery must not keep a file that `verify` found damaged.
    const plan = await writer.plan(inspected && !delivery.redeliver ? inspected : await table.read(delivery.redeliver));
    await table.folder.probe();
    return {
      rows: rowsIn(plan.files),
      mark: writer.mark,
      commit: () => writer.commit(plan),
      abort: () => writer.cleanUp(),
    };
  } catch (error) {
    // The first failure is the one to report.
    await writer.cleanUp().catch(() => undefined);
    throw error;
  }
}
