// The table's own copies of a release's Parquet files. A file's name says what it holds, so it is written only once.
import { statSync } from "node:fs";
import { uniqueSuffix } from "../../base/files.js";
import { sha256, sha256OfFile } from "../../base/hash.js";
import { identifier } from "../../base/quote.js";
import type { LocalEngine } from "../../engines/engine.js";
import { parquetTable } from "../../formats/parquet/parquet.js";
import type { StructField } from "../../types/column-type.js";
import { engineType } from "../../types/engine-types.js";
import type { Delivery, ParquetFile } from "../protocol.js";
import { withEngine } from "./engine.js";
import { type Folder, intactFiles } from "./folder.js";
import type { AddFile } from "./snapshot.js";
import { statisticsOf } from "./statistics.js";

/**
 * The table's version, a hash of the content, a random part, and the start of the file's SHA-256. A name is never used
 * twice, as VACUUM requires.
 */
const NAME = /^part-\d{10}-([0-9a-f]{32})-[0-9a-f]{12}(?:-([0-9a-f]{16}))?\.parquet$/;

/** Files that are copied at the same time. */
const COPIES = 4;

export function isDataFile(name: string): boolean {
  return NAME.test(name);
}

/** Reads the file, and compares it with the hash in its name. */
export async function hasItsBytes(folder: Folder, { path }: AddFile): Promise<boolean> {
  return Boolean((await folder.sha256(path))?.startsWith(NAME.exec(path)?.[2] ?? ""));
}

export class DataFiles {
  /** What this delivery has put in the folder, or begun to. */
  readonly #created: string[] = [];
  readonly #added: AddFile[] = [];
  #sources?: Promise<ParquetFile[]>;

  constructor(
    private readonly folder: Folder,
    private readonly delivery: Delivery,
    private readonly columns: readonly StructField[],
    private readonly indexed: readonly StructField[],
  ) {}

  /** If other columns get statistics, the file is added again. */
  #contentOf(source: ParquetFile): string {
    return sha256(JSON.stringify([source.sha256, this.indexed.map(({ name }) => name)])).slice(0, 32);
  }

  /** The file itself, unless one of its columns has another type in the table. */
  async #converted(engine: LocalEngine, path: string): Promise<string> {
    const wanted = this.columns.map(({ name, type }) => ({ name, type: engineType(type) }));
    const table = parquetTable([path]);
    if (JSON.stringify(await engine.describe(`from ${table}`)) === JSON.stringify(wanted)) return path;
    const values = wanted.map(({ name, type }) => `cast(${identifier(name)} as ${type}) as ${identifier(name)}`);
    const copy = this.delivery.scratchFile("parquet");
    await engine.write(`select ${values.join(", ")} from ${table}`, copy, "format parquet");
    return copy;
  }

  async #add(sources: readonly ParquetFile[], version: number): Promise<AddFile[]> {
    const [added, copying]: [AddFile[], Promise<void>[]] = [[], []];
    const work = async (engine: LocalEngine): Promise<void> => {
      for (const source of sources) {
        const file = await this.#converted(engine, await source.open());
        const hash = await sha256OfFile(file, this.delivery.signal);
        const parts = [String(version).padStart(10, "0"), this.#contentOf(source), uniqueSuffix(), hash.slice(0, 16)];
        const path = `part-${parts.join("-")}.parquet`;
        await copying.at(-COPIES);
        this.#created.push(path);
        const copy = this.folder.addFile(path, file);
        // Its error is thrown where it is awaited.
        copy.catch(() => undefined);
        copying.push(copy);
        const stats = await statisticsOf(engine, file, this.indexed);
        const { size } = statSync(file);
        added.push({ path, partitionValues: {}, size, modificationTime: Date.now(), dataChange: true, stats });
      }
    };
    try {
      if (sources.length) await withEngine(this.delivery, work);
    } finally {
      // No copy may go on after a failure, or it would outlast the cleanup.
      await Promise.allSettled(copying);
    }
    await Promise.all(copying);
    return added;
  }

  /** The files of the next version: those of `present` that the release still has, and new ones for the rest. */
  async forVersion(version: number, present: readonly AddFile[]): Promise<AddFile[]> {
    this.#sources ??= this.delivery.parquetFiles();
    // A VACUUM may have deleted the files of an earlier attempt, since no version names them.
    const staged = await intactFiles(this.folder, this.#added);
    // Two deliveries may have the same bytes, and then both files count.
    const available = new Map<string | undefined, AddFile[]>();
    for (const file of [...staged, ...present]) {
      const content = NAME.exec(file.path)?.[1];
      available.set(content, [...(available.get(content) ?? []), file]);
    }
    const [kept, missing]: [AddFile[], ParquetFile[]] = [[], []];
    for (const source of await this.#sources) {
      const file = available.get(this.#contentOf(source))?.pop();
      if (file) kept.push(file);
      else missing.push(source);
    }
    const added = await this.#add(missing, version);
    this.#added.push(...added);
    return [...kept, ...added];
  }

  /** Deletes what this delivery has written, except for the files that a commit names, or may name. */
  async discard(except: readonly AddFile[]): Promise<void> {
    const kept = new Set(except.map(({ path }) => path));
    for (const path of this.#created.splice(0)) if (!kept.has(path)) await this.folder.delete(path);
  }
}
