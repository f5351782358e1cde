// Compares what a port's location holds with what the records say was written there.
import { adapterError } from "../../adapters/failure.js";
import type { Contents, Context, Inspection } from "../../adapters/protocol.js";
import { count, findNamed, list, number } from "../../base/words.js";
import type { Settings } from "../../spec/project-settings.js";
import { type LocationRecord, Locations, type WrittenDate, writesOf } from "../../store/locations.js";
import { PortRecords } from "../../store/port-records.js";
import { tryRead } from "../../store/record-file.js";
import type { Manifest } from "../../store/records/manifest.js";
import type { Releases } from "../../store/releases.js";
import { PortTarget } from "./port-target.js";

export interface LocationState {
  record: LocationRecord & { id: string };
  /** `collected`: a consumer has removed a dated file. `verified` is also used if the adapter cannot check. */
  status: "unwritten" | "verified" | "collected" | "missing" | "modified";
  /** What is wrong with it. */
  message: string;
  /** For an append target: the dates whose rows are lost or changed. */
  damagedDates: string[];
}

export interface InspectionContext {
  settings: Settings;
  releases: Releases;
  /** With `quick`, a database that is busy or down is not waited for. */
  context: Context & { quick: boolean };
}

/** Whether the records say that the location has this release, and that no write to it is unfinished. */
export function hasRelease(
  record: LocationRecord,
  to: Pick<PortTarget, "replacesAll" | "dialect">,
  release: string,
): boolean {
  if (record.written?.dialect !== to.dialect) return false;
  if (to.replacesAll) return !record.intent && record.written.release === release;
  return Object.values(record.dates ?? {}).some((date) => date.release === release && !date.pending);
}

export function pendingDates({ dates = {} }: LocationRecord): string[] {
  return Object.entries(dates).flatMap(([date, { pending }]) => (pending ? date : []));
}

/** The dates whose rows are still at the location, although a rollback withdrew all their releases. */
export function withdrawnDates(releases: Releases, { dates = {} }: LocationRecord): string[] {
  return Object.entries(dates).flatMap(([date, { release }]) =>
    releases.withdrawals().has(release) && !releases.ofDate(date).length ? date : [],
  );
}

export function withPending({ dates = {} }: LocationRecord, pending: readonly string[]): Record<string, WrittenDate> {
  const marked = new Set(pending);
  return Object.fromEntries(
    Object.entries(dates).map(([date, written]) => [date, marked.has(date) ? { ...written, pending: true } : written]),
  );
}

/** Returns undefined if the location does not exist, and an empty object if the adapter cannot read its contents. */
async function readContents(to: PortTarget, context: Inspection): Promise<Contents | undefined> {
  const { role, name } = to.endpoint;
  try {
    if (role.contents) return await role.contents(to.settings, context);
    return (await role.exists?.(to.settings, context)) === false ? undefined : {};
  } catch (error) {
    throw adapterError(error, name);
  }
}

function isWrittenBy(record: LocationRecord, { sha256, mark }: Contents): boolean {
  return writesOf(record).some((write) => (sha256 ? write.sha256 === sha256 : mark && write.mark === mark));
}

export async function readableManifest(releases: Releases, release: string): Promise<Manifest | undefined> {
  const manifest = await tryRead(() => releases.manifest(release));
  return manifest instanceof Error ? undefined : manifest;
}

/** A record of version 0.1.0 lists no dates, so they are taken from the releases' delivery records. */
async function deliveredDates(
  { settings, releases }: InspectionContext,
  location: string,
): Promise<Record<string, WrittenDate>> {
  const dates: Record<string, WrittenDate> = {};
  const withdrawn = releases.list().filter(({ id }) => releases.withdrawals().has(id));
  // A rollback delivers its target again, so that release comes after the withdrawn ones of its date.
  for (const entry of [...withdrawn, ...releases.notWithdrawn()]) {
    const port = (await new PortRecords(releases).ports(entry.id)).find((one) => one.location === location);
    const target = port?.status === "published" && port.definition.target;
    const rows =
      target && !new PortTarget(settings, target, entry).replacesAll
        ? (await readableManifest(releases, entry.id))?.rows
        : undefined;
    if (rows !== undefined) dates[entry.businessDate] = { release: entry.id, rows };
  }
  return dates;
}

/** The record to start from, for a location that has none of its own. `others` have the same spelling in the spec. */
function inherit(
  releases: Releases,
  others: readonly LocationRecord[],
  contents: Contents | undefined,
): Partial<LocationRecord> {
  const same = contents && others.find((other) => isWrittenBy(other, contents));
  const other = same || others[0];
  // Version 0.1.0 did not record its variables' values, so its record is assumed to be for this location.
  if (!other?.id) return other ?? {};
  if (!same) return {};
  // It is the same place under another name, or a copy. A copy may be older than it looks, so it is written again.
  const restorable = Object.entries(same.dates ?? {}).flatMap(([date, { release }]) =>
    releases.isPruned(release) ? [] : date,
  );
  return { ...same, intent: same.written, dates: same.dates && withPending(same, restorable) };
}

async function compare(
  releases: Releases,
  to: PortTarget,
  record: LocationRecord,
  contents: Contents | undefined,
): Promise<Omit<LocationState, "record">> {
  const { written, intent, dates = {} } = record;
  const state = (
    status: LocationState["status"],
    message = "",
    damagedDates: string[] = [],
  ): Omit<LocationState, "record"> => ({
    status,
    message: message && `${to.location} ${message}.`,
    damagedDates,
  });
  if (!written) return state("unwritten");
  if (!contents && to.isCollectable) return state("collected");
  if (!contents) return state("missing", "is gone", Object.keys(dates));
  const { sha256, mark, release, rows, rowsByDate } = contents;
  const columns = contents.columns?.map((name) => ({ name }));
  if ((sha256 || mark !== undefined) && !isWrittenBy(record, contents)) {
    const message =
      mark === null ? "has lost this port's mark from its comment" : "has changed since this port wrote it";
    return state("modified", message, Object.keys(dates));
  }
  // An older copy of the location is brought up to date. A release that this store does not know is kept.
  if (release && !writesOf(record).some((write) => write.release === release))
    return state(releases.find(release) ? "missing" : "modified", `has ${release}, but should have ${written.release}`);
  const manifest = intent ? undefined : await readableManifest(releases, written.release);
  const dropped = manifest?.columns.flatMap(({ name }) => (!columns || findNamed(columns, name) ? [] : name)) ?? [];
  if (dropped.length) return state("modified", `has lost the column ${list(dropped)}`, Object.keys(dates));
  const expected = record.dates ? undefined : manifest?.rows;
  if (rows !== undefined && expected !== undefined && rows !== expected)
    return state("modified", `has ${count(rows, "row")}, but this port wrote ${number(expected)}`);
  // Rows of a pruned release may be deleted from the table too: that is how old dates are retired.
  const differs = ([date, { release, rows: wrote, pending }]: [string, WrittenDate]): boolean =>
    !pending &&
    !releases.isPruned(release) &&
    !releases.withdrawals().has(release) &&
    (rowsByDate?.[date] ?? 0) !== wrote;
  const damaged = rowsByDate
    ? Object.entries(dates)
        .filter(differs)
        .map(([date]) => date)
        .sort()
    : [];
  if (!damaged.length) return state("verified");
  return state("modified", `no longer has the rows that this port wrote for ${list(damaged)}`, damaged);
}

/** Throws if the location cannot be reached, or a variable that names it is not set. */
export async function inspectLocation(inspection: InspectionContext, to: PortTarget): Promise<LocationState> {
  const { releases, context } = inspection;
  const { id, location } = to;
  const locations = new Locations(releases);
  const own = await locations.find(id);
  const others = own ? [] : await locations.writtenAs(location);
  const contents =
    own || others.length ? await readContents(to, { ...context, earlier: own && writesOf(own) }) : undefined;
  const known = own ?? inherit(releases, others, contents);
  const record = { ...known, location, id };
  if (known.written && !known.id && !to.replacesAll) record.dates = await deliveredDates(inspection, location);
  return { record, ...(await compare(releases, to, record, contents)) };
}
