import { sha256 } from "../../base/hash.js";
import type { Strategy } from "../../spec/strategy.js";
import type { StoredDelivery } from "../../store/records/manifest.js";

type Identified = Pick<StoredDelivery, "date" | "fingerprint">;

/** Identifies what a consumer reads of an incremental product. A correction changes the hashes from its date on. */
export class DeliveryHashes {
  readonly #tables: string[] = [];

  /** `deliveries` are in date order. */
  constructor(
    { kind, key, orderBy, deleteWhen, partitionBy }: Strategy,
    private readonly deliveries: readonly Identified[],
  ) {
    const logic = [kind, kind === "append" ? [] : key, orderBy, deleteWhen, kind === "partitions" && partitionBy];
    for (const { date, fingerprint } of deliveries)
      this.#tables.push(sha256(`${this.#tables.at(-1) ?? JSON.stringify(logic)} ${date} ${fingerprint}`));
  }

  /** The hash of the table as of the date, or of only its last delivery. Undefined if there is no delivery by then. */
  asOf(date: string, isDelivery = false): string | undefined {
    const index = this.deliveries.findLastIndex((delivery) => delivery.date <= date);
    const last = this.deliveries[index];
    return last && isDelivery ? sha256(`${last.date} ${last.fingerprint}`) : this.#tables[index];
  }
}
