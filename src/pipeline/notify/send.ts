// Sends the events in the outboxes: each catalog's events in order, and all catalogs in parallel.

import type { CatalogEvent } from "../../adapters/catalog.js";
import { adapterError } from "../../adapters/failure.js";
import { mapAsync } from "../../base/async.js";
import { DataRaftError, problemOf } from "../../base/errors.js";
import { hidePasswords, withoutSecrets } from "../../base/secrets.js";
import { count, list } from "../../base/words.js";
import type { Settings } from "../../spec/definitions.js";
import type { OutboxEntry } from "../../store/outbox.js";
import { DamagedRecord } from "../../store/record-file.js";
import type { RunReport } from "../../store/records.js";
import type { Store } from "../../store/store.js";
import type { CatalogOutcome, NotificationContext } from "./notification.js";
import { openOutboxes, type Recipient } from "./outboxes.js";

/** In seconds: to send one event, to wait for another sender's lock, and until no further event is started. */
interface Timeouts {
  event: number;
  lock: number;
  total: number;
}

interface SendOptions {
  root: string;
  store: Store;
  timeouts: Timeouts;
  /** Sends only the events of these runs, including those that were refused before. */
  only?: string[];
  signal?: AbortSignal;
}

function unavailable(message: string): DataRaftError {
  return new DataRaftError("unavailable", message);
}

class Sender {
  sent = 0;
  /** Why sending stopped. */
  stopReason?: string;
  /** The reasons why the catalog refused events. */
  readonly refusals = new Set<string>();
  /** The adapter's warnings about events that it sent. */
  readonly warnings = new Set<string>();

  constructor(
    readonly recipient: Recipient,
    private readonly options: SendOptions,
  ) {}

  #messageOf(error: unknown): string {
    const { message, remedy } = problemOf(error);
    return hidePasswords(withoutSecrets([message, remedy].filter(Boolean).join(" ")));
  }

  /** Stops at the timeout even if the adapter ignores its signal. */
  async #callAdapter(event: CatalogEvent): Promise<void> {
    const { endpoint } = this.recipient;
    const { root, timeouts, signal } = this.options;
    const seconds = typeof endpoint.spec.timeout === "number" ? endpoint.spec.timeout : timeouts.event;
    const stopping = new AbortController();
    const stopped = new Promise<never>((_, reject) =>
      stopping.signal.addEventListener("abort", () => reject(stopping.signal.reason)),
    );
    const interrupt = (): void => stopping.abort(unavailable("The command was interrupted."));
    const timer = setTimeout(
      () => stopping.abort(unavailable(`It did not answer within ${seconds} s.`)),
      seconds * 1000,
    );
    signal?.addEventListener("abort", interrupt);
    const warn = (message: string): void => void this.warnings.add(this.#messageOf(unavailable(message)));
    try {
      await Promise.race([
        stopped,
        endpoint.role.send(endpoint.resolved(), event, { root, signal: stopping.signal, warn }),
      ]);
    } catch (error) {
      // Compared by name, because the adapter may use its own copy of this package.
      if ((error as Error)?.name === "EventRefused") throw error;
      throw adapterError(error, endpoint.name);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", interrupt);
    }
  }

  async #send(entry: OutboxEntry): Promise<void> {
    const { outbox } = this.recipient;
    try {
      const event = await outbox.read(entry);
      if (!event) return;
      await this.#callAdapter(event);
    } catch (error) {
      if (!(error instanceof DamagedRecord) && (error as Error)?.name !== "EventRefused") throw error;
      this.refusals.add(this.#messageOf(unavailable((error as Error).message)));
      await outbox.markRefused(entry);
      return;
    }
    this.sent++;
    await outbox.remove(entry);
  }

  async #pending(tried: ReadonlySet<string>): Promise<OutboxEntry[]> {
    const { outbox } = this.recipient;
    const { only } = this.options;
    const entries = only
      ? [...(await outbox.refused()), ...(await outbox.waiting())].filter(({ runId }) => only.includes(runId))
      : await outbox.waiting();
    return entries.filter(({ name }) => !tried.has(name)).sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  async #drain(): Promise<void> {
    const { store, timeouts, signal } = this.options;
    const started = performance.now();
    const tried = new Set<string>();
    if (!(await this.#pending(tried)).length) return;
    const locks = await store.openLocks();
    try {
      if (!(await locks.take(this.recipient.outbox.lock, started + timeouts.lock * 1000, signal)))
        throw unavailable("Another process is sending to it.");
      // List again after each pass: another process may have added events and then timed out on the lock.
      for (let pending = await this.#pending(tried); pending.length; pending = await this.#pending(tried)) {
        for (const entry of pending) {
          signal?.throwIfAborted();
          if (performance.now() > started + timeouts.total * 1000)
            throw unavailable("The time limit was reached before all were sent.");
          tried.add(entry.name);
          await this.#send(entry);
        }
      }
    } finally {
      locks.close();
    }
  }

  async run(): Promise<void> {
    await this.#drain().catch((error: unknown) => {
      this.stopReason = this.options.signal?.aborted ? "The command was interrupted." : this.#messageOf(error);
    });
  }
}

/** A publication must not wait long for a catalog, but a retry may. */
function timeoutsFor({ command, wait = 60 }: NotificationContext, runs: readonly RunReport[]): Timeouts {
  if (command === "retry") return { event: 10, lock: wait, total: Number.POSITIVE_INFINITY };
  return { event: 3, lock: 2, total: 5 + 0.2 * runs.flatMap(({ selected }) => selected).length };
}

export async function sendAll(
  settings: Settings,
  store: Store,
  context: NotificationContext,
  runs: readonly RunReport[],
): Promise<{ outcomes: CatalogOutcome[]; warnings: string[] }> {
  const { root } = settings;
  const { command, run, signal } = context;
  const only = run === undefined ? undefined : [run, ...runs.map(({ run_id }) => run_id)];
  const { recipients, orphans } = await openOutboxes(settings, store);
  const senders = recipients.map(
    (recipient) => new Sender(recipient, { root, store, timeouts: timeoutsFor(context, runs), only, signal }),
  );
  await Promise.all(senders.map((sender) => sender.run()));
  const warnings = orphans.map(
    (outbox) =>
      `${outbox.describe(root, "all")} has events for a catalog that is no longer listed. List it again, or delete the folder.`,
  );
  const outcomes = await mapAsync(senders, async (sender): Promise<CatalogOutcome> => {
    const { recipient, sent, stopReason, refusals } = sender;
    const { label, outbox } = recipient;
    for (const warning of sender.warnings) warnings.push(`The catalog ${label}: ${warning}`);
    const [waiting, refused] = [(await outbox.waiting()).length, await outbox.refused()];
    if (stopReason && (waiting || only))
      warnings.push(
        `The catalog ${label} has ${count(waiting, "event")} waiting for \`dataraft retry\`. ${stopReason}`,
      );
    if (refusals.size || (command === "retry" && refused.length)) {
      const again = `\`dataraft retry RUN\` sends them again, for ${list([...new Set(refused.map(({ runId }) => runId))], "or", 3)}.`;
      const head = `The catalog ${label} has refused ${count(refused.length, "event")}, kept in ${outbox.describe(root, "refused")}.`;
      warnings.push([head, ...refusals, again].join(" "));
    }
    return { catalog: label, sent, waiting, refused: refused.length };
  });
  return { outcomes, warnings };
}
