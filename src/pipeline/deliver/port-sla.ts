import { addDays, dateAt } from "../../base/time.js";
import { evaluateSla, latestDueDate, latestPastDueDate, type SlaEvidence } from "../../governance/sla.js";
import type { Sla } from "../../spec/definitions.js";
import { PortRecords } from "../../store/port-records.js";
import type { Releases } from "../../store/releases.js";

/** How a port stands with its SLA for one business date, by the releases that no rollback has withdrawn. */
export async function portSla(
  releases: Releases,
  port: string,
  sla: Sla,
  businessDate: string,
  now: Date,
): Promise<SlaEvidence> {
  const portRecords = new PortRecords(releases);
  const at = await portRecords.firstDelivery(
    port,
    releases
      .notWithdrawn()
      .filter((entry) => entry.businessDate === businessDate || entry.deliveredDate === businessDate),
  );
  const isLatest = Boolean(at && sla.freshness) && !(await portRecords.laterDelivery(port, businessDate, now));
  return evaluateSla(sla, businessDate, at && { at, isLatest }, now);
}

/** How a port stands now. A missed date counts until it or a later one is delivered, even before today's deadline. */
export async function currentSla(
  releases: Releases,
  port: string,
  sla: Sla,
  now: Date,
): Promise<SlaEvidence & { date: string }> {
  const on = async (date: string): Promise<SlaEvidence & { date: string }> => ({
    ...(await portSla(releases, port, sla, date, now)),
    date,
  });
  const latest = await on(latestDueDate(sla, now));
  const pastDue = latest.status === "pending" ? await on(latestPastDueDate(sla, now)) : latest;
  if (pastDue.status !== "missing") return latest;
  const tomorrow = addDays(dateAt(now, sla.timezone), 1);
  const entries = releases.notWithdrawn().filter(({ businessDate }) => businessDate <= tomorrow);
  const later = await new PortRecords(releases).laterDelivery(port, pastDue.date, now, entries);
  if (!later) return pastDue;
  return latest.status === "pending" ? latest : await on(later);
}
