// Sends the events in the outboxes: each catalog's events in order, and all catalogs in parallel.

import type { CatalogEvent } from "../../adapters/catalog.js";
import { adapterError } from "../../adapters/failure.js";
import { mapAsync } from "../../base/async.js";
import { count, list } from "../../base/words.js";
import type { Settings } from "../../spec/project-settings.js";
import type { RunReport } from "../../store/records/run-report.js";
import type { Store } from "../../store/store.js";
import type { CatalogOutcome, NotificationContext } from "./notification.js";
import { openOutboxes, type Recipient } from "./outboxes.js";
import { type Send, Sender, type Timeouts } from "./sender.js";

function sendTo({ endpoint }: Recipient, root: string): Send<CatalogEvent> {
  return async (event, signal, warn) => {
    try {
      await endpoint.role.send(endpoint.resolved(), event, { root, signal, warn });
    } catch (error) {
      // Compared by name, because the adapter may use its own copy of this package.
      throw (error as Error)?.name === "EventRefused" ? error : adapterError(error, endpoint.name);
    }
  };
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
  const defaults = timeoutsFor(context, runs);
  const senders = recipients.map((recipient) => {
    const { timeout } = recipient.endpoint.spec;
    const timeouts = typeof timeout === "number" ? { ...defaults, event: timeout } : defaults;
    return {
      ...recipient,
      sender: new Sender(recipient.outbox, sendTo(recipient, root), { store, timeouts, only, signal }),
    };
  });
  await Promise.all(senders.map(({ sender }) => sender.run()));
  const warnings = orphans.map(
    (outbox) =>
      `${outbox.describe(root, "all")} has events for a catalog that is no longer listed. List it again, or delete the folder.`,
  );
  const outcomes = await mapAsync(senders, async ({ label, outbox, sender }): Promise<CatalogOutcome> => {
    const { sent, stopReason, refusals } = sender;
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
