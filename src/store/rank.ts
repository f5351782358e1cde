export interface ReleaseEntry {
  id: string;
  businessDate: string;
  /** The date that was published. It is earlier than `businessDate` where an earlier date was delivered or corrected. */
  deliveredDate: string;
  /** The manifest's hash when the release was committed. */
  manifestSha256: string;
  /** A short hash of the dated source that it was built from. */
  sourceHash?: string;
}

export function releaseId(number: number): string {
  return `v${String(number).padStart(6, "0")}`;
}

export function releaseNumber(id: string): number {
  return Number(id.slice(1));
}

/** By business date, then by number. */
export function compareRank(a: ReleaseEntry, b: ReleaseEntry): number {
  if (a.businessDate !== b.businessDate) return a.businessDate < b.businessDate ? -1 : 1;
  return releaseNumber(a.id) - releaseNumber(b.id);
}

/** `entries` are oldest first. With `dateOf`, they are ranked by another date than the business date. */
export function highest(
  entries: readonly ReleaseEntry[],
  dateOf: (entry: ReleaseEntry) => string = (entry) => entry.businessDate,
): ReleaseEntry | undefined {
  return entries.reduce<ReleaseEntry | undefined>(
    (best, entry) => (best && dateOf(best) > dateOf(entry) ? best : entry),
    undefined,
  );
}
