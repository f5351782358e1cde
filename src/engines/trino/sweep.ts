// Drops the staging tables that runs have left in the cluster. A run stays marked until this has succeeded.

import { setTimeout as sleep } from "node:timers/promises";
import { filterAsync } from "../../base/async.js";
import { DataRaftError } from "../../base/errors.js";
import { identifier, literal } from "../../base/quote.js";
import { foldName } from "../../base/words.js";
import type { Settings } from "../../spec/project-settings.js";
import { tryRead } from "../../store/record-file.js";
import type { StagingRecord } from "../../store/staging.js";
import type { Store } from "../../store/store.js";
import type { TrinoEngine } from "./engine.js";
import { sourceOf, tableParts, tableSql, tagOf } from "./names.js";
import { openCluster } from "./open.js";

const TIMEOUT_MILLISECONDS = 30_000;

/** A killed command's query can continue for minutes, and could still create its table. */
async function cancelQueries(cluster: TrinoEngine, runId: string): Promise<void> {
  const running = `select query_id from system.runtime.queries where source = ${literal(sourceOf(runId))} and state not in ('FINISHED', 'FAILED')`;
  for (;;) {
    const ids = (await cluster.select<[string]>(running)).flat();
    if (!ids.length) return;
    for (const id of ids) await cluster.cancel(id);
    await sleep(100);
  }
}

/** Whether a release uses the table. If the manifest cannot be read, the table is assumed to be in use. */
async function isReleased(store: Store, table: string): Promise<boolean> {
  const [, id, release = ""] = /^(\w+)_(v\d{6,})_\w+$/.exec(table) ?? [];
  const product = (await store.products()).find((name) => foldName(name) === id);
  const releases = product === undefined ? undefined : await store.releases(product);
  if (!releases?.known().some((entry) => entry.id === release)) return false;
  const manifest = await tryRead(() => releases.manifest(release));
  return manifest instanceof Error || [manifest.table?.name, manifest.incremental?.table?.name].includes(table);
}

async function dropTablesOfRun(
  cluster: TrinoEngine,
  store: Store,
  { run_id, catalog, schema }: StagingRecord,
): Promise<void> {
  await cancelQueries(cluster, run_id);
  const [inCatalog = "", inSchema = ""] = tableParts({ catalog, schema, name: "" });
  const tables = await cluster.select<
    [string]
  >(`select table_name from ${identifier(inCatalog)}.information_schema.tables
    where table_schema = ${literal(inSchema)} and table_name like ${literal(`%${tagOf(run_id)}`)}`);
  const kept = (await store.failingRows.tablesOf(run_id)).map(({ name }) => name);
  const idle = await filterAsync(
    tables.flat(),
    async (name) => !kept.includes(name) && !(await isReleased(store, name)),
  );
  await Promise.all(idle.map((name) => cluster.select(`drop table if exists ${tableSql({ catalog, schema, name })}`)));
  await store.stagings.clear(run_id);
}

/**
 * Cleans up after `ownRun`, or else after every run that has ended. Returns a warning if tables are left.
 * After an `interruption` it still cleans up, but no longer waits for a cluster that is unavailable.
 */
export async function dropLeftoverTables(
  settings: Settings,
  store: Store,
  ownRun?: string,
  interruption?: AbortSignal,
): Promise<string[]> {
  // In this order: a run is open before it is marked.
  const marked = await store.stagings.list();
  const open = new Set((await store.runs.openRuns()).map(({ runId }) => runId));
  try {
    for (const staging of marked.filter(({ run_id }) => (ownRun ? run_id === ownRun : !open.has(run_id)))) {
      const cluster = openCluster(settings, {
        signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS),
        stopRetrying: interruption,
      });
      await dropTablesOfRun(cluster, store, staging);
    }
    return [];
  } catch (error) {
    const reason = error instanceof DataRaftError ? error.message : "Trino did not answer.";
    return [`Staging tables may be left in the cluster, for the next run to drop. ${reason}`];
  }
}
