import { count } from "../base/words.js";
import type { Pruning } from "../operations/prune.js";
import { cyan, green, red } from "./style.js";
import { aligned } from "./table.js";

export function pruneView({ applied, releases, kept, row_files }: Pruning): string[] {
  const line =
    (verb: string) =>
    ({ product, id, business_date, reason }: Pruning["releases"][number]): string[] => [
      verb,
      `${product}@${id}`,
      business_date,
      reason,
    ];
  const lines = aligned([
    ...releases.map(line(red(applied ? "removed" : "would remove"))),
    ...kept.map(line(green(applied ? "kept" : "would keep"))),
  ]);
  const what = `the data of ${count(releases.length, "release")}, and ${count(row_files.length, "file")} of old failing rows`;
  const summary = applied
    ? `Removed ${what}.`
    : `Dry run: nothing has been removed. Add ${cyan("--apply")} to remove ${what}.`;
  return [
    ...lines,
    ...(lines.length ? [""] : []),
    releases.length || row_files.length ? summary : "There is nothing to prune.",
  ];
}
