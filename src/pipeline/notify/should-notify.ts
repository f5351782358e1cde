// Decides whether a run has anything to tell catalogs and hooks.
import { tryRead } from "../../store/record-file.js";
import type { ProductReport, RunReport } from "../../store/records/run-report.js";
import type { RunEntry } from "../../store/runs.js";
import type { Store } from "../../store/store.js";

/**
 * A retry or a cached publication may find that all the work was done, perhaps by the process that it waited for.
 * It notifies only if it delivered more than the release's previous run. The caller holds the product's lock.
 */
export async function shouldNotify(
  store: Store,
  run: RunReport,
  { id, status, release, ports }: ProductReport,
): Promise<boolean> {
  const isRetry = run.command === "retry" && status === "published";
  if (status !== "cached" && !isRetry) return status !== "completed";
  const isPrevious = (entry: RunEntry): boolean =>
    // A run that was killed while it delivered an existing release does not name that release.
    (isRetry && entry.command !== "run" && entry.status === "error") ||
    (entry.release === release && ["published", "cached", "partial"].includes(entry.status));
  const previous = await store.runs.latest(id, isPrevious);
  if (previous?.status !== "published" && previous?.status !== "cached") return true;
  const record = await tryRead(() => store.runs.read(previous.run_id));
  if (record instanceof Error) return isRetry;
  const known = record.products.find((product) => product.id === id)?.ports ?? [];
  return ports.some(
    (port) => port.delivered_at && port.delivered_at !== known.find((other) => other.id === port.id)?.delivered_at,
  );
}
