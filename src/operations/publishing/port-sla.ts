import { judgeSla, type SlaEvidence } from "../../governance/sla.js";
import type { Sla } from "../../spec/definitions.js";
import { Deliveries } from "../../store/deliveries.js";
import type { Releases } from "../../store/releases.js";

/** How a port stands with its SLA for one business date, by what it has delivered. */
export function portSla(releases: Releases, port: string, sla: Sla, businessDate: string, now: Date): SlaEvidence {
  const deliveries = new Deliveries(releases);
  const at = deliveries.firstDelivery(
    port,
    releases.list().filter((entry) => entry.businessDate === businessDate || entry.deliveredDate === businessDate),
  );
  const isLatest = Boolean(at && sla.freshness) && !deliveries.hasLaterDelivery(port, businessDate, now);
  return judgeSla(sla, businessDate, at && { at, isLatest }, now);
}
