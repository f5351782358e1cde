import { filterAsync } from "../base/async.js";
import { StorageError } from "../base/errors.js";
import { withoutSecrets } from "../base/secrets.js";
import type { ObjectStore } from "../storage/object-store.js";
import { STATE } from "../storage/s3/layout.js";
import { writeCurrent } from "./current-file.js";
import { abortCommit, decisionOf } from "./group-commits.js";
import { addMarker, markersIn } from "./markers.js";
import { ProductStore } from "./product.js";
import { highest, type ReleaseEntry, releaseId, releaseNumber } from "./rank.js";
import { readRecord, tryRead, writeRecord } from "./record-file.js";
import type { Manifest } from "./records/manifest.js";
import type { ClusterTables } from "./tables.js";

export interface Withdrawal {
  release: string;
  /** Null if the release's manifest could not be read. */
  fingerprint: string | null;
  /** The rollback's target and its run. */
  to: string;
  run_id: string;
  at: string;
  by: string;
  /** While a group is being rolled back: the commit on which this withdrawal depends. */
  commit?: string;
}

interface WithdrawalRecord {
  format_version: number;
  releases: Withdrawal[];
}

export const COPYING = "_copying";

/** It is thrown when the releases are used, so that `store copy` can take the lock of its own unfinished copy. */
class IncompleteCopy extends StorageError {}

/** With one of these names in it, a product's folder may lack records, such as those of a rollback. */
const INCOMPLETE = {
  [COPYING]: ["is a copy that has not been finished", "Run `dataraft store copy` again."],
  [STATE]: ["was downloaded from a bucket by hand", "Delete it, and use `dataraft store copy`."],
} as const;

/** Delays an error until the value is used, so that a damaged record affects only the callers that need it. */
function settle<T>(reading: Promise<T>): Promise<() => T> {
  return reading.then(
    (value) => () => value,
    (error: unknown) => {
      if (error instanceof StorageError && !(error instanceof IncompleteCopy)) throw error;
      return () => {
        throw error;
      };
    },
  );
}

/** A snapshot of one product's releases. It is read once, so a writer takes it with `takeOver`. */
export class Releases extends ProductStore {
  #entries!: () => ReleaseEntry[];
  /** Releases that are not in the index: their run was killed, or they were copied here without it. */
  #unindexed: ReleaseEntry[] = [];
  /** Folders that a group's publication has put in place, but has not committed. */
  readonly #uncommitted = new Map<string, string | undefined>();
  /** The commits of groups that have been neither made nor aborted. */
  readonly #undecided = new Set<string>();
  /** The error that made a release's business date unreadable. */
  #unranked?: unknown;
  #withdrawals!: () => Map<string, Withdrawal>;
  #pruned!: () => Set<string>;
  /** The number of releases and withdrawals that were read. */
  changes = 0;

  static async load(objects: ObjectStore, product: string, tables: ClusterTables): Promise<Releases> {
    const releases = new Releases(objects, product, tables);
    releases.refresh();
    releases.#withdrawals = await settle(releases.#readWithdrawals());
    releases.#entries = await settle(releases.#readEntries());
    releases.#pruned = await settle(markersIn(objects, releases.key("_pruned")).then((ids) => new Set(ids.flat())));
    return releases;
  }

  /** For a writer that has just taken the product's lock. It first decides the commits that the one before left open. */
  static async takeOver(objects: ObjectStore, product: string, tables: ClusterTables): Promise<Releases> {
    const releases = await Releases.load(objects, product, tables);
    if (!releases.#undecided.size && !releases.#uncommitted.size) return releases;
    for (const commit of releases.#undecided) await abortCommit(objects, commit);
    for (const [id, commit] of releases.#uncommitted)
      if (!(await releases.#isCommitted(commit))) await objects.retractFolder(releases.key(id));
    // The writer before may have made its commit since the first reading.
    return Releases.load(objects, product, tables);
  }

  async #isCommitted(groupCommit: string | undefined): Promise<boolean> {
    const decision = groupCommit ? await decisionOf(this.objects, groupCommit) : "committed";
    if (groupCommit && !decision) this.#undecided.add(groupCommit);
    return decision === "committed";
  }

  async #readWithdrawals(): Promise<Map<string, Withdrawal>> {
    const record = await readRecord<WithdrawalRecord>(this.objects, this.key("_withdrawn.json"), ["releases"]);
    const done = await filterAsync(record?.releases ?? [], async ({ commit }) => this.#isCommitted(commit));
    this.changes += done.length;
    return new Map(done.map(({ commit, ...one }) => [one.release, one]));
  }

  async #readEntries(): Promise<ReleaseEntry[]> {
    const entries = new Map<string, ReleaseEntry>();
    const index = await markersIn(this.objects, this.key("_index"));
    for (const [id = "", businessDate = "", deliveredDate = "", manifestSha256 = "", sourceHash] of index)
      entries.set(id, { id, businessDate, deliveredDate, manifestSha256, sourceHash });
    const names = await this.objects.list(this.product);
    for (const [name, [problem, remedy]] of Object.entries(INCOMPLETE))
      if (names.includes(name))
        throw new IncompleteCopy(`${withoutSecrets(this.objects.describe(this.product))} ${problem}.`, remedy);
    for (const id of names.filter((name) => /^v\d{6,}$/.test(name) && !entries.has(name))) {
      try {
        const [manifest, hash] = await this.read(id);
        if (await this.#isCommitted(manifest.group?.commit)) entries.set(id, this.#unindexedEntry(manifest, hash));
        else this.#uncommitted.set(id, manifest.group?.commit);
      } catch (error) {
        if (error instanceof StorageError) throw error;
        // A writer has just discarded it.
        if (!(await this.objects.exists(this.key(id)))) continue;
        entries.set(id, { id, businessDate: "", deliveredDate: "", manifestSha256: "" });
        this.#unranked ??= error;
      }
    }
    this.changes += entries.size;
    return [...entries.values()].sort((a, b) => a.id.length - b.id.length || (a.id < b.id ? -1 : 1));
  }

  /** All releases, oldest first, including those with a missing folder or an unknown date. */
  known(): ReleaseEntry[] {
    return this.#entries();
  }

  #unindexedEntry(manifest: Manifest, manifestSha256: string): ReleaseEntry {
    const { release: id, business_date: businessDate, delivered_date: deliveredDate, source_hash } = manifest;
    const entry = { id, businessDate, deliveredDate, manifestSha256, sourceHash: source_hash };
    this.#unindexed.push(entry);
    return entry;
  }

  /** Oldest first. Throws if one cannot be ranked, since it may be the current one. */
  list(): ReleaseEntry[] {
    const entries = this.known();
    if (this.#unranked) throw this.#unranked;
    return entries;
  }

  /** The releases that no rollback has withdrawn, oldest first. */
  notWithdrawn(): ReleaseEntry[] {
    const withdrawn = this.withdrawals();
    return withdrawn.size ? this.list().filter(({ id }) => !withdrawn.has(id)) : this.list();
  }

  find(id: string): ReleaseEntry | undefined {
    return this.list().findLast((entry) => entry.id === id);
  }

  current(): ReleaseEntry | undefined {
    return highest(this.notWithdrawn());
  }

  ofDate(businessDate: string): ReleaseEntry[] {
    return this.notWithdrawn().filter((entry) => entry.businessDate === businessDate);
  }

  /** The highest-ranked release on or before the date; with `before`, among those committed before that one. */
  latest(businessDate: string, before?: string): ReleaseEntry | undefined {
    const limit = before ? releaseNumber(before) : Infinity;
    return highest(
      this.notWithdrawn().filter((entry) => entry.businessDate <= businessDate && releaseNumber(entry.id) < limit),
    );
  }

  /** The last release of the latest date that was published, on or before this date. */
  lastDelivery(businessDate: string): ReleaseEntry | undefined {
    const earlier = this.notWithdrawn().filter(({ deliveredDate }) => deliveredDate <= businessDate);
    return highest(earlier, ({ deliveredDate }) => deliveredDate);
  }

  baseline({ businessDate, id }: ReleaseEntry): ReleaseEntry | undefined {
    return this.latest(businessDate, id);
  }

  nextId(): string {
    return releaseId(releaseNumber(this.list().at(-1)?.id ?? "v0") + 1);
  }

  /** Adds a release that has just been committed to the list. */
  add(manifest: Manifest, manifestSha256: string): void {
    this.list().push(this.#unindexedEntry(manifest, manifestSha256));
  }

  /**
   * Shows the committed releases to other tools, and adds them to the index, which prevents the number of a deleted release
   * from being used again. The index comes last, so that the next writer repeats this after a kill.
   */
  async index(): Promise<void> {
    this.list();
    const unindexed = this.#unindexed.splice(0);
    await Promise.all([
      ...unindexed.map(({ id }) => this.objects.finishFolder(this.key(id))),
      writeCurrent(this, this.current()?.id, unindexed.length > 0),
    ]);
    for (const { id, businessDate, deliveredDate, manifestSha256, sourceHash } of unindexed) {
      const fields = [id, businessDate, deliveredDate, manifestSha256, sourceHash ?? []].flat();
      await addMarker(this.objects, this.key("_index"), fields, true);
    }
  }

  /** The withdrawals, by release id. */
  withdrawals(): Map<string, Withdrawal> {
    return this.#withdrawals();
  }

  /** In one write, so that a kill withdraws all of them or none. With `commit`, they count only once that is made. */
  async withdraw(more: readonly Withdrawal[], commit?: string): Promise<void> {
    await writeRecord(this.objects, this.key("_withdrawn.json"), {
      releases: [...this.withdrawals().values(), ...more.map((one) => ({ ...one, commit }))],
    });
    for (const one of commit ? [] : more) this.withdrawals().set(one.release, one);
    if (!commit) await writeCurrent(this, this.current()?.id, true);
  }

  isPruned(id: string): boolean {
    return this.#pruned().has(id);
  }

  /** Changes when the product's records or the files of its current release do. */
  async stamp(): Promise<string> {
    const current = await tryRead(() => this.current());
    const records = await this.objects.stamp(this.product, (name) => name.startsWith("_"));
    return (
      records +
      (current instanceof Error ? current.message : current && (await this.objects.stamp(this.key(current.id))))
    );
  }
}
