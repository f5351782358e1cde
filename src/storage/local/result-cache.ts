// Keeps the last result of each product, next to the scratch folders. It is never trusted: each record and file is
// hashed before it is used. It is never needed either, so whatever cannot be read or written is passed over.
import { linkSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { errorCode } from "../../base/errors.js";
import { namesIn, realPath } from "../../base/files.js";
import { sha256, sha256OfFile } from "../../base/hash.js";
import type { Settings } from "../../spec/project-settings.js";
import type { Scratch } from "./scratch.js";

const RECORD = "result.json";
const FORMAT_VERSION = 1;

/** Undefined after an error of the file system, or of a record's syntax. */
export async function unlessFileFails<T>(work: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (errorCode(error) || error instanceof SyntaxError) return undefined;
    throw error;
  }
}

export class ResultCache<Result> {
  readonly #folder: string;

  /** Projects, environments and users may share a scratch folder, so each has a cache of its own. */
  constructor({ root, scratch, environment }: Pick<Settings, "root" | "scratch" | "environment">) {
    const owner = JSON.stringify([relative(scratch, root), environment?.name, process.getuid?.()]);
    this.#folder = join(realPath(scratch), `results-${sha256(owner).slice(0, 12)}`);
  }

  /** A hash shows damage, but not whether someone else has written a result. */
  #isPrivate(): boolean {
    const { uid, mode } = lstatSync(this.#folder);
    return !process.getuid || (uid === process.getuid() && !(mode & 0o077));
  }

  async products(): Promise<string[]> {
    return (await unlessFileFails(() => (this.#isPrivate() ? namesIn(this.#folder) : []))) ?? [];
  }

  async read(product: string): Promise<Result | undefined> {
    const record = await unlessFileFails(() => JSON.parse(readFileSync(join(this.#folder, product, RECORD), "utf8")));
    const isIntact = record?.result && record.sha256 === sha256(JSON.stringify(record.result));
    return isIntact && record.format_version === FORMAT_VERSION ? record.result : undefined;
  }

  /** The product's file with this hash. It is linked into `scratch`, so that no other run can replace it. */
  file(product: string, hash: string, scratch: Scratch, signal?: AbortSignal): Promise<string | undefined> {
    return unlessFileFails(async () => {
      const path = scratch.file("parquet");
      linkSync(join(this.#folder, product, `${hash}.parquet`), path);
      return (await sha256OfFile(path, signal)) === hash ? path : undefined;
    });
  }

  /** Replaces the product's entry. `files` has the paths of files in `scratch`, by their hashes. */
  async write(product: string, result: Result, files: ReadonlyMap<string, string>, scratch: Scratch): Promise<void> {
    await this.remove(product);
    await unlessFileFails(() => {
      const staged = scratch.file("result");
      mkdirSync(staged);
      for (const [hash, path] of files) linkSync(path, join(staged, `${hash}.parquet`));
      const record = { format_version: FORMAT_VERSION, sha256: sha256(JSON.stringify(result)), result };
      writeFileSync(join(staged, RECORD), JSON.stringify(record));
      // Only this user may read it, since it holds rows.
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      if (this.#isPrivate()) renameSync(staged, join(this.#folder, product));
    });
  }

  async remove(product: string): Promise<void> {
    await unlessFileFails(
      () => this.#isPrivate() && rmSync(join(this.#folder, product), { recursive: true, force: true }),
    );
  }
}
