// Every command has the embedded engine, which reads and writes files. The project's engine computes products,
// and may be the same one. Trino's code is loaded on first use.
import { DataRaftError } from "../base/errors.js";
import { identifier } from "../base/quote.js";
import { type Flow, flowOf, type StoredFlow } from "../compile/flow.js";
import type { Settings } from "../spec/project-settings.js";
import type { Scratch } from "../storage/local/scratch.js";
import type { FailingRows } from "../store/failing-rows.js";
import type { RowFile } from "../store/records/evidence.js";
import type { Store } from "../store/store.js";
import type { ClusterTables } from "../store/tables.js";
import type { Backend, RowSource } from "./backend.js";
import { duckDbBackend } from "./duckdb/backend.js";
import type { DuckDbEngine } from "./duckdb/engine.js";
import type { Engine } from "./engine.js";
import type { BackendOptions } from "./trino/backend.js";
import type { ClusterSettings } from "./trino/open.js";

export type EngineSettings = ClusterSettings;

export interface Engines {
  /** The embedded engine. */
  engine: DuckDbEngine;
  /** The project's engine. */
  backend: Backend;
  scratch: Scratch;
}

/** For work that stays on this machine, whatever the project's engine is. */
export function localEngines(engine: DuckDbEngine, scratch: Scratch): Engines {
  return { engine, scratch, backend: duckDbBackend(engine) };
}

/** Makes no request yet. */
export async function openEngines(
  settings: EngineSettings,
  engine: DuckDbEngine,
  scratch: Scratch,
  options: BackendOptions,
): Promise<Engines> {
  if (!settings.engine) return localEngines(engine, scratch);
  const { trinoBackend } = await import("./trino/backend.js");
  return { engine, scratch, backend: trinoBackend(settings, engine, scratch, options) };
}

/** What adapters need of the project's engine, for a command that opens no embedded one. */
export async function remoteAccess(
  settings: EngineSettings,
  signal?: AbortSignal,
): Promise<Pick<Backend, "adapterContext" | "ping">> {
  const cluster = settings.engine && (await import("./trino/open.js")).openCluster(settings, { signal });
  return {
    adapterContext: cluster ? { trino: (statement) => cluster.select(statement) } : {},
    ping: async () => void (await cluster?.select("select 1")),
  };
}

/** How the store reaches rows that are kept as tables. */
export function storedTables(settings: EngineSettings): ClusterTables {
  const open = async (): Promise<ClusterTables> => (await import("./trino/open.js")).clusterTables(settings);
  return { check: async (...args) => (await open()).check(...args), drop: async (table) => (await open()).drop(table) };
}

/** Drops the staging tables of `runId`, or else of every run that has ended. Returns a warning if some are left. */
export async function dropStagingTables(
  settings: Settings,
  store: Store,
  runId?: string,
  signal?: AbortSignal,
): Promise<string[]> {
  return settings.engine ? (await import("./trino/sweep.js")).dropLeftoverTables(settings, store, runId, signal) : [];
}

export async function dropTablesOfKilledPlans(settings: EngineSettings, signal?: AbortSignal): Promise<void> {
  if (settings.engine) await (await import("./trino/plan-schema.js")).dropAbandonedTables(settings, signal);
}

/** The backend that has the flow's rows. */
export function backendOf({ engine, backend }: Omit<Engines, "scratch">, flow: Flow): Backend {
  return flow.dialect === backend.engine.dialect ? backend : duckDbBackend(engine);
}

export function engineOf(engines: Omit<Engines, "scratch">, flow: Flow): Engine {
  return backendOf(engines, flow).engine;
}

export function isLocal({ engine }: Pick<Engines, "engine">, flow: Flow): boolean {
  return flow.dialect === engine.dialect;
}

/** The flow in the embedded engine, in its order. Only what a user asks to see or export leaves a cluster. */
export function inLocalEngine(engines: Engines, flow: Flow, order?: string): Promise<Flow> {
  return backendOf(engines, flow).exportRows(flow, order);
}

/** The flow in the project's engine. */
export async function inProjectEngine(engines: Engines, flow: StoredFlow, source: RowSource): Promise<StoredFlow> {
  return isLocal(engines, flow) ? engines.backend.importRows(flow, source) : flow;
}

/** The failing rows that `clauses` pick, as a table of the embedded engine. */
export function readFailingRows(
  { engine, backend }: Engines,
  from: FailingRows,
  file: RowFile,
  clauses: string,
): Promise<string> {
  if (file.table && backend.engine === engine)
    throw new DataRaftError(
      "unavailable",
      "These rows are in Trino, but dataraft.yaml has no engine.",
      "Add it again.",
    );
  return (file.table ? backend : duckDbBackend(engine)).readFailingRows(from, file, clauses);
}

/** A query of the embedded engine for the result of one over `flows`, with the columns that it was bound to. */
export async function localResultQuery(
  engines: Engines,
  flows: readonly Flow[],
  query: string,
  columns: readonly { name: string; type?: string }[],
  limit = "",
): Promise<string> {
  const [first] = flows;
  if (!first || isLocal(engines, first)) return query;
  const cells = columns.map((_, index) => `c${index}`);
  const values = columns.map(
    ({ name, type }, index) => `${first.dialect.asBound(`c${index}`, type)} as ${identifier(name)}`,
  );
  const bound = `select ${values.join(", ")} from (${query}) as result(${cells.join(", ")})${limit}`;
  return (await inLocalEngine(engines, flowOf(bound, columns, [], first.dialect))).sql;
}
