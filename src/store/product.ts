import { flatMapAsync } from "../base/async.js";
import { DataRaftError } from "../base/errors.js";
import { sha256 } from "../base/hash.js";
import type { ObjectStore } from "../storage/object-store.js";
import { DamagedRecord, parseRecord } from "./record-file.js";
import type { Manifest } from "./records/manifest.js";
import type { ClusterTables } from "./tables.js";

export const MANIFEST = "manifest.json";
/** The subfolder of a release for files that are not part of its table. */
export const INTERNAL = "_internal";
const MANIFEST_KEYS = ["release", "business_date", "definition", "columns", "files", "checks", "previous"] as const;

export function isDataFile(name: string): boolean {
  return /^[^.].*\.parquet$/.test(name);
}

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

  /** Call this before reading many manifests one by one. */
  prefetch(ids: readonly string[]): Promise<void> {
    return this.objects.prefetch(ids.map((id) => this.key(id, MANIFEST)));
  }

  /** A later read of a single record sees what other writers have done until now. */
  refresh(): void {
    this.objects.refresh(this.product);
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

  /** `path` is as a manifest has it. */
  fileKey(release: string, path: string): string {
    return path.startsWith("../") ? this.key(path.slice("../".length)) : this.key(release, path);
  }

  /** Local files for the engine, with the data that the manifest lists. Other files in the folder are ignored. */
  paths({ release, files }: Pick<Manifest, "release" | "files">): Promise<string[]> {
    return this.objects.localFiles(files.map(({ path, sha256 }) => ({ key: this.fileKey(release, path), sha256 })));
  }

  /** The data files that are in a release's own folder. */
  dataKeys(id: string): Promise<string[]> {
    return flatMapAsync([this.key(id), this.key(id, INTERNAL)], async (folder) =>
      (await this.objects.list(folder)).flatMap((name) => (isDataFile(name) ? `${folder}/${name}` : [])),
    );
  }
}
