// A product as of a business date, as it is known now.
import type { Release } from "../../engines/release-rows.js";
import { verifiedManifest, verifyDeliveries } from "../../store/integrity.js";
import type { ReleaseEntry } from "../../store/rank.js";
import { tryRead } from "../../store/record-file.js";
import type { Releases } from "../../store/releases.js";
import { deliveriesOf, isIncremental } from "../../store/standing-deliveries.js";

/** A release whose files have just been verified. */
export interface OpenRelease extends Release {
  entry: ReleaseEntry;
}

export interface AsOf {
  entry: ReleaseEntry;
  /** The latest date whose rows it has. */
  date: string;
  /** For an incremental product: the standing deliveries up to the date, of those that `entry` has. */
  deliveries?: Required<Release>["part"]["deliveries"];
}

/** The deliveries up to `date` of one release, if it is incremental. Undefined if there are none. */
export async function partOf(releases: Releases, entry: ReleaseEntry, date: string): Promise<AsOf | undefined> {
  const manifest = await releases.manifest(entry.id);
  if (!isIncremental(manifest)) return { entry, date: entry.businessDate };
  const deliveries = (await deliveriesOf(releases, manifest)).filter((delivery) => delivery.date <= date);
  const last = deliveries.at(-1);
  return last && { entry, date: last.date, deliveries };
}

/** An incremental product's current release has every date. Any other product's is the release on or before the date. */
export async function findAsOf(releases: Releases, date: string): Promise<AsOf | undefined> {
  const [current, entry] = [releases.current(), releases.latest(date)];
  const manifest = current && (await tryRead(() => releases.manifest(current.id)));
  if (current && manifest && !(manifest instanceof Error) && isIncremental(manifest))
    return partOf(releases, current, date);
  // An older incremental release lacks the corrections that a damaged current one may have.
  if (manifest instanceof Error && entry && isIncremental(await releases.manifest(entry.id))) throw manifest;
  return entry && { entry, date: entry.businessDate };
}

/** With `asDelivered`, only the last of its deliveries is read. */
export async function openAsOf(
  releases: Releases,
  { entry, deliveries }: Omit<AsOf, "date">,
  signal?: AbortSignal,
  asDelivered = false,
): Promise<OpenRelease> {
  const isWhole = !deliveries || (!asDelivered && deliveries.at(-1)?.date === entry.businessDate);
  const manifest = await verifiedManifest(releases, entry, signal, { depth: isWhole ? "table" : "manifest" });
  if (isWhole) return { releases, entry, manifest };
  const part = { deliveries: asDelivered ? deliveries.slice(-1) : deliveries, asDelivered };
  await verifyDeliveries(releases, { manifest, ...part }, { signal });
  return { releases, entry, manifest, part };
}
