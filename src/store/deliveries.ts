import { rmSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../base/hash.js";
import { addMarker, markersIn } from "./markers.js";
import { compareRank, type ReleaseEntry } from "./rank.js";
import { readRecord, writeRecord } from "./record-file.js";
import type { DeliveryRecord, LocationRecord } from "./records.js";
import type { Releases } from "./releases.js";

/** What has gone through one product's ports. */
export class Deliveries {
  constructor(private readonly releases: Releases) {}

  #path(...parts: string[]): string {
    return join(this.releases.folder, ...parts);
  }

  /** Empty until the release's first port has been tried. */
  ports(release: string): DeliveryRecord["ports"] {
    return readRecord<DeliveryRecord>(this.#path("_ports", `${release}.json`), ["ports"])?.ports ?? [];
  }

  savePorts(release: string, ports: DeliveryRecord["ports"]): void {
    writeRecord(this.#path("_ports", `${release}.json`), { release, ports });
  }

  #locationPath(location: string): string {
    return this.#path("_locations", `${sha256(location).slice(0, 32)}.json`);
  }

  location(location: string): Omit<LocationRecord, "format_version"> {
    return readRecord<LocationRecord>(this.#locationPath(location), ["location"]) ?? { location };
  }

  saveLocation(record: Omit<LocationRecord, "format_version">): void {
    writeRecord(this.#locationPath(record.location), record);
  }

  /** Marked before the release is committed, so that no kill can leave an undelivered release unmarked. */
  markOutstanding(release: string): void {
    addMarker(this.#path("_outstanding"), [release]);
  }

  clearOutstanding(release: string): void {
    rmSync(this.#path("_outstanding", release), { force: true });
  }

  /** Releases with a port still to deliver, lowest rank first. */
  outstanding(): ReleaseEntry[] {
    return [...markersIn(this.#path("_outstanding"))]
      .flatMap(([id = ""]) => (this.releases.withdrawals().has(id) ? [] : (this.releases.find(id) ?? [])))
      .sort(compareRank);
  }

  /** When the port first delivered for this business date. */
  firstDelivery(port: string, entries: readonly ReleaseEntry[]): Date | undefined {
    const times = entries.flatMap(({ id }) => this.ports(id).find((report) => report.id === port)?.delivered_at ?? []);
    return times.length ? new Date(Math.min(...times.map(Date.parse))) : undefined;
  }

  /** Whether the port had delivered for a later business date by `now`. */
  hasLaterDelivery(port: string, businessDate: string, now: Date): boolean {
    return this.releases
      .list()
      .some((entry) => entry.businessDate > businessDate && (this.firstDelivery(port, [entry]) ?? Infinity) <= now);
  }
}
