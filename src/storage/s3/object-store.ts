// An ObjectStore in a bucket. Data and manifests are objects that never change, and a folder's state says which count.
import { statSync } from "node:fs";
import { mapConcurrently } from "../../base/async.js";
import { assertPresent, StorageError } from "../../base/errors.js";
import { uniqueSuffix } from "../../base/files.js";
import { sha256OfFile } from "../../base/hash.js";
import type { Database } from "../../engines/duckdb/database.js";
import type { Leases } from "../leases.js";
import { FileCache } from "../local/file-cache.js";
import type { NewFolder, ObjectStore } from "../object-store.js";
import { Bucket } from "./bucket.js";
import { type Changes, type Entries, FolderState, keysBelow, type Listed } from "./folder-state.js";
import { isListedObject, isProduct, stateFolderOf } from "./layout.js";
import { BucketLeases } from "./leases.js";
import { ObjectReader } from "./object-reader.js";
import { checkConditionalWrites } from "./probe.js";
import { isOfAttempt, ReleaseFolders } from "./release-folders.js";
import { StoreObjects } from "./store-objects.js";
import { storedText } from "./stored-json.js";
import type { S3Location } from "./url.js";

function removal(keys: readonly string[]): Changes | undefined {
  return keys.length ? keys.map((key) => [key, null]) : undefined;
}

export class BucketObjectStore implements ObjectStore {
  readonly #bucket: Bucket;
  readonly #prefix: string;
  readonly #cache: FileCache;
  readonly #reader: ObjectReader;
  readonly #objects: StoreObjects;
  readonly #releases: ReleaseFolders;
  readonly #states = new Map<string, FolderState>();
  readonly #written = new Map<string, Listed>();
  #probing?: Promise<void>;

  constructor({ bucket, key }: S3Location, scratch: string) {
    this.#bucket = new Bucket(bucket, StorageError);
    this.#prefix = key.replace(/(?<=[^/])\/*$/, "/");
    this.#cache = new FileCache(scratch);
    this.#reader = new ObjectReader(this.#bucket, this.#cache);
    this.#objects = new StoreObjects(this.#bucket, this.#prefix, this.#reader);
    this.#releases = new ReleaseFolders(this.#objects, (folder) => this.#stateOf(folder));
  }

  #checkServer = (): Promise<void> => {
    const probe = (): Promise<void> =>
      checkConditionalWrites(this.#bucket, `${this.#prefix}_locks/probe`, storedText({}));
    // A new store does not have the object yet. The first probe creates it.
    this.#probing ??= probe().catch(probe);
    return this.#probing;
  };

  #stateAt = (folder: string): FolderState => {
    const state = this.#states.get(folder) ?? new FolderState(this.#bucket, this.#prefix, folder, this.#checkServer);
    this.#states.set(folder, state);
    return state;
  };

  #stateOf(key: string): FolderState {
    return this.#stateAt(assertPresent(stateFolderOf(key), `the state of ${key}`));
  }

  /** Undefined if no state has the key. A product's state is read again only after `refresh`. */
  async #entriesOf(key: string): Promise<Entries | undefined> {
    const folder = stateFolderOf(key);
    if (folder === undefined) return undefined;
    const known = isProduct(folder) ? await this.#stateAt(folder).entries() : undefined;
    // A release that is asked for by name may have been committed since.
    if (known && (known.has(key) || !/\/manifest\.json$/.test(key))) return known;
    this.refresh(folder);
    return this.#stateAt(folder).entries();
  }

  async #listed(key: string): Promise<Listed | undefined> {
    const entry = (await this.#entriesOf(key))?.get(key);
    return typeof entry === "object" ? entry : undefined;
  }

  refresh(folder: string): void {
    this.#stateAt(folder).refresh();
  }

  async prefetch(keys: readonly string[]): Promise<void> {
    // An append needs no checkpoint.
    if (keys[0]?.endsWith(".jsonl")) return void (await this.#stateOf(keys[0]).etag());
    const entries = keys[0] ? await this.#entriesOf(keys[0]) : undefined;
    const [records, files]: [[string, Listed][], string[]] = [[], []];
    for (const key of keys) {
      const entry = entries?.get(key);
      if (typeof entry !== "object") continue;
      if (key.endsWith(".json")) records.push([this.#prefix + key, entry]);
      else files.push(this.#prefix + key);
    }
    const folder = `${this.#prefix}${stateFolderOf(keys[0] ?? "")}/`;
    await Promise.all([this.#reader.prefetchRecords(records), this.#reader.prefetchInfo(folder, files)]);
  }

  async get(key: string): Promise<Buffer | undefined> {
    const entries = await this.#entriesOf(key);
    if (key.endsWith(".jsonl")) return entries?.size ? Buffer.from([...entries.values()].join("")) : undefined;
    const entry = entries?.get(key);
    if (typeof entry === "string") return Buffer.from(entry);
    return entries && !entry ? undefined : this.#objects.get(key, entry);
  }

  async exists(key: string): Promise<boolean> {
    const entries = await this.#entriesOf(key);
    if (entries && !entries.has(key)) return keysBelow(entries, key).length > 0;
    return (await (entries && !key.endsWith(".parquet") ? this.get(key) : this.size(key))) !== undefined;
  }

  async list(folder: string, isThorough = false): Promise<string[]> {
    const entries = folder === "_history" ? undefined : await this.#entriesOf(folder);
    const prefix = folder && `${folder}/`;
    let keys = entries && keysBelow(entries, folder);
    if (keys && isThorough) keys.push(...(await this.#objects.below(folder)).filter((key) => !isOfAttempt(key)));
    if (!keys) {
      const { objects, folders } = await this.#bucket.list(this.#prefix + prefix);
      keys = [...objects.map(({ key }) => key), ...folders].map((key) => key.slice(this.#prefix.length));
    }
    return [...new Set(keys.map((key) => key.slice(prefix.length).replace(/\/.*/s, "")))].filter(Boolean);
  }

  async keys(folder: string): Promise<string[]> {
    if (folder === "_history") return (await this.list(folder)).map((name) => `${folder}/${name}`);
    const entries = await this.#entriesOf(folder);
    return entries ? keysBelow(entries, folder).filter((key) => !key.endsWith("/")) : this.#objects.below(folder);
  }

  async hash(key: string, signal?: AbortSignal, isThorough = false): Promise<string | undefined> {
    if (isThorough) return this.#reader.hashByReading(this.#prefix + key, signal);
    return this.#reader.hash(this.#prefix + key, await this.#listed(key), signal);
  }

  async size(key: string): Promise<number | undefined> {
    return (await this.#reader.info(this.#prefix + key))?.size;
  }

  stamp(folder: string): Promise<string> {
    const state = this.#stateOf(folder || "_open");
    state.refresh();
    return state.etag();
  }

  /** Each ETag was read before a write of the state succeeded, so a former holder of the lease cannot win. */
  async #replaceListed(key: string, content: string): Promise<void> {
    for (let expected = (await this.#listed(key))?.etag; ; ) {
      const listed = await this.#objects.put(key, content, expected ?? null);
      if (listed) return this.#stateOf(key).writeLater([[key, listed]]);
      expected = (await this.#bucket.head(this.#prefix + key))?.etag;
      await this.#stateOf(key).write([]);
    }
  }

  async put(key: string, content: string, mayWait = false): Promise<void> {
    const begun = this.#releases.begunWith(key);
    if (begun) begun.set(key, assertPresent(await this.#objects.put(key, content)));
    else if (!stateFolderOf(key)) await this.#objects.put(key, content);
    else if (isListedObject(key)) await this.#replaceListed(key, content);
    else await this.#stateOf(key)[mayWait ? "writeLater" : "write"]([[key, content]]);
  }

  async flush(): Promise<void> {
    await mapConcurrently([...this.#states.values()], (state) => state.flush());
  }

  async putIfAbsent(key: string, content: string): Promise<boolean> {
    if (stateFolderOf(key))
      return this.#stateOf(key).update((entries) => (entries.has(key) ? undefined : [[key, content]]));
    await this.#checkServer();
    return (await this.#objects.put(key, content, null)) !== undefined;
  }

  append(key: string, text: string): Promise<void> {
    return this.#stateOf(key).write([[uniqueSuffix(), text]]);
  }

  move(from: string, to: string): Promise<boolean> {
    return this.#stateOf(from).update((entries) => {
      const keys = entries.has(from) ? [from] : keysBelow(entries, from);
      const moved = keys.map((key): Changes[number] => [to + key.slice(from.length), entries.get(key) ?? null]);
      return removal(keys)?.concat(moved);
    });
  }

  async delete(key: string, isDurable = false): Promise<void> {
    if (!stateFolderOf(key) || isListedObject(key)) await this.#bucket.delete(this.#prefix + key);
    if (stateFolderOf(key)) await this.#stateOf(key)[isDurable ? "write" : "writeLater"]([[key, null]]);
  }

  async createFolder(folder: string): Promise<void> {
    await this.#stateOf(folder).update((entries) => (entries.has(`${folder}/`) ? undefined : [[`${folder}/`, ""]]));
  }

  async deleteFolder(folder: string): Promise<void> {
    const keys = await this.keys(folder);
    if (!stateFolderOf(folder)) return this.#objects.delete(keys);
    await this.#stateOf(folder).update((entries) => removal(keysBelow(entries, folder)));
    await this.#objects.delete(keys.filter((key) => isOfAttempt(key) && isListedObject(key)));
  }

  async deleteFolderIfEmpty(folder: string): Promise<void> {
    if (!stateFolderOf(folder)) return;
    await this.#stateOf(folder).update((entries) => {
      const keys = keysBelow(entries, folder);
      return keys.join() === `${folder}/` ? removal(keys) : undefined;
    });
  }

  localFiles(objects: readonly { key: string; sha256?: string }[], signal?: AbortSignal): Promise<string[]> {
    return mapConcurrently(objects, ({ key, sha256: hash }) => this.#reader.file(this.#prefix + key, hash, signal));
  }

  async putFile<T>(key: string, write: (file: string) => Promise<T>, _: boolean, signal?: AbortSignal): Promise<T> {
    const file = this.#cache.newFile();
    const result = await write(file);
    const uploading = this.#bucket.upload(this.#prefix + key, file, { signal });
    const [hash, etag = ""] = await Promise.all([sha256OfFile(file, signal), uploading]);
    const listed = { etag, sha256: hash, bytes: statSync(file).size };
    this.#cache.add(file, this.describe(key), hash);
    this.#written.set(key, listed);
    const begun = this.#releases.begunWith(key)?.set(key, listed);
    if (!begun && stateFolderOf(key)) await this.#stateOf(key).writeLater([[key, listed]]);
    return result;
  }

  async persist(key: string): Promise<{ sha256: string; bytes: number }> {
    const { etag, ...written } = assertPresent(this.#written.get(key));
    return written;
  }

  /** Who may read an object is decided by the bucket's policy. */
  async restrict(): Promise<void> {}

  async isUnrestricted(): Promise<boolean> {
    return false;
  }

  async beginFolder(folder: string): Promise<NewFolder> {
    return this.#releases.begin(folder);
  }

  commitFolder(folder: string, name: string, content: string): Promise<void> {
    return this.#releases.commit(folder, name, content);
  }

  finishFolder(folder: string): Promise<void> {
    return this.#releases.finish(folder);
  }

  async abortFolder(folder: string): Promise<void> {
    this.#releases.abort(folder);
  }

  retractFolder(folder: string): Promise<void> {
    return this.deleteFolder(folder);
  }

  async openLeases(database?: Database): Promise<Leases> {
    // The first write waits for the result.
    this.#checkServer().catch(() => undefined);
    return new BucketLeases(this.#bucket, `${this.#prefix}_locks`, this.#stateAt, database);
  }

  localFolders(): string[] {
    return [this.#cache.folder];
  }

  describe(key: string): string {
    return this.#objects.url(key);
  }
}
