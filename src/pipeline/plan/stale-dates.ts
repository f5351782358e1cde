// Finds the dates of a product that were built from rows which have been corrected since.
import { filterAsync, someAsync } from "../../base/async.js";
import { followsDate } from "../../graph/dependencies.js";
import type { Graph } from "../../graph/graph.js";
import type { Definition } from "../../spec/definitions.js";
import { strategyOf } from "../../spec/strategy.js";
import { tryRead } from "../../store/record-file.js";
import type { InputEvidence } from "../../store/records/evidence.js";
import type { Releases } from "../../store/releases.js";
import { Snapshots } from "../../store/snapshots.js";
import { deliveriesOf, isIncremental, standingDates } from "../../store/standing-deliveries.js";
import type { Store } from "../../store/store.js";
import { DeliveryHashes } from "./delivery-hashes.js";

/** For each date that the product still has, the release that brought it. */
async function datesKept(releases: Releases): Promise<{ date: string; release: string }[]> {
  const current = releases.current();
  if (!current) return [];
  const manifest = await releases.manifest(current.id);
  const dates = await standingDates(releases, manifest);
  return isIncremental(manifest) ? dates : dates.filter(({ release }) => !releases.isPruned(release));
}

/** It keeps what it has read, so make a new one after a publication. */
export class StaleDates {
  readonly #snapshots: Snapshots;
  readonly #hashes = new Map<string, DeliveryHashes | undefined>();

  constructor(
    private readonly graph: Graph,
    store: Store,
  ) {
    this.#snapshots = new Snapshots(store, (id) => [id]);
  }

  async #hashesOf(product: string): Promise<DeliveryHashes | undefined> {
    if (this.#hashes.has(product)) return this.#hashes.get(product);
    const releases = await this.#snapshots.of(product);
    const current = releases.current();
    const manifest = current && (await releases.manifest(current.id));
    const strategy = manifest && strategyOf(manifest.definition);
    this.#hashes.set(product, strategy && new DeliveryHashes(strategy, await deliveriesOf(releases, manifest)));
    return this.#hashes.get(product);
  }

  /** Whether the input would read other rows now. If there are none to read, publishing again would not help. */
  async #hasChanged(input: InputEvidence, { source, inputs }: Definition, date: string): Promise<boolean> {
    if (!("product" in input) || input.environment) return false;
    const releases = await this.#snapshots.of(input.product);
    if (input.deliveries_sha256) {
      const now = (await this.#hashesOf(input.product))?.asOf(date, input.rows === "delivery");
      return now !== undefined && now !== input.deliveries_sha256;
    }
    const written = input.name === "source" ? source : inputs?.[input.name];
    const now = input.release && written && "product" in written && followsDate(written) && releases.latest(date);
    return Boolean(now && now.id !== input.release);
  }

  /** In date order. With `only`, no other date is looked at. */
  async of(id: string, only?: string): Promise<string[]> {
    const { graph } = this;
    // An incremental product upstream has stale dates of its own, so its inputs are not followed.
    const isIncrementalInput = (other: string): boolean => other !== id && Boolean(graph.find(other)?.strategy);
    const read = graph.needed([id], isIncrementalInput);
    if (![...read].some((other) => graph.followed(other).length || isIncrementalInput(other))) return [];
    const releases = await this.#snapshots.of(id);
    const dates = (await datesKept(releases)).filter(({ date }) => !only || date === only);
    await releases.prefetch(dates.map(({ release }) => release));
    const stale = await filterAsync(dates, async ({ date, release }) => {
      // `verify` reports a damaged manifest.
      const manifest = await tryRead(() => releases.manifest(release));
      if (manifest instanceof Error) return false;
      const built = manifest.upstream.filter((other) => read.has(other.id) && !isIncrementalInput(other.id));
      return someAsync([manifest, ...built], ({ inputs, definition }) =>
        someAsync(inputs, (input) => this.#hasChanged(input, definition, date)),
      );
    });
    return stale.map(({ date }) => date);
  }
}
