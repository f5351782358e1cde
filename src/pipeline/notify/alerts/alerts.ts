// A command stores its findings. One process at a time then applies them, in order, to each destination's incidents,
// and stores a message if any began or ended. Every step can be repeated after a kill.
import { isDeepStrictEqual } from "node:util";
import { flatMapAsync, someAsync } from "../../../base/async.js";
import { problemOf, unavailable } from "../../../base/errors.js";
import { sha256 } from "../../../base/hash.js";
import { count } from "../../../base/words.js";
import type { Graph } from "../../../graph/graph.js";
import type { AlertDestination, Settings } from "../../../spec/project-settings.js";
import {
  ALERT_PREFIX,
  type AlertMessage,
  AlertOutbox,
  type Finding,
  findingsOutbox,
  type IncidentRecord,
} from "../../../store/alert-outbox.js";
import { Outbox, type OutboxEntry } from "../../../store/outbox.js";
import { DamagedRecord } from "../../../store/record-file.js";
import type { RunReport } from "../../../store/records/run-report.js";
import { newRunId } from "../../../store/runs.js";
import type { Store } from "../../../store/store.js";
import { storeOf } from "../../shared/store.js";
import type { AlertOutcome, Announced } from "../notification.js";
import { adoptOutboxes } from "../outboxes.js";
import { Sender } from "../sender.js";
import { runFindings } from "./findings.js";
import { Incidents } from "./incidents.js";
import { post, urlOf } from "./post.js";

/** In seconds. Another process holds the lock of the findings only while it writes a few records. */
const FINDINGS_LOCK_WAIT = 10;
const TIMEOUTS = { lock: 2, total: 30 };

interface Destination extends AlertDestination {
  /** Its name in messages, which must not show the URL. */
  label: string;
  outbox: AlertOutbox;
}

export class Alerts {
  readonly #findings: Outbox<Finding[]>;
  readonly #destinations: Destination[];
  readonly #warnings: string[] = [];

  constructor(
    private readonly settings: Settings,
    private readonly store: Store,
  ) {
    this.#findings = findingsOutbox(store);
    this.#destinations = settings.alerts.map((destination, index) => ({
      ...destination,
      label: `${index + 1} (${destination.service})`,
      outbox: new AlertOutbox(store, `${ALERT_PREFIX}${destination.service}-${sha256(destination.url).slice(0, 12)}`),
    }));
  }

  /** Returns the warnings of `work`. A failure of alerts never fails a command. */
  async #attempt(failure: string, work: () => Promise<void>): Promise<string[]> {
    await work().catch((error: unknown) => this.#warnings.push(`${failure} ${problemOf(error).message}`));
    return this.#warnings.splice(0);
  }

  /** Gives a destination whose URL was corrected its earlier incidents and messages. */
  async #openOutboxes(): Promise<void> {
    const { store, settings } = this;
    const listed = this.#destinations.map(({ outbox }) => outbox);
    const keys = (await Outbox.keys(store)).filter((key) => key.startsWith(ALERT_PREFIX) && key !== this.#findings.key);
    const stored = keys.map((key) => new AlertOutbox(store, key));
    for (const outbox of await adoptOutboxes(listed, stored)) {
      await outbox.forgetIncidents();
      await outbox.removeIfEmpty();
      if (!(await outbox.isEmpty()))
        this.#warnings.push(
          `${outbox.describe(settings.root, "all")} has alerts for a URL that is no longer listed. List it again, or delete the folder.`,
        );
    }
    for (const outbox of listed) if (!keys.includes(outbox.key)) await outbox.create();
  }

  /** A damaged record must not stop all later alerts. */
  async #unlessDamaged<T>(reading: Promise<T>): Promise<T | undefined> {
    return reading.catch((error: unknown) => {
      if (!(error instanceof DamagedRecord)) throw error;
      this.#warnings.push(`${error.message} An alert may be lost or repeated.`);
      return undefined;
    });
  }

  async #incidentsOf({ outbox }: Destination): Promise<IncidentRecord> {
    return (await this.#unlessDamaged(outbox.incidents())) ?? { incidents: [], applied: [] };
  }

  /** Most runs change nothing, and so need no write and no lock. */
  async #mayMatter(findings: Finding[]): Promise<boolean> {
    if (!(await this.#findings.isEmpty())) return true;
    return someAsync(this.#destinations, async (destination) => {
      const before = (await this.#incidentsOf(destination)).incidents;
      const incidents = new Incidents(before, destination.on);
      incidents.apply(findings, "");
      return !isDeepStrictEqual(before, JSON.parse(JSON.stringify(incidents.list())));
    });
  }

  #add(source: Pick<RunReport, "run_id" | "finished_at">, find: () => Promise<Finding[]>): Promise<string[]> {
    return this.#attempt("No alert could be stored.", async () => {
      await this.#openOutboxes();
      // A killed run may have stored findings for an ending that it did not reach.
      await this.#findings.discard(source.run_id);
      const findings = await find();
      if (await this.#mayMatter(findings)) await this.#findings.add(source, [findings]);
    });
  }

  /** The run must still be open. Returns warnings. */
  addRun(report: RunReport, isBackfill = false, graph?: Graph): Promise<string[]> {
    return this.#add(report, () => runFindings(this.store, report, isBackfill, graph));
  }

  /** For a command that has no run. Returns warnings. */
  add(findings: Finding[]): Promise<string[]> {
    const now = new Date();
    return this.#add({ run_id: newRunId(now), finished_at: now.toISOString() }, async () => findings);
  }

  async #apply(destination: Destination, batch: readonly { entry: OutboxEntry; findings: Finding[] }[]): Promise<void> {
    const { outbox, on } = destination;
    const before = await this.#incidentsOf(destination);
    const fresh = batch.filter(({ entry }) => !before.applied.includes(entry.name));
    const incidents = new Incidents(before.incidents, on);
    for (const { entry, findings } of fresh) incidents.apply(findings, entry.runId);
    const { changes } = incidents;
    const [first] = fresh;
    // The name comes from the findings, so a repeat after a kill replaces this message.
    if (first && changes.length)
      await outbox.put(first.entry.name, { id: first.entry.runId, project: this.settings.name, changes });
    await outbox.saveIncidents({ incidents: incidents.list(), applied: batch.map(({ entry }) => entry.name) });
  }

  async #applyFindings(): Promise<void> {
    const outbox = this.#findings;
    if (!(await outbox.waiting()).length) return;
    const locks = await this.store.openLocks();
    try {
      if (!(await locks.take(outbox.lock, performance.now() + FINDINGS_LOCK_WAIT * 1000)))
        throw unavailable("Another process is preparing them.");
      const batch = await flatMapAsync(await outbox.waiting(), async (entry) => ({
        entry,
        findings: (await this.#unlessDamaged(outbox.read(entry))) ?? [],
      }));
      for (const destination of batch.length ? this.#destinations : []) await this.#apply(destination, batch);
      for (const { entry } of batch) await outbox.remove(entry);
    } finally {
      await locks.close();
    }
  }

  async #sendTo(destination: Destination, signal?: AbortSignal): Promise<AlertOutcome> {
    const { label, outbox, timeout } = destination;
    const send = (message: AlertMessage, stop: AbortSignal): Promise<void> => post(destination, message, stop);
    const sender = new Sender(outbox, send, { store: this.store, timeouts: { ...TIMEOUTS, event: timeout }, signal });
    await sender.run();
    const waiting = (await outbox.waiting()).length;
    this.#warnings.push(...sender.refusals);
    if (sender.stopReason && waiting)
      this.#warnings.push(
        `Alert ${label} has ${count(waiting, "message")} waiting for \`dataraft retry\`. ${sender.stopReason}`,
      );
    // An unset variable is reported now, and not only when there is an incident.
    else this.#warnings.push(...problemsOf(destination));
    return { alert: label, sent: sender.sent, waiting };
  }

  /** An interrupted command still sends the alert about that. A second interruption stops it. */
  async send(signal?: AbortSignal): Promise<Announced> {
    let alerts: AlertOutcome[] = [];
    const warnings = await this.#attempt("No alert was sent.", async () => {
      await this.#openOutboxes();
      await this.#applyFindings();
      const stop = signal?.aborted ? undefined : signal;
      alerts = await Promise.all(this.#destinations.map((destination) => this.#sendTo(destination, stop)));
    });
    return { alerts, warnings };
  }
}

function problemsOf(destination: Destination): string[] {
  try {
    urlOf(destination);
    return [];
  } catch (error) {
    const { message, remedy } = problemOf(error);
    return [`Alert ${destination.label} cannot be used. ${message} ${remedy}`];
  }
}

export async function alertWithoutRun(
  settings: Settings,
  findings: Finding[],
  signal?: AbortSignal,
): Promise<Announced> {
  const alerts = new Alerts(settings, storeOf(settings));
  const warnings = await alerts.add(findings);
  const sending = await alerts.send(signal);
  return { ...sending, warnings: [...new Set([...warnings, ...(sending.warnings ?? [])])] };
}
