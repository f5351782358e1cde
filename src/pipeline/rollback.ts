import { mapAsync } from "../base/async.js";
import { assertPresent, DataRaftError } from "../base/errors.js";
import { list } from "../base/words.js";
import type { Port } from "../spec/definitions.js";
import { commitTogether, groupCommit } from "../store/group-commits.js";
import { verifiedManifest } from "../store/integrity.js";
import { PortRecords } from "../store/port-records.js";
import { compareRank, type ReleaseEntry } from "../store/rank.js";
import { tryRead } from "../store/record-file.js";
import type { RunReport } from "../store/records/run-report.js";
import type { Releases, Withdrawal } from "../store/releases.js";
import { type DeliveryOptions, type DeliveryRequest, portsOf } from "./deliver/deliver.js";
import { PortTarget } from "./deliver/port-target.js";
import { PortWriter } from "./deliver/port-writer.js";
import { deliverTogether } from "./deliver/together.js";
import { type Actor, actorOf } from "./exclusive.js";
import type { Notifier } from "./notify/notification.js";
import type { Outcomes } from "./outcomes.js";
import { recordedRun } from "./recorded-run.js";
import { type RollbackTargets, rollbackTargets } from "./rollback-targets.js";
import {
  confine,
  problemOrInterruption,
  type RunContext,
  releasesToWrite,
  type WriterOptions,
} from "./shared/context.js";
import type { ProjectOrSettings } from "./shared/reference.js";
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
    for (const { id, delivered_at, definition } of await new PortRecords(releases).ports(entry.id)) {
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
  const portRecords = new PortRecords(releases);
  if (!ports.length) return;
  await portRecords.markOutstanding(id);
  const recorded = await portRecords.ports(id);
  if (recorded.length)
    await portRecords.savePorts(
      id,
      recorded.map((port) => (port.location ? { ...port, status: "not_attempted" } : port)),
    );
}

/** Throws unless the target can become current. */
async function requestFor(
  context: RunContext,
  { graph }: ProjectOrSettings,
  [id, target]: [string, ReleaseEntry],
  { redeliver }: DeliveryOptions,
): Promise<DeliveryRequest & { target: ReleaseEntry }> {
  const releases = await releasesToWrite(context, id);
  if (releases.withdrawals().has(target.id)) {
    const remedy = `To restore its rows, publish them again: \`dataraft publish ${id} --business-date ${target.deliveredDate} --force\`.`;
    throw new DataRaftError("refused", `${target.id} has been withdrawn, and cannot become current again.`, remedy);
  }
  const manifest = await verifiedManifest(releases, target, context.signal);
  const ports = await portsOf(graph?.find(id), releases, target.id);
  return { releases, target, manifest, ports, restores: true, redeliver };
}

function withdrawalsAbove(releases: Releases, target: ReleaseEntry, run_id: string, by: string): Promise<Withdrawal[]> {
  const above = releases.notWithdrawn().filter((entry) => compareRank(entry, target) > 0);
  return mapAsync(above, async ({ id: release }) => {
    const made = await tryRead(() => releases.manifest(release));
    const fingerprint = made instanceof Error ? null : made.fingerprint;
    return { release, fingerprint, to: target.id, run_id, at: new Date().toISOString(), by };
  });
}

async function rollBack(
  context: RunContext,
  outcomes: Outcomes,
  site: ProjectOrSettings,
  targets: RollbackTargets,
  options: RollbackOptions,
): Promise<void> {
  const { runId, store } = context;
  const requests = await mapAsync(targets, async (one) => {
    const request = await requestFor(context, site, one, options);
    return {
      ...request,
      withdrawals: await withdrawalsAbove(request.releases, request.target, runId, actorOf(options)),
    };
  });
  for (const { releases, target, ports } of requests) await reopenPorts(releases, target, ports);
  const changing = requests.filter(({ withdrawals }) => withdrawals.length);
  if (changing.length > 1) {
    const { manifest } = assertPresent(changing[0]);
    const name = site.graph?.find(manifest.product)?.group ?? manifest.group?.id ?? manifest.product;
    const group = groupCommit(name, runId, Object.fromEntries([...targets].map(([id, target]) => [id, target.id])));
    for (const { releases, withdrawals } of changing) await releases.withdraw(withdrawals, group.commit);
    await commitTogether(store.objects, group);
  }
  for (const { releases, withdrawals } of changing) await releases.withdraw(withdrawals);
  for (const { releases, manifest, withdrawals } of requests) {
    const withdrawn = withdrawals.map(({ release }) => release);
    outcomes.add(releases.product, { commit: { manifest, origin: "stored" }, withdrawn });
    for (const release of withdrawn) await new PortRecords(releases).clearOutstanding(release);
  }
  await deliverTogether(context, requests, (id, result) => outcomes.add(id, result));
  for (const { releases, target, ports } of requests) {
    if (!outcomes.get(releases.product).delivery?.isComplete) continue;
    // This includes earlier withdrawals, so that repeating a killed rollback finishes it.
    const undone = releases.list().filter((entry) => releases.withdrawals().get(entry.id)?.to === target.id);
    const places = await clearWithdrawn(context, releases, undone, ports);
    const warning = `Withdrawn rows are still in ${list(places)}. Remove or publish them again.`;
    if (places.length) outcomes.add(releases.product, { warnings: [warning] });
  }
}

export async function runRollback(
  site: ProjectOrSettings,
  subject: string,
  options: RollbackOptions,
  notifier?: Notifier,
): Promise<RunReport> {
  const targets = await rollbackTargets(site, subject, options.to);
  const ids = [...targets.keys()];
  const request = {
    command: "rollback",
    businessDate: assertPresent([...targets.values()][0]).businessDate,
    selected: ids.map((id) => ({ product: identityById(id) })),
    notifier,
    details: { graph: site.graph },
  } as const;
  return recordedRun(site.settings, request, options, async (context, outcomes) => {
    await confine(context, []);
    const [error] = ids.flatMap((id) => outcomes.get(id).error ?? []);
    for (const id of error ? ids : []) outcomes.add(id, { error });
    if (!error) await outcomes.attempt(ids, () => rollBack(context, outcomes, site, targets, options));
  });
}
