import { rmSync } from "node:fs";
import { join } from "node:path";
import { DataRaftError } from "../base/errors.js";
import { uniqueSuffix } from "../base/files.js";
import { appendEntry, entriesIn } from "./log.js";
import { addMarker, markersIn } from "./markers.js";
import { readRecord, writeRecord } from "./record-file.js";
import type { ProductStatus, RunReport, Validation } from "./records.js";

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

/** A run that has begun and not been closed, and the lock that it holds while it lives. */
export interface OpenRun {
  runId: string;
  lock: string;
}

/** The run judged the product's rows, or found them unchanged; a retry and a rollback only deliver. */
export function isChecked({ validation, command }: RunEntry): boolean {
  return validation !== "unvalidated" && (command === "run" || command === "publish");
}

export function newRunId(now: Date): string {
  return `${now.toISOString().replace(/[-:.]/g, "")}-${uniqueSuffix().slice(0, 6)}`;
}

export class Runs {
  constructor(private readonly store: string) {}

  #path(runId: string): string {
    return join(this.store, "_runs", `${runId}.json`);
  }

  find(runId: string): RunReport | undefined {
    return /^[\w-]+$/.test(runId) ? readRecord<RunReport>(this.#path(runId), ["run_id", "products"]) : undefined;
  }

  read(runId: string): RunReport {
    const report = this.find(runId);
    if (!report)
      throw new DataRaftError(
        "usage",
        `No run has the id ${runId}.`,
        "`dataraft history PRODUCT` lists a product's runs.",
      );
    return report;
  }

  open(report: RunReport, lock: string): void {
    addMarker(join(this.store, "_open"), [report.run_id, lock]);
    writeRecord(this.#path(report.run_id), report);
  }

  openRuns(): OpenRun[] {
    return [...markersIn(join(this.store, "_open"))].map(([runId = "", lock = ""]) => ({ runId, lock }));
  }

  /** Safe to repeat, as recovery does after a kill in the middle of it. Without a report, the run had not begun. */
  close({ runId, lock }: OpenRun, report?: RunReport): void {
    if (report) writeRecord(this.#path(runId), report);
    for (const { id, status, validation, release, definition_sha256 } of report?.products ?? []) {
      const { command, business_date, finished_at } = report as RunReport;
      appendEntry(this.#logOf(id), {
        run_id: runId,
        command,
        business_date,
        finished_at,
        status,
        validation,
        release,
        definition_sha256,
      });
    }
    rmSync(join(this.store, "_open", `${runId}.${lock}`), { force: true });
  }

  #logOf(product: string): string {
    return join(this.store, "_history", `${product}.jsonl`);
  }

  /** Newest first. */
  *of(product: string): Generator<RunEntry> {
    const seen = new Set<string>();
    for (const entry of entriesIn<RunEntry>(this.#logOf(product))) {
      if (!seen.has(entry.run_id)) yield entry;
      seen.add(entry.run_id);
    }
  }

  latest(product: string, wanted: (entry: RunEntry) => boolean = () => true): RunEntry | undefined {
    for (const entry of this.of(product)) if (wanted(entry)) return entry;
    return undefined;
  }
}
