import { mapConcurrently } from "../base/async.js";
import { DataRaftError } from "../base/errors.js";
import { uniqueSuffix } from "../base/files.js";
import type { ObjectStore } from "../storage/object-store.js";
import { appendEntry, entriesIn } from "./log.js";
import { addMarker, markersIn } from "./markers.js";
import { readRecord, writeRecord } from "./record-file.js";
import type { ProductStatus, RunReport, Validation } from "./records/run-report.js";

/** What the index knows of one product in one run. */
export interface RunEntry {
  run_id: string;
  command: RunReport["command"];
  business_date: string;
  finished_at: string;
  status: ProductStatus;
  validation: Validation;
  release: string | null;
  definition_sha256: string;
}

/** A run that has not been closed, and the lock that it holds while its process runs. */
export interface OpenRun {
  runId: string;
  lock: string;
}

/** Whether the run checked the product's rows or found them unchanged. A retry and a rollback only deliver. */
export function isChecked({ validation, command }: RunEntry): boolean {
  return validation !== "unvalidated" && (command === "run" || command === "publish");
}

export function newRunId(now: Date): string {
  return `${now.toISOString().replace(/[-:.]/g, "")}-${uniqueSuffix().slice(0, 6)}`;
}

function* withoutRepeats(entries: Iterable<RunEntry>): Generator<RunEntry> {
  const seen = new Set<string>();
  for (const entry of entries) {
    if (!seen.has(entry.run_id)) yield entry;
    seen.add(entry.run_id);
  }
}

export class Runs {
  constructor(private readonly objects: ObjectStore) {}

  #key(runId: string): string {
    return `_runs/${runId}.json`;
  }

  async find(runId: string): Promise<RunReport | undefined> {
    return /^[\w-]+$/.test(runId)
      ? readRecord<RunReport>(this.objects, this.#key(runId), ["run_id", "products"])
      : undefined;
  }

  async read(runId: string): Promise<RunReport> {
    const report = await this.find(runId);
    if (!report)
      throw new DataRaftError(
        "usage",
        `No run has the id ${runId}.`,
        "`dataraft history PRODUCT` lists a product's runs.",
      );
    return report;
  }

  async open(report: RunReport, lock: string): Promise<void> {
    await addMarker(this.objects, "_open", [report.run_id, lock]);
    await writeRecord(this.objects, this.#key(report.run_id), report);
  }

  async openRuns(): Promise<OpenRun[]> {
    return (await markersIn(this.objects, "_open")).map(([runId = "", lock = ""]) => ({ runId, lock }));
  }

  /** This is idempotent, because recovery repeats it after a kill. Without a report, the run had not begun. */
  async close({ runId, lock }: OpenRun, report?: RunReport): Promise<void> {
    await Promise.all([
      this.objects.flush(),
      report && writeRecord(this.objects, this.#key(runId), report),
      mapConcurrently(report?.products ?? [], ({ id }) => this.objects.prefetch([this.#logOf(id)])),
    ]);
    await mapConcurrently(report?.products ?? [], async ({ id, status, validation, release, definition_sha256 }) => {
      const { command, business_date, finished_at } = report as RunReport;
      await appendEntry(this.objects, this.#logOf(id), {
        run_id: runId,
        command,
        business_date,
        finished_at,
        status,
        validation,
        release,
        definition_sha256,
      });
    });
    await this.objects.delete(`_open/${runId}.${lock}`);
  }

  #logOf(product: string): string {
    return `_history/${product}.jsonl`;
  }

  /** Newest first. */
  async of(product: string): Promise<Iterable<RunEntry>> {
    return withoutRepeats(await entriesIn(this.objects, this.#logOf(product)));
  }

  async latest(product: string, wanted: (entry: RunEntry) => boolean = () => true): Promise<RunEntry | undefined> {
    for (const entry of await this.of(product)) if (wanted(entry)) return entry;
    return undefined;
  }
}
