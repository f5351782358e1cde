// The recent releases and runs of a product. Unlike `history`, it reads a bounded number of records.
import { mapConcurrently } from "../../base/async.js";
import { compareRank } from "../../store/rank.js";
import type { CheckResult } from "../../store/records/evidence.js";
import type { RunReport } from "../../store/records/run-report.js";
import type { RunEntry, Runs } from "../../store/runs.js";
import type { ReadErrors } from "./read-errors.js";
import type { Manifests } from "./released.js";

/** The maximum number of releases, of runs and of dates shown for each product. */
export const MAX_SHOWN = 60;

export interface CatalogRelease {
  id: string;
  business_date: string;
  current: boolean;
  withdrawn: boolean;
  pruned: boolean;
  /** Absent where the manifest cannot be read. */
  facts?: { rows: number; quarantined: number; created_at: string; contract: string };
}

/** It omits the check's message, which may contain a value computed from the rows. */
export type CheckCount = Pick<CheckResult, "name" | "status" | "failed" | "total">;

export interface CatalogRun
  extends Pick<RunEntry, "command" | "business_date" | "finished_at" | "status" | "validation"> {
  checks: CheckCount[];
}

async function factsOf(manifests: Manifests, id: string): Promise<CatalogRelease["facts"]> {
  const { rows, quarantined, created_at, definition } = await manifests.of(id);
  if (!Number.isInteger(rows)) throw new TypeError("no row count");
  return { rows, quarantined, created_at: String(created_at), contract: definition.contract.version ?? "1.0.0" };
}

/** Highest rank first. The current release is always included, however many later ones were withdrawn. */
export async function recentReleases(
  manifests: Manifests,
  damage: ReadErrors,
): Promise<{ shown: CatalogRelease[]; total: number }> {
  const { releases } = manifests;
  const ranked = ((await damage.attempt("its releases", () => releases.known())) ?? []).toSorted((a, b) =>
    compareRank(b, a),
  );
  const current = await damage.attempt("its releases", () => releases.current());
  const withdrawn = await damage.attempt("its rollbacks", () => releases.withdrawals());
  const shown = await mapConcurrently(
    ranked.filter((entry, index) => index < MAX_SHOWN || entry === current),
    async (entry) => ({
      id: entry.id,
      business_date: entry.businessDate,
      current: entry === current,
      withdrawn: withdrawn?.has(entry.id) ?? false,
      pruned: releases.isPruned(entry.id),
      facts: await damage.attempt(`the release ${entry.id}`, () => factsOf(manifests, entry.id)),
    }),
  );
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

/** Caches run records, because one record can cover every product. */
export class RecentRuns {
  readonly #checks = new Map<string, Map<string, CheckCount[]>>();

  constructor(private readonly runs: Runs) {}

  async #checksOf(runId: string, product: string): Promise<CheckCount[]> {
    const checks = this.#checks.get(runId) ?? checksByProduct(await this.runs.read(runId));
    this.#checks.set(runId, checks);
    return checks.get(product) ?? [];
  }

  /** Newest first. A retry and a rollback only deliver, so they say nothing about quality. */
  async of(product: string, damage: ReadErrors): Promise<{ shown: CatalogRun[]; has_more: boolean }> {
    const entries: RunEntry[] = [];
    await damage.attempt("its runs", async () => {
      for (const entry of await this.runs.of(product)) {
        if (entry.command === "run" || entry.command === "publish") entries.push(entry);
        if (entries.length > MAX_SHOWN) break;
      }
    });
    const shown = await mapConcurrently(entries.slice(0, MAX_SHOWN), async (entry) => {
      const { run_id, command, business_date, finished_at, status, validation } = entry;
      const checks = (await damage.attempt(`the run ${run_id}`, () => this.#checksOf(run_id, product))) ?? [];
      return { command, business_date, finished_at, status, validation, checks };
    });
    return { shown, has_more: entries.length > MAX_SHOWN };
  }
}
