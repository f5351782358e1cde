// The recent releases and runs of a product. Unlike `history`, it reads a bounded number of records.
import { compareRank } from "../../store/rank.js";
import type { CheckResult, RunReport } from "../../store/records.js";
import type { Releases } from "../../store/releases.js";
import type { RunEntry, Runs } from "../../store/runs.js";
import type { Damage } from "./damage.js";

/** Of releases, and of runs, for each product. */
const MOST = 60;

export interface CatalogRelease {
  id: string;
  business_date: string;
  current: boolean;
  withdrawn: boolean;
  pruned: boolean;
  /** Absent where the manifest cannot be read. */
  facts?: { rows: number; quarantined: number; created_at: string; contract: string };
}

/** Without its message, which may hold a figure computed from the rows. */
export type CheckCount = Pick<CheckResult, "name" | "status" | "failed" | "total">;

export interface CatalogRun extends Pick<RunEntry, "business_date" | "finished_at" | "status" | "validation"> {
  checks: CheckCount[];
}

function factsOf(releases: Releases, id: string): CatalogRelease["facts"] {
  const { rows, quarantined, created_at, definition } = releases.manifest(id);
  if (!Number.isInteger(rows)) throw new TypeError("no row count");
  return { rows, quarantined, created_at: String(created_at), contract: definition.contract.version ?? "1.0.0" };
}

/** Highest rank first. The current one is among them, however many above it were withdrawn. */
export function recentReleases(releases: Releases, damage: Damage): { shown: CatalogRelease[]; total: number } {
  const ranked = (damage.attempt("its releases", () => releases.known()) ?? []).toSorted((a, b) => compareRank(b, a));
  const current = damage.attempt("its releases", () => releases.current());
  const withdrawn = damage.attempt("its rollbacks", () => releases.withdrawals());
  const shown = ranked
    .filter((entry, index) => index < MOST || entry === current)
    .map((entry) => ({
      id: entry.id,
      business_date: entry.businessDate,
      current: entry === current,
      withdrawn: withdrawn?.has(entry.id) ?? false,
      pruned: releases.isPruned(entry.id),
      facts: damage.attempt(`the release ${entry.id}`, () => factsOf(releases, entry.id)),
    }));
  return { shown, total: ranked.length };
}

function checksByProduct({ products }: RunReport): Map<string, CheckCount[]> {
  return new Map(
    products.map(({ id, checks }) => [
      id,
      checks.map(({ name, status, failed, total }) => ({
        name,
        status: String(status) as typeof status,
        failed,
        total,
      })),
    ]),
  );
}

/** One run's record may cover every product, so each is read once. */
export class RecentRuns {
  readonly #checks = new Map<string, Map<string, CheckCount[]>>();

  constructor(private readonly runs: Runs) {}

  #checksOf(runId: string, product: string): CheckCount[] {
    const checks = this.#checks.get(runId) ?? checksByProduct(this.runs.read(runId));
    this.#checks.set(runId, checks);
    return checks.get(product) ?? [];
  }

  /** Newest first. A retry and a rollback only deliver, so they say nothing about quality. */
  of(product: string, damage: Damage): { shown: CatalogRun[]; has_more: boolean } {
    const shown: CatalogRun[] = [];
    const hasMore = damage.attempt("its runs", () => {
      for (const { run_id, command, business_date, finished_at, status, validation } of this.runs.of(product)) {
        if (command !== "run" && command !== "publish") continue;
        if (shown.length === MOST) return true;
        const checks = damage.attempt(`the run ${run_id}`, () => this.#checksOf(run_id, product)) ?? [];
        shown.push({ business_date, finished_at, status, validation, checks });
      }
      return false;
    });
    return { shown, has_more: hasMore ?? false };
  }
}
