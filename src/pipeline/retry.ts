import { someAsync } from "../base/async.js";
import { assertPresent } from "../base/errors.js";
import { checkIntegrity, verifiedManifest } from "../store/integrity.js";
import { Locations } from "../store/locations.js";
import { PortRecords } from "../store/port-records.js";
import type { ReleaseEntry } from "../store/rank.js";
import { tryRead } from "../store/record-file.js";
import type { RunReport } from "../store/records/run-report.js";
import type { Releases } from "../store/releases.js";
import type { Store } from "../store/store.js";
import { type DeliveryOptions, type DeliveryRequest, portsOf, undelivered } from "./deliver/deliver.js";
import { checkPorts } from "./deliver/port-checks.js";
import { PortTarget } from "./deliver/port-target.js";
import { deliverTogether } from "./deliver/together.js";
import type { Notifier } from "./notify/notification.js";
import type { Outcomes } from "./outcomes.js";
import { recordedRun } from "./recorded-run.js";
import { closeKilledRuns } from "./recover.js";
import { confine, type RunContext, releasesToWrite, type WriterOptions } from "./shared/context.js";
import type { ProjectOrSettings } from "./shared/reference.js";
import { identityById } from "./shared/report.js";
import { storeOf } from "./shared/store.js";

export interface RetryOptions extends WriterOptions, DeliveryOptions {
  /** Only the releases that this run published or tried to deliver. */
  run?: string;
}

interface Outstanding {
  product: string;
  entry: ReleaseEntry;
}

/** The marked releases, and the current one if a location has an unfinished write or (with `redeliver`) damage. */
async function outstandingReleases(
  { settings, graph }: ProjectOrSettings,
  releases: Releases,
  options: RetryOptions,
): Promise<ReleaseEntry[]> {
  const marked = await new PortRecords(releases).outstanding();
  const current = await tryRead(() => releases.current());
  if (!current || current instanceof Error || marked.includes(current)) return marked;
  const ports = graph?.find(releases.product)?.ports ?? [];
  // The mark is cleared when the release goes through the port to another location, such as a trial's.
  const isUnfinished = await someAsync(ports, async ({ target }) => {
    const record =
      target && (await tryRead(() => new Locations(releases).find(new PortTarget(settings, target, current).id)));
    return !(record instanceof Error) && record?.intent?.release === current.id;
  });
  const checks = options.redeliver ? await checkPorts(settings, releases, ports, [current], options) : [];
  const isDamaged = checks.some(({ status }) => status === "modified" || status === "missing");
  return isUnfinished || isDamaged ? [...marked, current] : marked;
}

/** Each group can share a run: it has one business date, and each product once. Lower ranks come first. */
async function findOutstanding(site: ProjectOrSettings, store: Store, options: RetryOptions): Promise<Outstanding[][]> {
  const named = options.run === undefined ? undefined : await store.runs.read(options.run);
  const groups = new Map<string, Outstanding[]>();
  for (const product of await store.products()) {
    const turns = new Map<string, number>();
    for (const entry of await outstandingReleases(site, await store.releases(product), options)) {
      if (
        named &&
        !named.products.some(({ id, release }) => id === product && release === entry.id) &&
        !(await isMadeBy(store, product, entry, named))
      )
        continue;
      const turn = (turns.get(entry.businessDate) ?? 0) + 1;
      turns.set(entry.businessDate, turn);
      const key = `${entry.businessDate} ${String(turn).padStart(9)}`;
      groups.set(key, [...(groups.get(key) ?? []), { product, entry }]);
    }
  }
  return [...groups].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, group]) => group);
}

/** A killed run's record does not name its release until the run has been closed. */
async function isMadeBy(store: Store, product: string, { id }: ReleaseEntry, run: RunReport): Promise<boolean> {
  return (
    run.status === "running" &&
    run.selected.includes(product) &&
    (await store.product(product).manifest(id)).run_id === run.run_id
  );
}

/** Undefined if there is nothing left to deliver. */
async function requestFor(
  context: RunContext,
  outcomes: Outcomes,
  { graph }: ProjectOrSettings,
  { product: id, entry }: Outstanding,
  { redeliver }: DeliveryOptions,
): Promise<DeliveryRequest | undefined> {
  const releases = await releasesToWrite(context, id);
  const ports = await portsOf(graph?.find(id), releases, entry.id);
  const isReplaced = releases.ofDate(entry.businessDate).at(-1)?.id !== entry.id;
  const isNeeded = !isReplaced && (await undelivered(context.settings, releases, entry, ports)).length > 0;
  const { status } = await checkIntegrity(releases, entry, context.signal);
  const obsolete = { release: entry.id, isObsolete: true };
  // A rollback may have withdrawn it while this run waited for the lock.
  if (releases.withdrawals().has(entry.id)) return void outcomes.add(id, { retried: obsolete });
  outcomes.add(id, { retried: { release: entry.id } });
  if (!isNeeded && status !== "verified") {
    // A newer release has replaced it, so its damage does not matter to any port.
    await new PortRecords(releases).clearOutstanding(entry.id);
    const warnings = status === "pruned" ? [] : [`${entry.id} is ${status}, but a newer release has superseded it.`];
    return void outcomes.add(id, { retried: obsolete, warnings });
  }
  const manifest = await verifiedManifest(releases, entry, context.signal);
  outcomes.add(id, { commit: { manifest, origin: "stored" } });
  return { releases, manifest, ports, restores: false, redeliver };
}

export async function retryPorts(
  site: ProjectOrSettings,
  options: RetryOptions,
  notifier?: Notifier,
): Promise<{ runs: RunReport[] }> {
  const runs: RunReport[] = [];
  const store = storeOf(site.settings);
  const groups = await findOutstanding(site, store, options);
  if (!groups.length) await closeKilledRuns(site.settings, store, options.signal);
  for (const group of groups) {
    if (options.signal?.aborted && runs.length) break;
    const { businessDate } = assertPresent(group[0]).entry;
    const selected = group.map(({ product }) => ({ product: identityById(product) }));
    const request = { command: "retry", businessDate, selected, notifier, details: { graph: site.graph } } as const;
    const report = await recordedRun(site.settings, request, options, async (context, outcomes) => {
      await confine(context, []);
      const byCommit = new Map<string, DeliveryRequest[]>();
      for (const one of group.filter(({ product }) => !outcomes.get(product).error))
        await outcomes.attempt([one.product], async () => {
          const found = await requestFor(context, outcomes, site, one, options);
          const commit = found?.manifest.group?.commit ?? one.product;
          if (found) byCommit.set(commit, [...(byCommit.get(commit) ?? []), found]);
        });
      for (const requests of byCommit.values()) {
        const members = Object.keys(requests[0]?.manifest.group?.releases ?? {});
        // Delivering the others without a member that failed here would show readers a mixture.
        if (!group.some(({ product }) => members.includes(product) && outcomes.get(product).error))
          await deliverTogether(context, requests, (id, result) => outcomes.add(id, result));
      }
    });
    runs.push(report);
  }
  return { runs };
}
