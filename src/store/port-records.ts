import { findAsync, flatMapAsync } from "../base/async.js";
import type { Port } from "../spec/definitions.js";
import { addMarker, markersIn } from "./markers.js";
import type { ProductStore } from "./product.js";
import { compareRank, type ReleaseEntry } from "./rank.js";
import { readRecord, writeRecord } from "./record-file.js";
import type { PortReport } from "./records/run-report.js";
import type { Releases } from "./releases.js";

/** The delivery status of each port for one release. */
export interface DeliveryRecord {
  format_version: number;
  release: string;
  ports: (PortReport & { definition: Port })[];
}

/** Empty until the release's first port has been tried. */
export async function recordedPorts(product: ProductStore, release: string): Promise<DeliveryRecord["ports"]> {
  const key = product.key("_ports", `${release}.json`);
  return (await readRecord<DeliveryRecord>(product.objects, key, ["ports"]))?.ports ?? [];
}

/** The delivery records of one product's ports. */
export class PortRecords {
  constructor(private readonly releases: Releases) {}

  ports(release: string): Promise<DeliveryRecord["ports"]> {
    return recordedPorts(this.releases, release);
  }

  async savePorts(release: string, ports: DeliveryRecord["ports"]): Promise<void> {
    await writeRecord(this.releases.objects, this.releases.key("_ports", `${release}.json`), { release, ports });
  }

  /** Marked before the release is committed, so that no kill can leave an undelivered release unmarked. */
  async markOutstanding(release: string): Promise<void> {
    await addMarker(this.releases.objects, this.releases.key("_outstanding"), [release], true);
  }

  async clearOutstanding(release: string): Promise<void> {
    await this.releases.objects.delete(this.releases.key("_outstanding", release));
  }

  /** Releases with a port still to deliver, lowest rank first. */
  async outstanding(): Promise<ReleaseEntry[]> {
    return (await markersIn(this.releases.objects, this.releases.key("_outstanding")))
      .flatMap(([id = ""]) => (this.releases.withdrawals().has(id) ? [] : (this.releases.find(id) ?? [])))
      .sort(compareRank);
  }

  /** When the port first delivered for this business date. */
  async firstDelivery(port: string, entries: readonly ReleaseEntry[]): Promise<Date | undefined> {
    const times = await flatMapAsync(
      entries,
      async ({ id }) => (await this.ports(id)).find((report) => report.id === port)?.delivered_at ?? [],
    );
    return times.length ? new Date(Math.min(...times.map(Date.parse))) : undefined;
  }

  /** A later business date that the port had delivered by `now`. */
  async laterDelivery(
    port: string,
    businessDate: string,
    now: Date,
    entries = this.releases.notWithdrawn(),
  ): Promise<string | undefined> {
    const later = await findAsync(
      entries.filter((entry) => entry.businessDate > businessDate).reverse(),
      async (entry) => ((await this.firstDelivery(port, [entry])) ?? Infinity) <= now,
    );
    return later?.businessDate;
  }
}
