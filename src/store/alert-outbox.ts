// What alerts store: the findings of commands, and for each destination its incidents and its unsent messages.
import type { AlertKind } from "../spec/schema/alert.js";
import { Outbox } from "./outbox.js";
import { readRecord, writeRecord } from "./record-file.js";
import type { Store } from "./store.js";

/** What an incident is about. */
export interface Subject {
  /** `deadline` and `freshness` are the two parts of a port's SLA. */
  topic: "specs" | "publication" | "delivery" | "warnings" | "deadline" | "freshness";
  product?: string;
  port?: string;
}

/** What is wrong. It has names and counts, but no value from the data. */
export interface Trouble {
  kind: AlertKind;
  /** A product's or an SLA's status, `warning`, or `invalid` for the specs. */
  status: string;
  checks?: { name: string; failed: number; total: number }[];
  reasons?: string[];
  /** The selected products that were skipped because of it. */
  skipped?: string[];
  commands: string[];
}

/** What one command found out about one subject. Without `trouble`, all is well for that date. */
export interface Finding extends Subject {
  date?: string;
  runId?: string;
  release?: string;
  trouble?: Trouble;
  /** Trouble with the same cause on another date is the same incident. */
  cause?: string;
  /** The product was only built for another one, which says nothing about its own publication. */
  isUpstream?: boolean;
  /** The other dates whose incidents end too. */
  alsoEnds?: "earlier" | "all";
}

export interface Incident extends Subject {
  id: string;
  kind: AlertKind;
  /** The dates that have had the trouble, and have not been put right. */
  dates: string[];
  /** The statuses and warnings that the destination has been told of. */
  told: string[];
  cause?: string;
  isUpstream?: boolean;
  /** An ended incident is kept while a repeated command could find the same trouble again. */
  hasEnded?: boolean;
}

/** An incident has begun or ended. */
export interface Change {
  state: "began" | "ended";
  incident: Incident;
  finding: Finding;
}

export interface AlertMessage {
  /** It stays the same if the message is sent again. */
  id: string;
  project: string;
  changes: Change[];
}

export interface IncidentRecord {
  incidents: Incident[];
  /** The entries of findings that were applied last. A kill may have left them in their outbox. */
  applied: string[];
}

/** A catalog's key has no dot. */
export const ALERT_PREFIX = "alert.";

export function findingsOutbox(store: Store): Outbox<Finding[]> {
  return new Outbox(store, `${ALERT_PREFIX}findings`);
}

export class AlertOutbox extends Outbox<AlertMessage> {
  readonly #key = `${this.folder}/incidents.json`;

  async incidents(): Promise<IncidentRecord> {
    type Stored = IncidentRecord & { format_version: number };
    const stored = await readRecord<Stored>(this.store.objects, this.#key, ["incidents", "applied"]);
    return stored ?? { incidents: [], applied: [] };
  }

  saveIncidents(record: IncidentRecord): Promise<void> {
    return writeRecord(this.store.objects, this.#key, record);
  }

  forgetIncidents(): Promise<void> {
    return this.store.objects.delete(this.#key);
  }
}
