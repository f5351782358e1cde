import { present } from "../../base/errors.js";
import type { Port, Product } from "../../spec/definitions.js";
import { Deliveries } from "../../store/deliveries.js";
import { compareRank, type ReleaseEntry } from "../../store/rank.js";
import type { DeliveryRecord, Manifest, PortReport, ProductReport } from "../../store/records.js";
import type { Releases } from "../../store/releases.js";
import { problemIn, type Session } from "../session.js";
import { deliverFile, dialectOf, isThere, locationOf } from "./file-port.js";
import { portSla } from "./port-sla.js";

type PortRecord = DeliveryRecord["ports"][number];

export interface Delivering {
  releases: Releases;
  manifest: Manifest;
  ports: readonly Port[];
  report: ProductReport;
  /** Whether a delivered port whose file has gone is delivered again. */
  restores: boolean;
}

export function isOutstanding({ status }: Pick<PortReport, "status">): boolean {
  return status === "failed" || status === "not_attempted";
}

/** A higher-ranked release goes to the same place. */
export function isSuperseded(root: string, releases: Releases, entry: ReleaseEntry, { target }: Port): boolean {
  const isHigher = (other: ReleaseEntry): boolean => compareRank(other, entry) > 0;
  // Without a target, the port is the date's newest release.
  if (!target) return releases.ofDate(entry.businessDate).some(isHigher);
  const location = locationOf(root, target, entry);
  const holder = new Deliveries(releases).location(location).written?.release;
  return releases
    .standing()
    .some((other) => isHigher(other) && (other.id === holder || locationOf(root, target, other) === location));
}

/** The ports that a release has: those of today's spec, so that a mended target counts; else those that it was made with. */
export function portsOf(product: Product | undefined, releases: Releases, release: string): readonly Port[] {
  if (product) return product.ports;
  const recorded = new Deliveries(releases).ports(release).map(({ definition }) => definition);
  return recorded.length ? recorded : ((releases.manifest(release).definition.outputs ?? []) as Port[]);
}

/** The ports through which a release has still to go. */
export function undelivered(root: string, releases: Releases, entry: ReleaseEntry, ports: readonly Port[]): Port[] {
  const recorded = new Deliveries(releases).ports(entry.id);
  const isDone = ({ id }: Port): boolean => recorded.some((port) => port.id === id && !isOutstanding(port));
  return ports.filter((port) => !isDone(port) && !isSuperseded(root, releases, entry, port));
}

/** Each port as it stands before this attempt. One whose target has changed is still to be delivered. */
function startingPoint(
  root: string,
  { releases, manifest, ports, restores }: Delivering,
  entry: ReleaseEntry,
): PortRecord[] {
  const recorded = new Deliveries(releases).ports(manifest.release);
  return ports.map((definition) => {
    const { id, target } = definition;
    const location = target && locationOf(root, target, entry);
    const before = recorded.find((port) => port.id === id);
    const written = before?.definition.target;
    const isSame = before?.location === location && (written && dialectOf(written)) === (target && dialectOf(target));
    const isGone = restores && location && !isThere(root, location) && !isSuperseded(root, releases, entry, definition);
    if (isSame && before?.status === "published" && !isGone) return { ...before, definition };
    return { id, status: "not_attempted", location, delivered_at: before?.delivered_at, definition };
  });
}

/** Sets the report's ports, and makes it `partial` if one is left outstanding. The caller holds the product's lock. */
export async function deliver(session: Session, delivering: Delivering): Promise<void> {
  const { releases, manifest, report } = delivering;
  const { root } = session.settings;
  const deliveries = new Deliveries(releases);
  const entry = present(releases.find(manifest.release));
  const ports = startingPoint(root, delivering, entry);
  const show = (): void => {
    report.ports = ports.map(({ definition, ...port }) => port);
  };
  const whenWhole = report.status;
  // Until it is known to be whole, so that an error or an interruption on the way leaves the truth.
  report.status = "partial";
  show();
  releases.index();
  if (ports.some(isOutstanding)) deliveries.markOutstanding(entry.id);

  let hasFailed = false;
  for (const port of ports.filter(isOutstanding)) {
    const { target } = port.definition;
    if (isSuperseded(root, releases, entry, port.definition)) port.status = "superseded";
    else if (!hasFailed) {
      session.onProgress?.({ type: "step", product: releases.product, doing: `delivering ${port.id}` });
      try {
        const receipt = target
          ? await deliverFile(session, releases, manifest, port.id, target)
          : { delivered_at: new Date().toISOString() };
        Object.assign(port, receipt, { status: "published", delivered_at: port.delivered_at ?? receipt.delivered_at });
      } catch (error) {
        Object.assign(port, { status: "failed", error: problemIn(session, error) });
        hasFailed = true;
      }
    } else continue;
    show();
    deliveries.savePorts(entry.id, ports);
  }

  for (const [index, { id, definition }] of ports.entries()) {
    if (definition.sla)
      present(report.ports[index]).sla = portSla(releases, id, definition.sla, session.businessDate, new Date());
  }
  if (hasFailed) return;
  deliveries.clearOutstanding(entry.id);
  report.status = whenWhole;
}
