// Failing, warned and quarantined rows. They are Parquet files with the rows' own columns and the extra columns below.

import { flatMapAsync } from "../base/async.js";
import { assertPresent } from "../base/errors.js";
import { RESERVED_PREFIX } from "../spec/names.js";
import type { ObjectStore } from "../storage/object-store.js";
import { readRecord, writeRecord } from "./record-file.js";
import type { ClusterTable, RowFile } from "./records/evidence.js";

export const FILE_COLUMN = `${RESERVED_PREFIX}file`;
export const ROW_COLUMN = `${RESERVED_PREFIX}row`;

/** The column that says whether the row failed the check at this index. */
export function checkColumn(index: number): string {
  return `${RESERVED_PREFIX}check_${index}`;
}

/** The column with the text that failed the type check of the column at this index, if there is such text. */
export function rejectedColumn(index: number): string {
  return `${RESERVED_PREFIX}rejected_${index}`;
}

export interface RowsOwner {
  runId: string;
  product: string;
  isClassified: boolean;
}

type ListedFile = { runId: string; product: string; path: string };

export type SavedRows = Pick<RowFile, "path" | "table" | "rows">;

/** Writes and finds the failing rows in one store. */
export class FailingRows {
  constructor(private readonly objects: ObjectStore) {}

  async #next(runId: string, product: string, extension: string): Promise<{ path: string; number: number }> {
    const number = (await this.objects.list(`_rows/${runId}`)).length + 1;
    return { path: `_rows/${runId}/${product}-${number}.${extension}`, number };
  }

  /** `write` fills a Parquet file, and returns the number of rows. */
  async addFile(
    { runId, product, isClassified }: RowsOwner,
    write: (file: string) => Promise<number>,
  ): Promise<SavedRows> {
    const { path } = await this.#next(runId, product, "parquet");
    return { path, rows: await this.objects.putFile(path, write, isClassified) };
  }

  /** `create` gets a number that is unique in the run. A small record names its table, so that prune finds it. */
  async addTable(
    { runId, product }: RowsOwner,
    create: (number: number) => Promise<{ table: ClusterTable; rows: number }>,
  ): Promise<SavedRows> {
    const { path, number } = await this.#next(runId, product, "json");
    const { table, rows } = await create(number);
    await writeRecord(this.objects, path, { table });
    return { path, table, rows };
  }

  /** The file for an engine to read. */
  async fileOf({ path }: Pick<RowFile, "path">): Promise<string> {
    return assertPresent((await this.objects.localFiles([{ key: path }]))[0]);
  }

  has({ path }: Pick<RowFile, "path">): Promise<boolean> {
    return this.objects.exists(path);
  }

  async tableAt(path: string): Promise<ClusterTable | undefined> {
    if (!path.endsWith(".json")) return undefined;
    return (await readRecord<{ format_version: number; table: ClusterTable }>(this.objects, path, ["table"]))?.table;
  }

  async tablesOf(runId: string): Promise<ClusterTable[]> {
    return flatMapAsync(await this.#filesIn(`_rows/${runId}`), async ({ path }) => (await this.tableAt(path)) ?? []);
  }

  async #filesIn(folder: string): Promise<ListedFile[]> {
    return (await this.objects.keys(folder)).sort().map((path) => {
      const [, runId = "", name = ""] = path.split("/");
      return { runId, product: name.replace(/-.*/, ""), path };
    });
  }

  /** Every file of failing rows. */
  list(): Promise<ListedFile[]> {
    return this.#filesIn("_rows");
  }

  async remove(path: string): Promise<void> {
    await this.objects.delete(path);
    await this.objects.deleteFolderIfEmpty(path.slice(0, path.lastIndexOf("/")));
  }

  removeRun(runId: string): Promise<void> {
    return this.objects.deleteFolder(`_rows/${runId}`);
  }
}
