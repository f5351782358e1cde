// Removes the data of pruned releases. A file stays for as long as any other release needs it.
import { filterAsync, flatMapAsync } from "../base/async.js";
import { addMarker } from "./markers.js";
import { tryRead } from "./record-file.js";
import type { ClusterTable } from "./records/evidence.js";
import type { Releases } from "./releases.js";
import { filesOf } from "./standing-deliveries.js";

export class UnusedData {
  private constructor(
    private readonly releases: Releases,
    private readonly used: ReadonlySet<string>,
  ) {}

  /** `leaving` are about to be pruned. Throws if a manifest that may refer to other releases' files cannot be read. */
  static async open(releases: Releases, leaving: readonly string[], mayShare: boolean): Promise<UnusedData> {
    const used = new Set<string>();
    let damage: Error | undefined;
    let isShared = mayShare;
    if (leaving.length) await releases.prefetch(releases.list().map(({ id }) => id));
    for (const { id } of leaving.length ? releases.list() : []) {
      const manifest = await tryRead(() => releases.manifest(id));
      isShared ||= !(manifest instanceof Error) && Boolean(manifest.incremental);
      if (releases.isPruned(id) || leaving.includes(id)) continue;
      if (manifest instanceof Error) damage ??= manifest;
      else for (const { path } of await filesOf(releases, manifest)) used.add(releases.fileKey(id, path));
    }
    if (damage && isShared) throw damage;
    return new UnusedData(releases, used);
  }

  async #files(id: string): Promise<string[]> {
    return (await this.releases.dataKeys(id)).filter((key) => !this.used.has(key));
  }

  async #tables(id: string): Promise<ClusterTable[]> {
    const { releases } = this;
    if (await releases.objects.exists(releases.key("_dropped", id))) return [];
    const manifest = await tryRead(() => releases.manifest(id));
    return manifest instanceof Error ? [] : [manifest.table ?? [], manifest.incremental?.table ?? []].flat();
  }

  /** Those of the releases in which there is anything to remove. */
  withData(ids: readonly string[]): Promise<string[]> {
    return filterAsync(ids, async (id) => (await this.#files(id)).length || (await this.#tables(id)).length);
  }

  /** All are marked first, so that a kill never makes one look damaged. This is idempotent. */
  async prune(ids: readonly string[], signal?: AbortSignal): Promise<void> {
    const { releases } = this;
    for (const id of ids) await addMarker(releases.objects, releases.key("_pruned"), [id]);
    for (const key of await flatMapAsync(ids, (id) => this.#files(id))) await releases.objects.delete(key);
    for (const id of ids) {
      signal?.throwIfAborted();
      // A paused writer may have left files here after the release was committed.
      await releases.objects.finishFolder(releases.key(id));
      const tables = await this.#tables(id);
      for (const table of tables) await releases.tables.drop(table);
      if (tables.length) await addMarker(releases.objects, releases.key("_dropped"), [id]);
    }
  }
}
