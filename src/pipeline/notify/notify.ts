// The entry to catalogs and hooks. A project that has neither loads none of their code.
import { loadHooks } from "../../project/project.js";
import type { Settings } from "../../spec/definitions.js";
import type { Announced, NotificationContext, Notifier } from "./notification.js";

/** Does a command's work, whose runs call the notifier, and then sends the events in the outbox. */
export async function withNotifier<T extends object>(
  settings: Settings,
  context: NotificationContext,
  work: (notifier?: Notifier) => Promise<T>,
): Promise<T & Announced> {
  if (!settings.catalogs?.length && !settings.hooks) return work();
  return (await import("./notifier.js")).workAndNotify(settings, context, work);
}

/** Runs the hook `failed` of a project that `loadProject` refused with `error`, and returns the hook's warnings. */
export async function alertUnloaded(
  directory: string,
  command: NotificationContext["command"],
  error: unknown,
): Promise<string[]> {
  const settings = loadHooks(directory);
  return settings?.hooks?.failed ? (await import("./hooks.js")).runFailedHook(settings, command, error) : [];
}
