import { mapAsync } from "../base/async.js";
import { DataRaftError } from "../base/errors.js";
import { list } from "../base/words.js";
import type { Port } from "../spec/definitions.js";
import { Deliveries } from "../store/deliveries.js";
import { verifiedManifest } from "../store/integrity.js";
import { compareRank, type ReleaseEntry } from "../store/rank.js";
import { tryRead } from "../store/record-file.js";
import type { RunReport } from "../store/records.js";
import type { Releases } from "../store/releases.js";
import { type DeliveryOptions, deliver, portsOf } from "./deliver/deliver.js";
import { PortTarget } from "./deliver/port-target.js";
import { PortWriter } from "./deliver/port-writer.js";
import { type Actor, actorOf } from "./exclusive.js";
import type { Notifier } from "./notify/notification.js";
import type { Outcomes } from "./outcomes.js";
import { recordedRun } from "./recorded-run.js";
import { confine, problemOrInterruption, type RunContext, type WriterOptions } from "./shared/context.js";
import { findRelease, type ProjectOrSettings, resolveProduct } from "./shared/reference.js";
import { identityById } from "./shared/report.js";

export interface RollbackOptions extends WriterOptions, Actor, DeliveryOptions {
  /** A release: `v3` or a business date. */
  to: string;
}

/**
 * Removes withdrawn dates from tables that the rollback's target is not delivered to, such as another month's table.
 * Returns the locations that still have withdrawn rows. Files are not deleted, because they belong to the consumer.
 */
async function clearWithdrawn(
  context: RunContext,
  releases: Releases,
  withdrawn: readonly ReleaseEntry[],
  ports: readonly Port[],
): Promise<string[]> {
  const destinations = new Map<string, PortTarget>();
  for (const entry of withdrawn) {
    for (const { id, delivered_at, definition } of await new Deliveries(releases).ports(entry.id)) {
      const targets = delivered_at ? [definition.target, ports.find((port) => port.id === id)?.target] : [];
      // If both have the same location, the spec's target wins, because the recorded one has no passwords.
      for (const to of targets.flatMap((target) => (target ? new PortTarget(context.settings, target, entry) : [])))
        destinations.set(to.location, to);
    }
  }
  const places: string[] = [];
  for (const to of destinations.values()) {
    try {
      places.push(...(await (await PortWriter.open(context, releases, to)).clearWithdrawn()));
    } catch (error) {
      places.push(`${to.location} (${problemOrInterruption(context, error).message})`);
    }
  }
  return places;
}

/** The ports are marked outstanding before any withdrawal, so that `retry` can finish a killed rollback. */
async function reopenPorts(releases: Releases, { id }: ReleaseEntry, ports: readonly Port[]): Promise<void> {
  const deliveries = new Deliveries(releases);
  if (!ports.length) return;
  await deliveries.markOutstanding(id);
  const recorded = await deliveries.ports(id);
  if (recorded.length)
    await deliveries.savePorts(
      id,
      recorded.map((port) => (port.location ? { ...port, status: "not_attempted" } : port)),
    );
}

async function rollBack(
  context: RunContext,
  outcomes: Outcomes,
  { graph }: ProjectOrSettings,
  id: string,
  target: ReleaseEntry,
  options: RollbackOptions,
): Promise<void> {
  const releases = await context.store.releases(id);
  if (releases.withdrawals().has(target.id)) {
    const remedy = `To restore its rows, publish them again: \`dataraft publish ${id} --business-date ${target.deliveredDate} --force\`.`;
    throw new DataRaftError("refused", `${target.id} has been withdrawn, and cannot become current again.`, remedy);
  }
  const manifest = await verifiedManifest(releases, target, context.signal);
  const ports = await portsOf(graph?.find(id), releases, target.id);
  const above = releases.notWithdrawn().filter((entry) => compareRank(entry, target) > 0);
  await reopenPorts(releases, target, ports);
  if (above.length) {
    const withdrawals = await mapAsync(above, async ({ id: release }) => {
      const made = await tryRead(() => releases.manifest(release));
      return {
        release,
        fingerprint: made instanceof Error ? null : made.fingerprint,
        to: target.id,
        run_id: context.runId,
        at: new Date().toISOString(),
        by: actorOf(options),
      };
    });
    await releases.withdraw(withdrawals);
  }
  const withdrawn = above.map((entry) => entry.id);
  outcomes.add(id, { commit: { manifest, origin: "stored" }, withdrawn });
  for (const release of withdrawn) await new Deliveries(releases).clearOutstanding(release);
  const delivered = await deliver(context, { releases, manifest, ports, restores: true, redeliver: options.redeliver });
  outcomes.add(id, delivered);
  if (!delivered.delivery?.isComplete) return;
  // This includes earlier withdrawals, so that repeating a killed rollback finishes it.
  const undone = releases.list().filter((entry) => releases.withdrawals().get(entry.id)?.to === target.id);
  const places = await clearWithdrawn(context, releases, undone, ports);
  if (places.length)
    outcomes.add(id, { warnings: [`Withdrawn rows are still in ${list(places)}. Remove or publish them again.`] });
}

export async function runRollback(
  site: ProjectOrSettings,
  product: string,
  options: RollbackOptions,
  notifier?: Notifier,
): Promise<RunReport> {
  const { id, releases } = await resolveProduct(site, product);
  const target = findRelease(releases, options.to.replace(`${id}@`, ""));
  const selected = [{ product: identityById(id) }];
  const request = {
    command: "rollback",
    businessDate: target.businessDate,
    selected,
    notifier,
    details: { graph: site.graph },
  } as const;
  return recordedRun(site.settings, request, options, async (context, outcomes) => {
    await confine(context, []);
    if (!outcomes.get(id).error)
      await outcomes.attempt(id, () => rollBack(context, outcomes, site, id, target, options));
  });
}
