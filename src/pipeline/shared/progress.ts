import type { ProductReport } from "../../store/records/run-report.js";

/** The events by which a long operation reports its progress. */
export type Progress =
  | { type: "plan"; products: string[] }
  | { type: "step"; product: string; doing: string; isWaiting?: boolean }
  | { type: "done"; report: ProductReport }
  /** A backfill begins its next date. */
  | { type: "date"; product: string; businessDate: string; done: number; total: number };

/** What every operation that uses the engine accepts. */
export interface WorkOptions {
  /** Stops the work promptly. A run then cleans up, and closes its record. */
  signal?: AbortSignal;
  /** For example `512MB`. Above this limit, the engine spills to the scratch folder. */
  memoryLimit?: string;
  /** Seconds to wait for an input file that is being written. Default: 60. */
  wait?: number;
  /** When the work was asked for, in milliseconds since 1970. A file that has changed since then is still growing. */
  startedAt?: number;
  onProgress?(event: Progress): void;
}
