import { DataRaftError } from "../base/errors.js";
import { openRelease, type ProjectOrSettings, resolveReference } from "../pipeline/shared/reference.js";
import { compareReleases, type Diff, type DiffOptions } from "../queries/diff.js";

export type { Diff, DiffOptions };

/** Compares two releases, or one release with its baseline. */
export async function diff(site: ProjectOrSettings, reference: string, options: DiffOptions = {}): Promise<Diff> {
  const { signal, to } = options;
  const later = await openRelease(await resolveReference(site, to ?? reference), signal);
  const { product, release, key } = later.manifest;
  if (!key.length)
    throw new DataRaftError(
      "usage",
      `${product}@${release} has no key, so its rows cannot be paired.`,
      "Give the contract a key and publish again, or use `dataraft query`.",
    );
  // An earlier date of an incremental product is compared with the date before it.
  const date = later.part?.deliveries.at(-2)?.date;
  const baseline = later.part ? undefined : later.releases.baseline(later.entry);
  if (to === undefined && !baseline && !date) {
    throw new DataRaftError(
      "usage",
      `${product}@${release} has no earlier release on or before its date.`,
      `Name two, as in \`dataraft diff ${product}@v1 ${product}@v2\`.`,
    );
  }
  const earlier = await openRelease(
    { ...(await resolveReference(site, reference)), ...(to === undefined ? { named: baseline, date } : {}) },
    signal,
  );
  return compareReleases(site, earlier, later, options);
}
