// What the records keep about the reading of each delivered file.
import { withoutSecrets } from "../base/secrets.js";
import type { LeftOut, Tally } from "./layout/tally.js";
import type { OpenFile } from "./unite.js";

export interface FileCounts {
  rows: number;
  left_out: LeftOut;
  /** Whether its text ends with a line end. */
  line_end?: boolean;
  /** For a zip archive, the members that were read. */
  members?: string[];
}

/** One entry for each file on disk, in their order. The members of an archive are added up. */
export function countsByFile(read: readonly { open: OpenFile; tally: Tally }[]): FileCounts[] {
  const counts = new Map<object, FileCounts>();
  for (const { open, tally } of read) {
    const { archive: delivered = open.file, member } = open.file;
    const sum = counts.get(delivered) ?? { rows: 0, left_out: { titles: 0, blank: 0, footer: 0 } };
    counts.set(delivered, sum);
    sum.rows += tally.rows;
    for (const kind of ["titles", "blank", "footer"] as const) sum.left_out[kind] += tally.leftOut[kind];
    if (open.hasLineEnd !== undefined) sum.line_end = open.hasLineEnd && sum.line_end !== false;
    if (member) sum.members = [...(sum.members ?? []), withoutSecrets(member)];
  }
  return [...counts.values()];
}
