// What a run knows of the store: the standing deliveries of incremental products, and the releases that inputs read.
import { followsDate } from "../../graph/dependencies.js";
import type { Graph } from "../../graph/graph.js";
import type { StoredDelivery } from "../../store/records/manifest.js";
import type { Releases } from "../../store/releases.js";
import { Snapshots } from "../../store/snapshots.js";
import { type DeliverySet, inDateOrder, standingSets } from "../../store/standing-deliveries.js";
import type { Store } from "../../store/store.js";
import type { RunContext } from "../shared/context.js";
import { type OpenPin, openPin, type Pin } from "./pins.js";

/** What the next release of an incremental product builds on. */
export interface Standing {
  releases: Releases;
  sets: DeliverySet[];
  /** Those of all sets, in date order. */
  deliveries: StoredDelivery[];
  /** Dates that would be deliveries, had their releases not been pruned. */
  pruned: string[];
}

/** The products that a run reads from another environment's releases. */
export interface Deferral {
  environment: string;
  /** It is read-only. */
  store: Store;
  ids: readonly string[];
  /** By product: what its readers should know about the release. */
  warnings: ReadonlyMap<string, string>;
}

export interface StoredOptions {
  deferral?: Deferral;
  /** Pinned inputs read this store, if it is not the run's own. */
  pinStore?: Store;
  /** The incremental products that keep none of their deliveries. */
  afresh?: readonly string[];
  /** The products that are read as they are stored, and not built. */
  unbuilt?: readonly string[];
}

type Use = "own" | "pinned" | "deferred";

function remembered<K, V>(known: Map<K, V>, key: K, create: () => V): V {
  const value = known.get(key) ?? create();
  known.set(key, value);
  return value;
}

export class StoredProducts {
  readonly #unbuilt: Set<string>;
  readonly #standing = new Map<string, Promise<Standing>>();
  readonly #pins = new Map<string, Promise<OpenPin>>();
  readonly #snapshots = new Map<Use, Snapshots>();

  constructor(
    private readonly graph: Graph,
    readonly options: StoredOptions,
  ) {
    this.#unbuilt = new Set([...(options.unbuilt ?? []), ...(options.deferral?.ids ?? [])]);
  }

  readonly isUnbuilt = (id: string): boolean => this.#unbuilt.has(id);

  /** From now on, the run reads the product as it is stored. */
  leaveUnbuilt(id: string): void {
    this.#unbuilt.add(id);
  }

  /** Set if the product is read from another environment. A release's number always means one of that environment. */
  deferral(id: string, { release }: Pin = {}): Deferral | undefined {
    const { deferral } = this.options;
    return deferral?.ids.includes(id) || (release && !followsDate({ release })) ? deferral : undefined;
  }

  /** A pin's snapshot is taken on first use, so it can find a release that this run has just made. */
  #releases({ store }: RunContext, use: Use, id: string): Promise<Releases> {
    const from = { own: store, pinned: this.options.pinStore, deferred: this.options.deferral?.store }[use] ?? store;
    return remembered(this.#snapshots, use, () => new Snapshots(from, (member) => this.graph.members(member))).of(id);
  }

  /** As it was when the run first asked. */
  releases(context: RunContext, id: string): Promise<Releases> {
    return this.#releases(context, "own", id);
  }

  standing(context: RunContext, id: string): Promise<Standing> {
    return remembered(this.#standing, id, async () => {
      const releases = await this.releases(context, id);
      const { sets, pruned } = this.options.afresh?.includes(id)
        ? { sets: [], pruned: [] }
        : await standingSets(releases);
      return { releases, sets, pruned, deliveries: inDateOrder(sets.flatMap(({ deliveries }) => deliveries)) };
    });
  }

  /** Without `release`, this opens an unbuilt product: its table as of the run's date, or that date's delivery. */
  open(context: RunContext, id: string, { release, version, readsDelivery = false }: Pin): Promise<OpenPin> {
    return remembered(this.#pins, JSON.stringify([id, release, version, readsDelivery]), async () => {
      const use = this.deferral(id, { release }) ? "deferred" : release ? "pinned" : "own";
      const releases = await this.#releases(context, use, id);
      return openPin(context, releases, {
        release: release ?? (readsDelivery ? "same_date" : "latest"),
        version,
        readsDelivery,
      });
    });
  }
}
