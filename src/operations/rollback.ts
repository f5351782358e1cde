import { DataRaftError, present } from "../base/errors.js";
import { list } from "../base/words.js";
import type { Port } from "../spec/definitions.js";
import { Deliveries } from "../store/deliveries.js";
import { verifiedManifest } from "../store/integrity.js";
import { compareRank, type ReleaseEntry } from "../store/rank.js";
import { orDamage } from "../store/record-file.js";
import type { RunReport } from "../store/records.js";
import type { Releases } from "../store/releases.js";
import { type Actor, actorOf } from "./exclusive.js";
import { deliver, portsOf } from "./publishing/deliver.js";
import { isThere } from "./publishing/file-port.js";
import { releaseReport } from "./publishing/release-report.js";
import { findRelease, resolveProduct, type Site } from "./reference.js";
import { emptyReport } from "./report.js";
import { attempt, confine, inSession, type Session, type SessionOptions, type SessionPlan } from "./session.js";

export interface RollbackOptions extends SessionOptions, Actor {
  /** A release: `v3` or a business date. */
  to: string;
}

/** Files that withdrawn releases went to and that nothing replaces, as a later date's file. They are not ours to delete. */
function strandedFiles({ settings }: Session, releases: Releases, withdrawn: readonly string[]): string[] {
  const deliveries = new Deliveries(releases);
  const locations = new Set(withdrawn.flatMap((id) => deliveries.ports(id).flatMap(({ location }) => location ?? [])));
  const holdsWithdrawn = (location: string): boolean =>
    releases.withdrawals().has(deliveries.location(location).written?.release ?? "");
  return [...locations].filter((location) => holdsWithdrawn(location) && isThere(settings.root, location));
}

/** Made outstanding before anything is withdrawn, so that `retry` finishes a rollback that was killed. */
function reopenPorts(releases: Releases, { id }: ReleaseEntry, ports: readonly Port[]): void {
  const deliveries = new Deliveries(releases);
  if (!ports.length) return;
  deliveries.markOutstanding(id);
  const recorded = deliveries.ports(id);
  if (recorded.length)
    deliveries.savePorts(
      id,
      recorded.map((port) => (port.location ? { ...port, status: "not_attempted" } : port)),
    );
}

async function rollBack(
  session: Session,
  { graph }: Site,
  id: string,
  target: ReleaseEntry,
  by: string,
): Promise<void> {
  const report = present(session.reports.get(id));
  const releases = session.store.releases(id);
  if (releases.withdrawals().has(target.id)) {
    const remedy = `To have its rows back, publish them again: \`dataraft publish ${id} --business-date ${target.deliveredDate} --force\`.`;
    throw new DataRaftError("refused", `${target.id} has been withdrawn, and is never current again.`, remedy);
  }
  const manifest = await verifiedManifest(releases, target, session.signal);
  const ports = portsOf(graph?.find(id), releases, target.id);
  const above = releases.standing().filter((entry) => compareRank(entry, target) > 0);
  reopenPorts(releases, target, ports);
  if (above.length) {
    const withdrawals = above.map(({ id: release }) => {
      const made = orDamage(() => releases.manifest(release));
      return {
        release,
        fingerprint: made instanceof Error ? null : made.fingerprint,
        to: target.id,
        run_id: session.runId,
        at: new Date().toISOString(),
        by,
      };
    });
    releases.withdraw(withdrawals);
  }
  const withdrawn = above.map((entry) => entry.id);
  Object.assign(report, releaseReport(manifest), { status: "published", withdrawn });
  for (const release of withdrawn) new Deliveries(releases).clearOutstanding(release);
  await deliver(session, { releases, manifest, ports, report, restores: true });
  const stranded = report.status === "partial" ? [] : strandedFiles(session, releases, withdrawn);
  if (stranded.length)
    report.warnings.push(`Withdrawn rows are still in ${list(stranded)}. Remove or publish them again.`);
}

/** Withdraws every release ranked above the target, and delivers the target again. Safe to repeat. */
export async function rollback(site: Site, product: string, options: RollbackOptions): Promise<RunReport> {
  const { id, releases } = resolveProduct(site, product);
  const target = findRelease(releases, options.to.replace(`${id}@`, ""));
  const plan = {
    command: "rollback",
    businessDate: target.businessDate,
    selected: [emptyReport(id, "", "")],
    writes: true,
  } satisfies SessionPlan;
  return inSession(site.settings, plan, options, async (session) => {
    await confine(session, []);
    if (!session.reports.get(id)?.error)
      await attempt(session, id, () => rollBack(session, site, id, target, actorOf(options)));
  });
}
