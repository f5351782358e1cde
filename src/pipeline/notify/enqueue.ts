// Stores a run's events just before its record is closed. They count only from then, so a kill leaves both or neither.
import { problemOf } from "../../base/errors.js";
import { unknownSources } from "../../project/catalogs.js";
import type { Settings } from "../../spec/project-settings.js";
import { HookOutbox } from "../../store/hook-outbox.js";
import type { RunReport } from "../../store/records/run-report.js";
import type { Store } from "../../store/store.js";
import { Alerts } from "./alerts/alerts.js";
import { eventsOf } from "./events.js";
import type { RunDetails } from "./notification.js";
import { openOutboxes } from "./outboxes.js";

/** Returns warnings, and never throws. */
export async function enqueueEvents(
  settings: Settings,
  store: Store,
  report: RunReport,
  details: RunDetails,
): Promise<string[]> {
  const warnings: string[] = [];
  const warn = (error: unknown): void =>
    void warnings.push(`The run's catalog events could not be stored. ${problemOf(error).message}`);
  if (!settings.catalogs?.length) return warnings;
  try {
    const events = await eventsOf(settings, store, report, details);
    if (events.length && details.graph) warnings.push(...unknownSources(settings, details.graph));
    for (const { outbox } of (await openOutboxes(settings, store)).recipients) {
      // A killed run may have stored events for an ending that it did not reach.
      await outbox.discard(report.run_id);
      try {
        await outbox.add(report, events);
      } catch (error) {
        warn(error);
        await outbox.discard(report.run_id);
      }
    }
  } catch (error) {
    warn(error);
  }
  return warnings;
}

/** The next command that publishes sends the events and alerts, and runs the hook. Returns warnings. */
export async function enqueueKilled(settings: Settings, store: Store, report: RunReport): Promise<string[]> {
  const warnings = await enqueueEvents(settings, store, report, {});
  if (settings.hooks?.failed) await new HookOutbox(store).add({ runId: report.run_id });
  if (settings.alerts.length) warnings.push(...(await new Alerts(settings, store).addRun(report)));
  return warnings;
}
