import type { Project } from "../project/project.js";
import { orDamage } from "../store/record-file.js";
import type { RunEntry } from "../store/runs.js";
import { resolveProduct } from "./reference.js";

export interface HistoryRelease {
  id: string;
  business_date: string;
  current: boolean;
  withdrawn: boolean;
  pruned: boolean;
  /** The date that was published, where a partitioned release is for a later one. */
  delivered_date: string;
  /** These are null where the manifest cannot be read. */
  rows: number | null;
  created_at: string | null;
  run_id: string | null;
  error?: string;
}

export interface History {
  product: string;
  releases: HistoryRelease[];
  runs: RunEntry[];
}

/** Releases and runs, oldest first. */
export function history(project: Project, id: string): History {
  const { id: product, store, releases } = resolveProduct(project, id);
  const current = releases.current();
  const listed = releases.list().map((entry): HistoryRelease => {
    const known = {
      id: entry.id,
      business_date: entry.businessDate,
      delivered_date: entry.deliveredDate,
      current: entry === current,
      withdrawn: releases.withdrawals().has(entry.id),
      pruned: releases.isPruned(entry.id),
    };
    const manifest = orDamage(() => releases.manifest(entry.id));
    if (manifest instanceof Error)
      return { ...known, rows: null, created_at: null, run_id: null, error: manifest.message };
    return { ...known, rows: manifest.rows, created_at: manifest.created_at, run_id: manifest.run_id };
  });
  return { product, releases: listed, runs: [...store.runs.of(product)].reverse() };
}
