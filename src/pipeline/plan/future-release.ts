// A release that is dated in the future outranks every later publication, so ports would keep its rows.
import { DataRaftError } from "../../base/errors.js";
import { addDays, dateAt } from "../../base/time.js";
import type { ReleaseEntry } from "../../store/rank.js";
import { tryRead } from "../../store/record-file.js";
import type { Releases } from "../../store/releases.js";
import { isIncremental } from "../../store/standing-deliveries.js";

/** Clocks of different machines may differ by this much. */
const CLOCK_TOLERANCE_MILLISECONDS = 15 * 60_000;

/** Tomorrow is an ordinary business date, unless the release was also written at a time that has not come yet. */
export async function isInFuture(
  releases: Releases,
  { id, businessDate }: ReleaseEntry,
  zone: string,
  now: Date,
): Promise<boolean> {
  const today = dateAt(now, zone);
  if (businessDate <= today) return false;
  if (businessDate > addDays(today, 1)) return true;
  const manifest = await tryRead(() => releases.manifest(id));
  return !(manifest instanceof Error) && Date.parse(manifest.created_at) > now.getTime() + CLOCK_TOLERANCE_MILLISECONDS;
}

/** Returns the problem and the command that fixes it. `date` is the business date that is being published. */
export async function futureRelease(
  releases: Releases,
  zone: string,
  now: Date,
  date = dateAt(now, zone),
): Promise<{ problem: string; command: string } | undefined> {
  const current = releases.current();
  if (!current || !(await isInFuture(releases, current, zone, now))) return undefined;
  const { product } = releases;
  const target = releases.latest(dateAt(now, zone));
  const rollback = `dataraft rollback ${product} --to ${target?.id ?? date}`;
  const manifest = await tryRead(() => releases.manifest(current.id));
  const afresh = !(manifest instanceof Error) && isIncremental(manifest) ? " --afresh" : "";
  return {
    problem: `The current release, ${current.id}, is for ${current.businessDate}, which is in the future, so no new release can become current.`,
    command: target
      ? rollback
      : `dataraft publish ${product} --business-date ${date} --allow-future${afresh} && ${rollback}`,
  };
}

export async function refuseFutureRelease(releases: Releases, zone: string, businessDate: string): Promise<void> {
  const found = await futureRelease(releases, zone, new Date(), businessDate);
  if (!found) return;
  const remedy = `Check this machine's clock. If that release is a mistake, run \`${found.command}\`. If it is intended, add --allow-future.`;
  throw new DataRaftError("refused", found.problem, remedy);
}
