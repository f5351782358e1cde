// What a product delivered on each of its latest business dates.
import { mapConcurrently } from "../../base/async.js";
import type { Statistics } from "../../governance/statistics.js";
import type { Acceptance } from "../../store/records/evidence.js";
import { inDateOrder, standingDates } from "../../store/standing-deliveries.js";
import { type CatalogRun, MAX_SHOWN } from "./past.js";
import type { ReadErrors } from "./read-errors.js";
import { type Built, builtIn, type Manifests } from "./released.js";

export interface DatedDelivery {
  date: string;
  /** `failed`: a publication was tried, and the date has no release. */
  state: "released" | "withdrawn" | "failed";
  release?: string;
  rows?: number;
  /** The checks that warned, and those whose failure was accepted. */
  warned: string[];
  accepted: string[];
  /** The anomaly checks that found what an upstream product had already shown. */
  inherited: string[];
  /** It may describe classified columns, so it must not reach a page as it is. */
  statistics?: Statistics;
}

export interface AcceptedFailure extends Acceptance {
  date: string;
  product: string;
  check: string;
}

const FAILED = ["blocked", "missing", "error", "skipped"];

/** Oldest first. `manifests` are those of the product in whose release `current` is. */
export async function recentDeliveries(
  manifests: Manifests,
  current: Built | undefined,
  runs: readonly CatalogRun[],
  damage: ReadErrors,
): Promise<DatedDelivery[]> {
  const { releases } = manifests;
  const empty = { warned: [], accepted: [], inherited: [] };
  const standing = current ? await standingDates(releases, current.manifest) : [];
  const released = await mapConcurrently(standing.slice(-MAX_SHOWN), async ({ date, release, rows }) => {
    const built = await damage.attempt(`the release ${release}`, async () =>
      builtIn(await manifests.of(release), current?.id).find(({ id }) => id === current?.id),
    );
    if (!built) return [];
    const { id, manifest, checks, statistics } = built;
    return {
      date,
      state: "released" as const,
      release,
      rows: manifest.product === id ? (rows ?? manifest.rows) : statistics?.rows,
      warned: checks.flatMap(({ name, status, accepted }) => (status === "warning" && !accepted ? name : [])),
      accepted: checks.flatMap(({ name, accepted }) => (accepted ? name : [])),
      inherited: statistics?.inherited ?? [],
      statistics,
    };
  });
  const withdrawn = releases
    .list()
    .filter(({ id }) => releases.withdrawals().has(id))
    .map(({ id, deliveredDate: date }) => ({ ...empty, date, state: "withdrawn" as const, release: id }));
  const failed = runs
    .filter(({ command, status }) => command === "publish" && FAILED.includes(status))
    .map(({ business_date: date }) => ({ ...empty, date, state: "failed" as const }));
  const dates = new Set(standing.map(({ date }) => date));
  const gaps = [...failed, ...withdrawn].filter(({ date }) => !dates.has(date));
  return inDateOrder<DatedDelivery>([...gaps, ...released.flat()]).slice(-MAX_SHOWN);
}

/** Newest first. A released product also lists what was accepted in the products that were built for it. */
export async function acceptedFailures(
  manifests: Manifests,
  id: string,
  damage: ReadErrors,
): Promise<AcceptedFailure[]> {
  const found = new Map<string, AcceptedFailure>();
  const isOwn = manifests.releases.product === id;
  const recent = manifests.releases.notWithdrawn();
  for (const { id: release, deliveredDate: date } of recent.slice(-MAX_SHOWN)) {
    const builds = await damage.attempt(`the release ${release}`, async () =>
      isOwn ? builtIn(await manifests.of(release)) : builtIn(await manifests.of(release), id).slice(1),
    );
    for (const { id: product, checks } of builds ?? []) {
      for (const { name: check, accepted } of checks)
        if (accepted) found.set([date, product, check].join(), { ...accepted, date, product, check });
    }
  }
  return [...found.values()].sort((a, b) => b.date.localeCompare(a.date));
}
