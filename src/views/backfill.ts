import { count, list } from "../base/words.js";
import type { Backfill } from "../operations/backfill.js";
import { runView, statusSymbol, summaryOf } from "./run.js";
import { cyan, statusText } from "./style.js";
import { aligned, countsByValue, indented } from "./table.js";

export function backfillView({ products, left_out, runs, remaining }: Backfill, quiet: boolean): string[] {
  const problemsByRun = runs.map((run) => runView(run, { quiet: true }));
  const headings = aligned(
    runs.map((run) => {
      const isSingle = products.length === 1;
      const product = run.products.find(({ id, status }) => (isSingle ? id === products[0] : status === run.status));
      return [
        `${product ? statusSymbol(product) : " "} ${run.business_date}`,
        statusText(run.status),
        product && isSingle ? summaryOf(product) : list(run.selected),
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
  const undated = left_out.length ? [`Left out ${list(left_out)}, in which nothing depends on the business date.`] : [];
  const dates = new Set(runs.map(({ business_date }) => business_date));
  const total = count(runs.length, dates.size === runs.length ? "date" : "run");
  return [...lines, "", `${total}: ${countsByValue(runs.map(({ status }) => status))}.`, ...undated, ...rest];
}
