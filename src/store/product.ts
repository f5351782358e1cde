import { mapAsync } from "../base/async.js";
import { DataRaftError } from "../base/errors.js";
import { sha256 } from "../base/hash.js";
import type { ObjectStore } from "../storage/object-store.js";
import { addMarker } from "./markers.js";
import { DamagedRecord, parseRecord, tryRead } from "./record-file.js";
import type { Manifest } from "./records.js";
import type { ClusterTables } from "./tables.js";

export const MANIFEST = "manifest.json";
const MANIFEST_KEYS = ["release", "business_date", "definition", "columns", "files", "checks", "previous"] as const;

/** One product's part of the store. Each call reads the storage; `Releases` adds a snapshot. */
export class ProductStore {
  constructor(
    readonly objects: ObjectStore,
    readonly product: string,
    readonly tables: ClusterTables,
  ) {}

  /** Only for the code in store/. */
  key(...parts: string[]): string {
    return [this.product, ...parts].join("/");
  }

  async hasManifest(id: string): Promise<boolean> {
    return this.objects.exists(this.key(id, MANIFEST));
  }

  async read(id: string): Promise<[Manifest, sha256: string]> {
    const key = this.key(id, MANIFEST);
    const bytes = await this.objects.get(key);
    if (!bytes)
      throw new DataRaftError(
        "unavailable",
        `The release ${this.product}@${id} has no manifest.`,
        "Restore it from a backup, or publish that date again.",
      );
    const path = this.objects.describe(key);
    const manifest = parseRecord<Manifest>(bytes.toString(), path, MANIFEST_KEYS);
    if (!Array.isArray(manifest.files) || manifest.release !== id) throw new DamagedRecord(path);
    return [manifest, sha256(bytes)];
  }

  async manifest(id: string): Promise<Manifest> {
    return (await this.read(id))[0];
  }

  /** Local files for the engine, with the data that the manifest lists. Other files in the folder are ignored. */
  paths({ release, files }: Pick<Manifest, "release" | "files">): Promise<string[]> {
    return mapAsync(files, ({ path }) => this.objects.localFile(this.key(release, path)));
  }

  /** The data files that a release's folder still has. */
  async dataFiles(id: string): Promise<string[]> {
    return (await this.objects.list(this.key(id))).filter((name) => /^[^.].*\.parquet$/.test(name));
  }

  async #tableOf(id: string): Promise<Manifest["table"]> {
    const manifest = await tryRead(() => this.manifest(id));
    return manifest instanceof Error ? undefined : manifest.table;
  }

  /** Whether prune would find anything to remove. */
  async hasData(id: string): Promise<boolean> {
    return (
      (await this.dataFiles(id)).length > 0 ||
      (!(await this.objects.exists(this.key("_dropped", id))) && Boolean(await this.#tableOf(id)))
    );
  }

  /** The release is marked first, so that a kill never makes it look damaged. This is idempotent. */
  async prune(id: string): Promise<void> {
    await addMarker(this.objects, this.key("_pruned"), [id]);
    for (const name of await this.dataFiles(id)) await this.objects.delete(this.key(id, name));
    const table = await this.#tableOf(id);
    if (!table) return;
    await this.tables.drop(table);
    await addMarker(this.objects, this.key("_dropped"), [id]);
  }
}
