// The events that are waiting to be sent: a folder for each recipient, and a file for each event.
import { displayPath } from "../storage/local/locate.js";
import { markersIn } from "./markers.js";
import { readRecord, writeRecord } from "./record-file.js";
import type { RunReport } from "./records/run-report.js";
import type { Store } from "./store.js";

export interface OutboxEntry {
  /** The file's name, which sorts by the end of its run and then by its place in that run. */
  name: string;
  runId: string;
  isRefused: boolean;
}

export class Outbox<Event> {
  protected readonly folder: string;
  private readonly refusedFolder: string;
  /** Held while sending. */
  readonly lock: string;

  constructor(
    protected readonly store: Store,
    readonly key: string,
  ) {
    this.folder = `_outbox/${key}`;
    this.refusedFolder = `${this.folder}/refused`;
    this.lock = `catalog-${key}`;
  }

  static async keys(store: Store): Promise<string[]> {
    return (await store.objects.list("_outbox")).filter((key) => !key.startsWith("."));
  }

  async #entries(isRefused: boolean): Promise<OutboxEntry[]> {
    const found = (await markersIn(this.store.objects, isRefused ? this.refusedFolder : this.folder)).filter(
      (fields) => fields[3] === "json",
    );
    return found.reverse().map((fields) => ({ name: fields.join("."), runId: fields[1] ?? "", isRefused }));
  }

  #key({ name, isRefused }: OutboxEntry): string {
    return `${isRefused ? this.refusedFolder : this.folder}/${name}`;
  }

  /** Oldest first. Events of an open run are left out: if the run is killed, recovery replaces them. */
  async waiting(): Promise<OutboxEntry[]> {
    const open = async (): Promise<string[]> => (await this.store.runs.openRuns()).map(({ runId }) => runId);
    // Open runs are read before and after. If a run closes during the listing, some of its events may be missed.
    const [before, entries, after] = [await open(), await this.#entries(false), await open()];
    return entries.filter(({ runId }) => !before.includes(runId) && !after.includes(runId));
  }

  async refused(): Promise<OutboxEntry[]> {
    return this.#entries(true);
  }

  /** For messages: where the events are kept, relative to the project's `root`. */
  describe(root: string, which: "all" | "refused"): string {
    return displayPath(root, this.store.objects.describe(which === "all" ? this.folder : this.refusedFolder));
  }

  async isEmpty(): Promise<boolean> {
    return !(await this.#entries(false)).length && !(await this.refused()).length;
  }

  create(): Promise<void> {
    return this.store.objects.createFolder(this.folder);
  }

  /** `name` is that of an entry, in this outbox or another. */
  put(name: string, event: Event): Promise<void> {
    return writeRecord(this.store.objects, `${this.folder}/${name}`, { event });
  }

  /** The run must still be open. */
  async add(
    { run_id, finished_at }: Pick<RunReport, "run_id" | "finished_at">,
    events: readonly Event[],
  ): Promise<void> {
    await this.create();
    for (const [index, event] of events.entries()) {
      const name = [finished_at?.replace(/[-:.]/g, ""), run_id, String(index).padStart(6, "0"), "json"].join(".");
      await this.put(name, event);
    }
  }

  async discard(runId: string): Promise<void> {
    for (const entry of await this.#entries(false)) if (entry.runId === runId) await this.remove(entry);
  }

  async read(entry: OutboxEntry): Promise<Event | undefined> {
    return (await readRecord<{ format_version: number; event: Event }>(this.store.objects, this.#key(entry), ["event"]))
      ?.event;
  }

  async remove(entry: OutboxEntry): Promise<void> {
    await this.store.objects.delete(this.#key(entry), true);
  }

  async markRefused(entry: OutboxEntry): Promise<void> {
    await this.store.objects.move(this.#key(entry), this.#key({ ...entry, isRefused: true }));
  }

  /** Another process may have done the same a moment before. */
  async adoptEventsOf(other: Outbox<Event>): Promise<void> {
    await this.store.objects.move(other.folder, this.folder);
  }

  /** Removes only empty folders, so no event can be lost. */
  async removeIfEmpty(): Promise<void> {
    for (const folder of [this.refusedFolder, this.folder]) await this.store.objects.deleteFolderIfEmpty(folder);
  }
}
