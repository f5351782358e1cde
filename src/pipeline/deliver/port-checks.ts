// For `status` and `verify`: whether ports still hold what was written to them. It takes no lock and changes nothing.

import { isDeepStrictEqual } from "node:util";
import { filterAsync } from "../../base/async.js";
import { problemOf } from "../../base/errors.js";
import { list } from "../../base/words.js";
import { remoteAccess } from "../../engines/engines.js";
import type { Port } from "../../spec/definitions.js";
import type { Settings } from "../../spec/project-settings.js";
import { Scratch } from "../../storage/local/scratch.js";
import { lifecycleState } from "../../store/lifecycle.js";
import { PortRecords } from "../../store/port-records.js";
import { compareRank, type ReleaseEntry } from "../../store/rank.js";
import { tryRead } from "../../store/record-file.js";
import type { Releases } from "../../store/releases.js";
import { adapterContext } from "../shared/context.js";
import type { WorkOptions } from "../shared/progress.js";
import {
  hasRelease,
  type InspectionContext,
  inspectLocation,
  type LocationState,
  withdrawnDates,
} from "./location-state.js";
import { PortTarget } from "./port-target.js";

export interface PortCheck {
  port: string;
  location: string;
  /** `unchecked`: the location could not be reached. */
  status: LocationState["status"] | "unchecked";
  /** What is wrong with it. */
  message: string;
  /** The command that restores it. */
  command?: string;
  /** Releases that the port delivered to another location, because its variables had other values then. */
  deliveredElsewhere: ReleaseEntry[];
  /** A file, and not a table in a database file. */
  isPlainFile?: boolean;
}

/** A publication may write during the check. The record then changes too, and the check is repeated. */
async function stableState(inspection: InspectionContext, to: PortTarget): Promise<LocationState> {
  for (;;) {
    const before = await to.lastRecord(inspection.releases);
    const state = await inspectLocation(inspection, to);
    if (!state.message) return state;
    inspection.releases.refresh();
    if (isDeepStrictEqual(before, await to.lastRecord(inspection.releases))) return state;
  }
}

async function checkLocation(
  inspection: InspectionContext,
  port: string,
  to: PortTarget,
  entry: ReleaseEntry,
): Promise<PortCheck> {
  const { releases, context } = inspection;
  const { location } = to;
  try {
    const state = await stableState(inspection, to);
    const { record } = state;
    const withdrawn =
      state.status === "verified" && to.endpoint.role.removeDates ? withdrawnDates(releases, record) : [];
    const { status, message } = withdrawn.length
      ? ({ status: "modified", message: `${location} still has the withdrawn rows of ${list(withdrawn)}.` } as const)
      : state;
    const newest = new Map(releases.notWithdrawn().map((one) => [one.businessDate, one]));
    const expected = new Set([entry, ...Object.keys(record.dates ?? {}).flatMap((date) => newest.get(date) ?? [])]);
    const isDelivered = async ({ id }: ReleaseEntry): Promise<boolean> =>
      (await new PortRecords(releases).ports(id)).some((one) => one.id === port && one.status === "published");
    // A target whose settings have changed still has the release, so the settings are not compared.
    const asWritten = { replacesAll: to.replacesAll, dialect: record.written?.dialect ?? "" };
    const behind = await filterAsync(
      [...expected],
      async (one) => !hasRelease(record, asWritten, one.id) && (await isDelivered(one)),
    );
    const again = `dataraft publish ${releases.product} --business-date ${entry.deliveredDate}`;
    const command = message ? `${again}${state.status === "modified" ? " --redeliver" : ""}` : undefined;
    return { port, location, status, message, command, deliveredElsewhere: behind, isPlainFile: to.isPlainFile };
  } catch (error) {
    context.signal.throwIfAborted();
    const message = `${location} could not be checked. ${problemOf(error).message}`;
    return { port, location, status: "unchecked", message, deliveredElsewhere: [] };
  }
}

/** One check for each location to which `entries` go. */
export async function checkPorts(
  settings: Settings,
  releases: Releases,
  ports: readonly Port[],
  entries: readonly ReleaseEntry[],
  { signal, thorough }: WorkOptions & { thorough?: boolean },
): Promise<PortCheck[]> {
  if (!entries.length || !ports.some(({ target }) => target)) return [];
  if ((await tryRead(() => lifecycleState(releases))) === "retired") return [];
  const scratch = Scratch.outsideProject();
  const backend = await remoteAccess(settings, signal);
  const checks = new Map<string, PortCheck>();
  try {
    scratch.create();
    for (const entry of entries.toSorted((a, b) => compareRank(b, a)).filter(({ id }) => !releases.isPruned(id))) {
      const context = {
        ...adapterContext({ settings, businessDate: entry.businessDate, scratch, signal, backend }),
        quick: true,
        thorough,
      };
      for (const { id, target } of ports) {
        const to = target && new PortTarget(settings, target, entry);
        if (to && !checks.has(to.location))
          checks.set(to.location, await checkLocation({ settings, releases, context }, id, to, entry));
      }
    }
    return [...checks.values()];
  } finally {
    scratch.remove();
  }
}
