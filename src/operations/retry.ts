import type { Announced } from "../pipeline/notify/notification.js";
import { withNotifier } from "../pipeline/notify/notify.js";
import { type RetryOptions, retryPorts } from "../pipeline/retry.js";
import type { ProjectOrSettings } from "../pipeline/shared/reference.js";
import type { RunReport } from "../store/records/run-report.js";

export type { RetryOptions };

/** Delivers outstanding ports from stored releases, then sends waiting events. Each business date gets one run. */
export function retry(site: ProjectOrSettings, options: RetryOptions = {}): Promise<{ runs: RunReport[] } & Announced> {
  return withNotifier(site.settings, { ...options, command: "retry" }, (notifier) =>
    retryPorts(site, options, notifier),
  );
}
