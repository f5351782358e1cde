// Finds a product's earlier statistics: in its own releases, and in those of the products for which it was built.
import { LONGEST_HISTORY, referenceDates } from "../../governance/anomalies.js";
import type { Delivery } from "../../governance/statistics.js";
import { LEAST_HISTORY } from "../../governance/usual-range.js";
import type { Graph } from "../../graph/graph.js";
import { tryRead } from "../../store/record-file.js";
import type { Manifest } from "../../store/records/manifest.js";
import type { Store } from "../../store/store.js";

export interface History {
  /** A delivery that is like all of these needs no more of the history. */
  references: Delivery[];
  /** Oldest first. It ends with any releases of the date itself. */
  whole(): Promise<Delivery[]>;
}

/** Each product's part of one manifest. */
type Deliveries = Map<string, Delivery>;

/** A product's latest standing release of each date. Each is read at most once. */
type ByDate = Map<string, () => Promise<Deliveries>>;

function deliveriesIn({ product, delivered_date: date, statistics, checks, upstream = [] }: Manifest): Deliveries {
  const parts = [{ id: product, statistics, accepted: checks.filter((check) => check.accepted) }, ...upstream];
  return new Map(
    parts.flatMap(({ id, statistics, accepted = [] }) =>
      statistics?.columns ? [[id, { date, statistics, accepted: accepted.map(({ name }) => name) }]] : [],
    ),
  );
}

/** It skips what cannot be read, which `verify` reports. */
export class StatisticsHistory {
  #holders?: Promise<{ id: string; built: Set<string>; byDate?: Promise<ByDate> }[]>;

  /** `targets` are preferred to other consumers, because their manifests serve all the products of a run. */
  constructor(
    private readonly store: Store,
    private readonly graph: Graph,
    private readonly targets: readonly string[],
  ) {}

  async #readByDate(id: string): Promise<ByDate> {
    const releases = await this.store.releases(id);
    const entries = await tryRead(() => releases.notWithdrawn());
    const byDate: ByDate = new Map();
    for (const entry of entries instanceof Error ? [] : entries) {
      let deliveries: Promise<Deliveries> | undefined;
      byDate.set(entry.deliveredDate, () => {
        deliveries ??= tryRead(() => releases.manifest(entry.id)).then((manifest) =>
          manifest instanceof Error ? new Map() : deliveriesIn(manifest),
        );
        return deliveries;
      });
    }
    return byDate;
  }

  /** The releases that may have the product's statistics, the preferred ones last. */
  async #releasesWith(product: string): Promise<ByDate[]> {
    this.#holders ??= this.store
      .products()
      .then((ids) => ids.flatMap((id) => (this.graph.find(id) ? { id, built: this.graph.needed([id]) } : [])));
    const rank = ({ id }: { id: string }): number => (id === product ? 2 : Number(this.targets.includes(id)));
    const holders = (await this.#holders).filter(({ built }) => built.has(product)).sort((a, b) => rank(a) - rank(b));
    for (const holder of holders) holder.byDate ??= this.#readByDate(holder.id);
    return Promise.all(holders.flatMap(({ byDate }) => byDate ?? []));
  }

  /** Undefined if too few dates are earlier to compare with. */
  async of(product: string, date: string): Promise<History | undefined> {
    const all = await this.#releasesWith(product);
    const preferred = new Map(all.flatMap((byDate) => [...byDate]));
    const earlier = [...preferred.keys()].filter((other) => other < date).sort();
    if (earlier.length < LEAST_HISTORY) return undefined;
    const read = async (dates: readonly string[], more: readonly ByDate[] = []): Promise<Delivery[]> => {
      const reading = [...dates.map((other) => preferred.get(other)?.()), ...more.map((own) => own.get(date)?.())];
      return (await Promise.all(reading)).flatMap((deliveries) => deliveries?.get(product) ?? []);
    };
    const dates = referenceDates(earlier, date);
    const references = await read(dates);
    const whole = (): Promise<Delivery[]> => read(earlier.slice(-LONGEST_HISTORY), all);
    if (references.length === dates.length) return { references, whole };
    const found = (await whole()).filter((delivery) => delivery.date < date);
    return found.length < LEAST_HISTORY ? undefined : { references: found, whole };
  }
}
