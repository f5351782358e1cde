export interface ReleaseEntry {
  id: string;
  businessDate: string;
  /** The date that was published. It is earlier than `businessDate` where a partition was corrected. */
  deliveredDate: string;
  /** The manifest's hash when the release was committed. */
  manifestSha256: string;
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

export function highest(entries: readonly ReleaseEntry[]): ReleaseEntry | undefined {
  return entries.reduce<ReleaseEntry | undefined>(
    (best, entry) => (best && compareRank(best, entry) > 0 ? best : entry),
    undefined,
  );
}
