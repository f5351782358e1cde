// Closes the records of runs that were killed. Nobody has to remove a lock or a scratch folder by hand.

import { mapAsync } from "../base/async.js";
import { dropStagingTables } from "../engines/engines.js";
import type { Settings } from "../spec/project-settings.js";
import type { Leases } from "../storage/leases.js";
import { Scratch } from "../storage/local/scratch.js";
import { recordedPorts } from "../store/port-records.js";
import { tryRead } from "../store/record-file.js";
import type { Manifest } from "../store/records/manifest.js";
import type { ProductReport, RunReport } from "../store/records/run-report.js";
import { productLock, type Store } from "../store/store.js";
import { hasRecipients } from "./notify/notify.js";
import { productReport, runStatus } from "./shared/report.js";

/** The release that the run had committed, if any. Releases from before the run are not read. */
async function committedBy(run: RunReport, product: string, store: Store): Promise<Manifest | undefined> {
  const releases = await store.releases(product);
  for (const { id } of releases.list().toReversed()) {
    const manifest = await releases.manifest(id);
    if (manifest.run_id === run.run_id) return manifest;
    if (manifest.created_at < run.started_at) break;
  }
  return undefined;
}

/** `verify` reports damaged records. They must not stop every later command from starting. */
async function unlessDamaged<T>(read: () => Promise<T>): Promise<T | undefined> {
  const result = await tryRead(read);
  return result instanceof Error ? undefined : result;
}

async function closedReport(run: RunReport, store: Store): Promise<RunReport> {
  const products = await mapAsync(run.products, async (product): Promise<ProductReport> => {
    const manifest = await unlessDamaged(() => committedBy(run, product.id, store));
    if (!manifest) return product;
    const ports = (await unlessDamaged(() => recordedPorts(store.product(product.id), manifest.release))) ?? [];
    const delivery = { ports: ports.map(({ definition, ...port }) => port), warnings: [], isComplete: false };
    return productReport({ product, commit: { manifest, origin: "stored" }, delivery });
  });
  const remedy = products.some(({ release }) => release)
    ? "`dataraft retry` delivers what is outstanding."
    : "Run it again.";
  const error = { kind: "unavailable", message: "The run was killed before it finished.", remedy } as const;
  // The time of the kill is unknown. Using the start time keeps the runs in order.
  return { ...run, finished_at: run.started_at, status: runStatus({ products, error }), products, error };
}

/** Taking a product's lock stops a run that was only paused. Whoever holds it already has done the same. */
async function takeOver(store: Store, locks: Leases, products: readonly string[]): Promise<void> {
  for (const product of products) {
    if (!(await locks.tryTake(productLock(product)))) continue;
    try {
      const releases = await store.takeOver(product);
      await unlessDamaged(() => releases.index());
    } finally {
      await locks.release(productLock(product));
    }
  }
}

/** `ownLock` is the lock of this run, so any earlier run that held it has ended. */
export async function recover(
  settings: Settings,
  store: Store,
  locks: Leases,
  ownLock?: string,
  signal?: AbortSignal,
): Promise<void> {
  for (const open of await store.runs.openRuns()) {
    if (open.lock !== ownLock && !(await locks.tryTake(open.lock))) continue;
    try {
      const run = await unlessDamaged(() => store.runs.find(open.runId));
      if (run?.status === "running" && run.command !== "run") await takeOver(store, locks, run.selected);
      const closed = run?.status === "running" ? await closedReport(run, store) : run;
      new Scratch(settings, open.runId).remove();
      if (!closed?.products.some(({ failing_rows }) => failing_rows.length))
        await store.failingRows.removeRun(open.runId);
      const notifies = closed && closed !== run && closed.command !== "run" && hasRecipients(settings);
      const warnings = notifies
        ? await (await import("./notify/enqueue.js")).enqueueKilled(settings, store, closed)
        : [];
      await store.runs.close(open, closed && warnings.length ? { ...closed, warnings } : closed);
    } finally {
      if (open.lock !== ownLock) await locks.release(open.lock);
    }
  }
  await dropStagingTables(settings, store, undefined, signal);
}

/** For a writing command that has no run to start. */
export async function closeKilledRuns(settings: Settings, store: Store, signal?: AbortSignal): Promise<void> {
  if (!(await store.runs.openRuns()).length && !(await store.stagings.list()).length) return;
  const locks = await store.openLocks();
  try {
    await recover(settings, store, locks, undefined, signal);
  } finally {
    await locks.close();
  }
}
