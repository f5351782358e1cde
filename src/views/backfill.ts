import { count } from "../base/words.js";
import type { Backfill } from "../operations/backfill.js";
import type { RunReport } from "../store/records.js";
import { markOf, runView, summaryOf } from "./run.js";
import { cyan, toned } from "./style.js";
import { aligned, indented } from "./table.js";

export function backfillView(id: string, { runs, remaining }: Backfill, quiet: boolean): string[] {
  const troubles = runs.map((run) => runView(run, { quiet: true }));
  const heads = aligned(
    runs.map((run: RunReport) => {
      const product = run.products.find((report) => report.id === id);
      return [
        `${product ? markOf(product) : " "} ${run.business_date}`,
        toned(run.status),
        product ? summaryOf(product) : "",
      ];
    }),
  );
  const lines = troubles.flatMap((trouble, index) =>
    quiet && !trouble.length ? [] : [heads[index] ?? "", ...indented(trouble, 4)],
  );
  if (quiet && !lines.length) return [];
  if (!runs.length) return ["No date in that range is due."];
  const tally = [...new Set(runs.map(({ status }) => status))].map(
    (status) => `${runs.filter((run) => run.status === status).length} ${status}`,
  );
  const rest = remaining.length
    ? [
        `Stopped before ${count(remaining.length, "more date")}. ${cyan("The same command carries on, since finished dates are cached.")}`,
      ]
    : [];
  return [...lines, "", `${count(runs.length, "date")}: ${tally.join(", ")}.`, ...rest];
}
