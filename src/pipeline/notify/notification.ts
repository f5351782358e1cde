// The types that a run and its notifier share.
import type { Graph } from "../../graph/graph.js";
import type { DataInput } from "../../spec/definitions.js";
import type { RunReport } from "../../store/records/run-report.js";
import type { WriterOptions } from "../shared/context.js";

/** What happened to one catalog's events in this command. */
export interface CatalogOutcome {
  /** Its adapter and its place. */
  catalog: string;
  sent: number;
  /** Still in the outbox. */
  waiting: number;
  /** Refused by the catalog, now or earlier. */
  refused: number;
}

/** What happened to the messages of one entry of `alerts` in this command. */
export interface AlertOutcome {
  /** Its number in the list, and its service. */
  alert: string;
  sent: number;
  waiting: number;
}

/** Added to a command's result if the project has catalogs, alerts or hooks. It is known after the records are closed. */
export interface Announced {
  catalogs?: CatalogOutcome[];
  alerts?: AlertOutcome[];
  warnings?: string[];
}

export interface NotificationContext extends WriterOptions {
  command: "publish" | "backfill" | "retry" | "rollback";
  /** The run that a retry is limited to. */
  run?: string;
}

/** Facts that are not in a run's record. A killed run has none, and a retry with broken specs has no graph. */
export interface RunDetails {
  graph?: Graph;
  swaps?: ReadonlyMap<DataInput, string>;
}

export interface Notifier {
  /** Stores the run's events and its hook, just before its record is closed. Returns warnings. */
  enqueue(report: RunReport, details: RunDetails): Promise<string[]>;
  /** Called once the record is closed and the run's locks are released. */
  runHooks(report: RunReport): Promise<void>;
}
