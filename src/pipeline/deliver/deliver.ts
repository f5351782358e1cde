import { filterAsync, mapAsync } from "../../base/async.js";
import { assertPresent, problemOf } from "../../base/errors.js";
import type { Port, Product } from "../../spec/definitions.js";
import type { Settings } from "../../spec/project-settings.js";
import { Locations } from "../../store/locations.js";
import type { DeliveryRecord } from "../../store/port-records.js";
import { PortRecords } from "../../store/port-records.js";
import { compareRank, highest, type ReleaseEntry } from "../../store/rank.js";
import { tryRead } from "../../store/record-file.js";
import type { Manifest } from "../../store/records/manifest.js";
import type { PortReport } from "../../store/records/run-report.js";
import type { Releases } from "../../store/releases.js";
import { adapterContext, problemOrInterruption, type RunContext } from "../shared/context.js";
import type { ProductOutcome } from "../shared/results.js";
import { hasRelease, inspectLocation, pendingDates, withdrawnDates } from "./location-state.js";
import { portSla } from "./port-sla.js";
import { PortTarget } from "./port-target.js";
import { PortWriter } from "./port-writer.js";

type PortRecord = DeliveryRecord["ports"][number];

export interface DeliveryOptions {
  /** Writes a port again, even if a consumer has collected its file or someone has changed what it holds. */
  redeliver?: boolean;
}

export interface DeliveryRequest extends DeliveryOptions {
  releases: Releases;
  manifest: Manifest;
  ports: readonly Port[];
  /** Whether ports that have the release are checked for lost or changed rows. */
  restores: boolean;
  /** Writes a port together with those of other members of the group. Undefined for a port that is written alone. */
  writeShared?(port: Port): Promise<PortWriter | undefined> | undefined;
}

export function isOutstanding({ status }: Pick<PortReport, "status">): boolean {
  return status === "failed" || status === "not_attempted";
}

/** Whether a higher-ranked release goes to the same location. */
export async function isSuperseded(
  settings: Settings,
  releases: Releases,
  entry: ReleaseEntry,
  port: Port,
): Promise<boolean> {
  const { target } = port;
  const isHigher = (other: ReleaseEntry): boolean => compareRank(other, entry) > 0;
  const to = target && new PortTarget(settings, target, entry);
  // Without a target, the port is the date's newest release.
  if (!target || !to?.replacesAll) return releases.ofDate(entry.businessDate).some(isHigher);
  const higher = releases.notWithdrawn().filter(isHigher);
  if (!higher.length) return false;
  const { written, intent } = (await to.lastRecord(releases)) ?? {};
  if (higher.some(({ id }) => id === written?.release || id === intent?.release)) return true;
  const newest = highest(higher.filter((other) => new PortTarget(settings, target, other).location === to.location));
  // If that release was delivered but is not here, the target's variables pointed elsewhere at the time.
  const wentElsewhere = ({ id, status, location }: PortReport): boolean =>
    id === port.id && status === "published" && location === to.location && written !== undefined;
  return newest !== undefined && !(await new PortRecords(releases).ports(newest.id)).some(wentElsewhere);
}

/** Like `isSuperseded`, but a new and empty location does not use the records of another location. */
export async function isSupersededHere(
  run: RunContext,
  releases: Releases,
  entry: ReleaseEntry,
  port: Port,
): Promise<boolean> {
  const { settings } = run;
  if (!(await isSuperseded(settings, releases, entry, port))) return false;
  const to = port.target && new PortTarget(settings, port.target, entry);
  const recordId = to?.replacesAll ? (await to.lastRecord(releases))?.id : undefined;
  if (!to || !recordId || recordId === (await tryRead(() => to.id))) return true;
  const context = { ...adapterContext(run), quick: true };
  const state = await inspectLocation({ settings, releases, context }, to).catch(() => undefined);
  return state?.status !== "unwritten";
}

/** The ports of the current spec, so that a corrected target is used. Without a spec, the release's own ports. */
export async function portsOf(
  product: Product | undefined,
  releases: Releases,
  release: string,
): Promise<readonly Port[]> {
  if (product) return product.ports;
  const recorded = (await new PortRecords(releases).ports(release)).map(({ definition }) => definition);
  return recorded.length ? recorded : (((await releases.manifest(release)).definition.outputs ?? []) as Port[]);
}

/** The ports to which a release has not been delivered yet. */
export async function undelivered(
  settings: Settings,
  releases: Releases,
  entry: ReleaseEntry,
  ports: readonly Port[],
): Promise<Port[]> {
  const recorded = await new PortRecords(releases).ports(entry.id);
  const isDone = ({ id }: Port): boolean => recorded.some((port) => port.id === id && !isOutstanding(port));
  return filterAsync(ports, async (port) => !isDone(port) && !(await isSuperseded(settings, releases, entry, port)));
}

/** Whether a delivered port needs no write, because its current location still has the release. */
async function isUpToDate(
  run: RunContext,
  request: DeliveryRequest,
  to: PortTarget,
  warnings: string[],
): Promise<boolean> {
  const { releases, manifest, restores, redeliver } = request;
  if (restores && (redeliver || (await tryRead(() => to.id)) instanceof Error)) return false;
  try {
    const context = { ...adapterContext(run), quick: true };
    const { record, status } = await inspectLocation({ settings: run.settings, releases, context }, to);
    if (!hasRelease(record, to, manifest.release)) return false;
    const removable = to.endpoint.role.removeDates ? withdrawnDates(releases, record) : [];
    const isDamaged = status === "modified" || status === "missing";
    return !(restores || redeliver) || !(isDamaged || pendingDates(record).length || removable.length);
  } catch (error) {
    run.signal?.throwIfAborted();
    // An unreachable database still has what was written to it. If the release was never written, try to write it.
    const record = restores ? await new Locations(releases).find(to.id) : undefined;
    if (
      restores &&
      (record ? record.id && !hasRelease(record, to, manifest.release) : (await to.lastRecord(releases))?.id)
    )
      return false;
    if (restores) warnings.push(`${to.location} could not be checked. ${problemOf(error).message}`);
    return true;
  }
}

/** The state of a port before this attempt. A port whose target has changed must be delivered again. */
async function initialState(
  run: RunContext,
  request: DeliveryRequest,
  entry: ReleaseEntry,
  definition: Port,
  warnings: string[],
): Promise<PortRecord> {
  const { settings } = run;
  const { releases } = request;
  const before = (await new PortRecords(releases).ports(entry.id)).find(({ id }) => id === definition.id);
  const [to, from] = [definition.target, before?.definition.target].map(
    (target) => target && new PortTarget(settings, target, entry),
  );
  const isDelivered =
    before?.status === "published" && before.location === to?.location && from?.dialect === to?.dialect;
  const isKept = async (): Promise<boolean> =>
    !to || (await isSupersededHere(run, releases, entry, definition)) || isUpToDate(run, request, to, warnings);
  const recorded = { ...definition, target: to?.endpoint.shown };
  if (isDelivered && (await isKept())) return { ...before, definition: recorded };
  return {
    id: definition.id,
    status: "not_attempted",
    location: to?.location,
    delivered_at: before?.delivered_at,
    definition: recorded,
  };
}

async function writePort(
  run: RunContext,
  request: DeliveryRequest,
  definition: Port,
  to: PortTarget | undefined,
  port: PortRecord,
  warnings: string[],
): Promise<PortRecord> {
  const { releases, manifest, redeliver } = request;
  run.onProgress?.({ type: "step", product: releases.product, doing: `delivering ${port.id}` });
  try {
    const shared = await request.writeShared?.(definition);
    const writer =
      shared ?? (to && (await (await PortWriter.open(run, releases, to)).deliver(manifest, port.id, redeliver)));
    const receipt = writer?.receipt ?? { delivered_at: new Date().toISOString() };
    warnings.push(...(writer?.warnings ?? []));
    return { ...port, ...receipt, status: "published", delivered_at: port.delivered_at ?? receipt.delivered_at };
  } catch (error) {
    return { ...port, status: "failed", error: problemOrInterruption(run, error) };
  }
}

/** Writes the outstanding ports in order, until one fails. The caller holds the product's lock. */
export async function deliver(
  run: RunContext,
  request: DeliveryRequest,
): Promise<Pick<ProductOutcome, "delivery" | "error">> {
  const { releases, manifest } = request;
  const portRecords = new PortRecords(releases);
  let ports: PortRecord[] = [];
  const warnings: string[] = [];
  const hasFailed = (): boolean => ports.some(({ status }) => status === "failed");
  try {
    const entry = assertPresent(releases.find(manifest.release));
    // After an error the report lists all ports or none, since a partial list could look complete.
    const initial: PortRecord[] = [];
    for (const port of request.ports) initial.push(await initialState(run, request, entry, port, warnings));
    ports = initial;
    await releases.index();
    if (ports.some(isOutstanding)) await portRecords.markOutstanding(entry.id);
    for (const [index, definition] of request.ports.entries()) {
      const port = assertPresent(ports[index]);
      if (!isOutstanding(port)) continue;
      const to = definition.target && new PortTarget(run.settings, definition.target, entry);
      if (await isSupersededHere(run, releases, entry, definition)) ports[index] = { ...port, status: "superseded" };
      else if (hasFailed()) continue;
      else ports[index] = await writePort(run, request, definition, to, port, warnings);
      await portRecords.savePorts(entry.id, ports);
    }
    const reports = await mapAsync(ports, async ({ definition: { sla }, ...port }) =>
      sla ? { ...port, sla: await portSla(releases, port.id, sla, run.businessDate, new Date()) } : port,
    );
    if (!hasFailed()) await portRecords.clearOutstanding(entry.id);
    return { delivery: { ports: reports, warnings, isComplete: !hasFailed() } };
  } catch (error) {
    const reports = ports.map(({ definition, ...port }) => port);
    return { delivery: { ports: reports, warnings, isComplete: false }, error: problemOrInterruption(run, error) };
  }
}
