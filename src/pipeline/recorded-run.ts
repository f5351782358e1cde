// Sets up a run that leaves a record: its locks, scratch folder and engines. The record is closed however the run ends.

import { type Problem, problemOf } from "../base/errors.js";
import { VERSION } from "../base/version.js";
import { Database } from "../engines/duckdb/database.js";
import { DuckDbEngine } from "../engines/duckdb/engine.js";
import { warmUp } from "../engines/duckdb/instances.js";
import { dropStagingTables, openEngines } from "../engines/engines.js";
import type { Settings } from "../spec/project-settings.js";
import { recordedVariables } from "../spec/variables.js";
import type { Leases } from "../storage/leases.js";
import { withCachedFiles } from "../storage/local/file-cache.js";
import { Scratch } from "../storage/local/scratch.js";
import { REPORT_VERSION } from "../store/record-file.js";
import type { RunReport } from "../store/records/run-report.js";
import { newRunId } from "../store/runs.js";
import { runLock, type Store } from "../store/store.js";
import { takeProductLocks } from "./locks.js";
import type { Notifier, RunDetails } from "./notify/notification.js";
import { Outcomes } from "./outcomes.js";
import { recover } from "./recover.js";
import { problemOrInterruption, type RunContext, type WriterOptions } from "./shared/context.js";
import { runStatus } from "./shared/report.js";
import type { ProductOutcome } from "./shared/results.js";
import { storeOf } from "./shared/store.js";

export interface RunRequest {
  /** Every command but `run` writes to the selected products, and so takes their locks. */
  command: RunReport["command"];
  businessDate: string;
  /** The products that the command was asked for. If the run is killed, its record lists these. */
  selected: ProductOutcome[];
  /** The store that earlier runs of this command have used, if any. */
  store?: Store;
  notifier?: Notifier;
  details?: RunDetails;
  /** Another run is planned after this one, so its engine starts in the meantime. */
  hasNextRun?: boolean;
}

export async function recordedRun(
  settings: Settings,
  request: RunRequest,
  options: WriterOptions,
  work: (context: RunContext, outcomes: Outcomes) => Promise<void>,
): Promise<RunReport> {
  const { command, businessDate, selected, notifier, store = storeOf(settings) } = request;
  const started = new Date();
  const runId = newRunId(started);
  const scratch = new Scratch(settings, runId);
  // Stops background tasks, such as hashing, when the work has ended.
  const ending = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, ending.signal]) : ending.signal;
  const outcomes = new Outcomes(selected, options);
  const ids = selected.map(({ product }) => product.id);
  const vars = recordedVariables(settings.variables);
  const reportOf = (finished: Date | null, error?: Problem, warnings: string[] = []): RunReport => {
    const products = outcomes.reports();
    return {
      format_version: REPORT_VERSION,
      run_id: runId,
      command,
      tool_version: VERSION,
      ...(settings.environment && { environment: settings.environment.name }),
      business_date: businessDate,
      ...(vars ? { vars } : {}),
      started_at: started.toISOString(),
      finished_at: finished?.toISOString() ?? null,
      status: finished ? runStatus({ products, error }) : "running",
      selected: ids,
      products,
      ...(error ? { error } : {}),
      ...(warnings.length ? { warnings } : {}),
    };
  };

  const database = await Database.open({});
  if (request.hasNextRun) warmUp({});
  const spillFolder = scratch.file("spill");
  const opening = DuckDbEngine.on(database, { ...options, timezone: settings.timezone, businessDate, spillFolder });
  const opened = opening.catch(() => undefined);
  const runWork = async (locks: Leases): Promise<void> => {
    const isWriter = command !== "run";
    const { locked, problems } = await takeProductLocks(store, locks, isWriter ? ids : [], options);
    for (const [id, error] of problems) outcomes.add(id, { error });
    // The writer that this run waited for may have been killed.
    if (isWriter) await recover(settings, store, locks, undefined, options.signal);
    scratch.create();
    const engines = await openEngines(settings, await opening, scratch, {
      businessDate,
      signal,
      run: { id: runId, store },
    });
    const context = { ...options, ...engines, signal, settings, store, locks, locked, runId, businessDate };
    try {
      await work(context, outcomes);
    } finally {
      await options.afterRun?.(context, outcomes.reports());
    }
  };
  const runAndClose = async (locks: Leases): Promise<RunReport> => {
    const open = { runId, lock: await locks.takeFirstFree(runLock) };
    await recover(settings, store, locks, open.lock, options.signal);
    await store.runs.open(reportOf(null), open.lock);
    const error = await runWork(locks).then(
      () => undefined,
      (thrown: unknown) => problemOrInterruption(options, thrown),
    );
    ending.abort();
    scratch.remove();
    const warnings = await dropStagingTables(settings, store, runId, options.signal);
    const finished = new Date();
    if (notifier)
      warnings.push(...(await notifier.enqueue(reportOf(finished, error, [...warnings]), request.details ?? {})));
    const report = reportOf(finished, error, warnings);
    try {
      await store.runs.close(open, report);
      return report;
    } catch (thrown) {
      const { message, remedy } = problemOf(thrown);
      const failure = {
        kind: "unavailable",
        message: `The run's record could not be stored. ${message}`,
        remedy,
      } as const;
      return reportOf(finished, failure, warnings);
    }
  };

  let locks: Leases | undefined;
  let report: RunReport;
  try {
    locks = await store.openLocks(database);
    const held = locks;
    report = await withCachedFiles(() => runAndClose(held));
  } finally {
    await opened;
    await (locks ?? database).close();
  }
  await notifier?.runHooks(report);
  return report;
}
