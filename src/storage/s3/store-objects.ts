// The objects of a store in a bucket, by their keys in the store. Nothing here reads or changes a folder's state.
import { mapConcurrently } from "../../base/async.js";
import { sha256 } from "../../base/hash.js";
import type { Bucket } from "./bucket.js";
import type { Listed } from "./folder-state.js";
import type { ObjectReader } from "./object-reader.js";

export class StoreObjects {
  constructor(
    private readonly bucket: Bucket,
    private readonly prefix: string,
    private readonly reader: ObjectReader,
  ) {}

  url(key: string): string {
    return this.bucket.url(this.prefix + key);
  }

  get(key: string, listed?: Listed): Promise<Buffer | undefined> {
    return this.reader.record(this.prefix + key, listed);
  }

  async below(folder: string): Promise<string[]> {
    const { objects } = await this.bucket.list(`${this.prefix}${folder}/`, { isRecursive: true });
    return objects.map(({ key }) => key.slice(this.prefix.length));
  }

  /** Undefined if the object was not as `expected`: see `PutOptions`. */
  async put(key: string, content: string, expected?: string | null): Promise<Listed | undefined> {
    const etag = await this.bucket.put(this.prefix + key, content, { expected });
    if (etag === undefined) return undefined;
    const listed = { etag, sha256: sha256(content), bytes: Buffer.byteLength(content) };
    this.reader.remember(this.prefix + key, listed, content);
    return listed;
  }

  async delete(keys: readonly string[]): Promise<void> {
    await mapConcurrently(keys, (key) => this.bucket.delete(this.prefix + key));
  }
}
