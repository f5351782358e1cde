import { count } from "../base/words.js";
import type { Backfill } from "../operations/backfill.js";
import { runView, statusSymbol, summaryOf } from "./run.js";
import { cyan, statusText } from "./style.js";
import { aligned, countsByValue, indented } from "./table.js";

export function backfillView(id: string, { runs, remaining }: Backfill, quiet: boolean): string[] {
  const problemsByRun = runs.map((run) => runView(run, { quiet: true }));
  const headings = aligned(
    runs.map((run) => {
      const product = run.products.find((report) => report.id === id);
      return [
        `${product ? statusSymbol(product) : " "} ${run.business_date}`,
        statusText(run.status),
        product ? summaryOf(product) : "",
      ];
    }),
  );
  const lines = problemsByRun.flatMap((problems, index) =>
    quiet && !problems.length ? [] : [headings[index] ?? "", ...indented(problems, 4)],
  );
  if (quiet && !lines.length) return [];
  if (!runs.length) return ["There is no date to publish: none is due, or with --stale, none is stale."];
  const rest = remaining.length
    ? [
        `Stopped before ${count(remaining.length, "more date")}. ${cyan("Run the same command again to resume; finished dates are cached.")}`,
      ]
    : [];
  return [...lines, "", `${count(runs.length, "date")}: ${countsByValue(runs.map(({ status }) => status))}.`, ...rest];
}
