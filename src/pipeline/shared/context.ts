// What the stages of one run may use.
import type { Context } from "../../adapters/protocol.js";
import { DataRaftError, type Problem, problemOf } from "../../base/errors.js";
import { realPath } from "../../base/files.js";
import type { Backend } from "../../engines/backend.js";
import type { Engines } from "../../engines/engines.js";
import type { Settings } from "../../spec/project-settings.js";
import type { Leases } from "../../storage/leases.js";
import type { ProductReport } from "../../store/records/run-report.js";
import type { Releases } from "../../store/releases.js";
import type { Store } from "../../store/store.js";
import type { WorkOptions } from "./progress.js";
import { deferredFolders } from "./store.js";

export interface WriterOptions extends WorkOptions {
  /** Seconds to wait for another writer of the same product. Default: 60. */
  wait?: number;
  /** @internal Called at the end of each run, while its engines are still open. It must not fail. */
  afterRun?(context: RunContext, products: readonly ProductReport[]): Promise<void>;
}

export interface RunContext extends WorkOptions, Engines {
  settings: Settings;
  store: Store;
  /** Absent in a command that writes nothing. */
  locks?: Leases;
  /** The releases of each product whose lock the run holds, with the changes that the run has made to them. */
  locked?: ReadonlyMap<string, Releases>;
  /** A temporary store for failing rows, for a command that must not write to the project. */
  rowStore?: Store;
  runId: string;
  businessDate: string;
}

type AdapterAccess = Pick<
  RunContext,
  "memoryLimit" | "wait" | "startedAt" | "settings" | "businessDate" | "scratch" | "signal"
> & {
  backend?: Pick<Backend, "adapterContext">;
};

export function adapterContext({
  settings,
  businessDate,
  scratch,
  signal,
  memoryLimit,
  wait,
  startedAt,
  backend,
}: AdapterAccess): Context {
  const { root, timezone } = settings;
  return {
    root,
    timezone,
    businessDate,
    memoryLimit,
    wait,
    startedAt,
    ...backend?.adapterContext,
    signal: signal ?? new AbortController().signal,
    scratchFile: scratch.file,
  };
}

/** After an interruption, any error is reported as that interruption. */
export function problemOrInterruption({ signal }: WorkOptions, error: unknown): Problem {
  if (signal?.aborted) return { kind: "unavailable", message: "The run was interrupted.", remedy: "Run it again." };
  if (process.env.DATARAFT_DEBUG && !(error instanceof DataRaftError)) throw error;
  return problemOf(error);
}

/** From now on, the engine can open only the run's own folders and these files. */
export function confine({ engine, store, scratch, settings }: RunContext, files: readonly string[]): Promise<void> {
  return engine.confine({
    files: [...files, ...files.map(realPath)],
    folders: [scratch.folder, ...store.engineFolders(), ...deferredFolders(settings)],
  });
}

/** The releases that a writer changes. Without the product's lock, they are read again. */
export async function releasesToWrite({ locked, store }: RunContext, product: string): Promise<Releases> {
  return locked?.get(product) ?? store.releases(product);
}

/** Throws if the run must not go on to commit a write to a target. */
export function checkpoint({ signal, locks }: RunContext): void {
  signal?.throwIfAborted();
  locks?.throwIfExpired();
}
