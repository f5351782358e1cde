import { problemOf } from "../../base/errors.js";
import type { Settings } from "../../spec/project-settings.js";
import type { RunReport } from "../../store/records/run-report.js";
import { storeOf } from "../shared/store.js";
import { Alerts } from "./alerts/alerts.js";
import { enqueueEvents } from "./enqueue.js";
import { HookRunner } from "./hook-runner.js";
import { runFailedHook } from "./hooks.js";
import type { Announced, NotificationContext, Notifier } from "./notification.js";
import { sendAll } from "./send.js";

/** A failure of a hook, an alert or a catalog is only a warning. */
export async function workAndNotify<T extends object>(
  settings: Settings,
  context: NotificationContext,
  work: (notifier: Notifier) => Promise<T>,
): Promise<T & Announced> {
  const { command, signal } = context;
  const runs: RunReport[] = [];
  const warnings: string[] = [];
  const fail = async (error: unknown): Promise<never> => {
    throw Object.assign(error as Error, {
      warnings: [...warnings, ...(await runFailedHook(settings, command, error, signal))],
    });
  };
  const store = settings.storeError ? await fail(settings.storeError) : storeOf(settings);
  const hooks = settings.hooks && new HookRunner(settings, store, warnings, signal);
  const alerts = settings.alerts.length ? new Alerts(settings, store) : undefined;
  const notifier: Notifier = {
    async enqueue(report, details) {
      const problems = await enqueueEvents(settings, store, report, details);
      await hooks?.enqueue(report);
      return [...problems, ...((await alerts?.addRun(report, command === "backfill", details.graph)) ?? [])];
    },
    async runHooks(report) {
      runs.push(report);
      warnings.push(...(report.warnings ?? []));
      await hooks?.runLeftovers();
      await hooks?.runOwn(report);
    },
  };
  const workAndHooks = async (): Promise<T> => {
    const result = await work(notifier);
    if (!runs.length) await hooks?.runLeftovers();
    return result;
  };
  const result = await workAndHooks()
    .finally(() => hooks?.close())
    .catch(fail);

  const announced: Announced = (await alerts?.send(signal)) ?? {};
  warnings.push(...(announced.warnings ?? []));
  if (settings.catalogs?.length) {
    try {
      const sending = await sendAll(settings, store, context, runs);
      announced.catalogs = sending.outcomes;
      warnings.push(...sending.warnings);
    } catch (error) {
      warnings.push(`No catalog event was sent. ${problemOf(error).message}`);
    }
  }
  return { ...result, ...announced, warnings: [...new Set(warnings)] };
}
