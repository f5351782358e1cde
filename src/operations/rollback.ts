import type { Announced } from "../pipeline/notify/notification.js";
import { withNotifier } from "../pipeline/notify/notify.js";
import { type RollbackOptions, runRollback } from "../pipeline/rollback.js";
import type { ProjectOrSettings } from "../pipeline/shared/reference.js";
import type { RunReport } from "../store/records/run-report.js";

export type { RollbackOptions };

/** Withdraws every release ranked above the target, and delivers the target again. It is idempotent. */
export function rollback(
  site: ProjectOrSettings,
  product: string,
  options: RollbackOptions,
): Promise<RunReport & Announced> {
  return withNotifier(site.settings, { ...options, command: "rollback" }, (notifier) =>
    runRollback(site, product, options, notifier),
  );
}
