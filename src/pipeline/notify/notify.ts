// The entry to catalogs, alerts and hooks. A project that has none loads none of their code.
import { type LoadOptions, loadDespiteProblems } from "../../project/project.js";
import { SpecError } from "../../spec/diagnostic.js";
import type { Settings } from "../../spec/project-settings.js";
import type { PortSla } from "./alerts/findings.js";
import type { Announced, NotificationContext, Notifier } from "./notification.js";

export function hasRecipients({ catalogs, alerts, hooks }: Settings): boolean {
  return Boolean(catalogs?.length || alerts.length || hooks);
}

/** Does a command's work, whose runs call the notifier, and then sends the events in the outbox. */
export async function withNotifier<T extends object>(
  settings: Settings,
  context: NotificationContext,
  work: (notifier?: Notifier) => Promise<T>,
): Promise<T & Announced> {
  if (!hasRecipients(settings)) return work();
  return (await import("./notifier.js")).workAndNotify(settings, context, work);
}

/** Sends the alerts of a command that has no run. */
export async function alertOf(
  settings: Settings,
  cause: readonly PortSla[] | SpecError,
  signal?: AbortSignal,
): Promise<Announced> {
  if (!settings.alerts.length || settings.storeError) return {};
  const [{ alertWithoutRun }, { slaFindings, specFindings }] = await Promise.all([
    import("./alerts/alerts.js"),
    import("./alerts/findings.js"),
  ]);
  return alertWithoutRun(settings, cause instanceof SpecError ? specFindings(cause) : slaFindings(cause), signal);
}

/** Runs the hook `failed` and sends the alerts of a project that `loadProject` refused with `error`. Returns warnings. */
export async function alertUnloaded(
  directory: string,
  command: NotificationContext["command"],
  error: unknown,
  options?: LoadOptions,
): Promise<string[]> {
  const settings = loadDespiteProblems(directory, options);
  if (!settings) return [];
  const ofHook = settings.hooks?.failed
    ? await (await import("./hooks.js")).runFailedHook(settings, command, error)
    : [];
  // A refused path may be that of the store, which alerts write to.
  const canAlert =
    error instanceof SpecError &&
    !error.diagnostics.some(({ file, code }) => file === "dataraft.yaml" && code === "invalid-path");
  const { warnings = [] } = canAlert ? await alertOf(settings, error) : {};
  return [...ofHook, ...warnings];
}
