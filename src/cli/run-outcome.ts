import type { Publication } from "../operations/publish.js";
import { RowSamples } from "../operations/rows.js";
import type { WriterOptions } from "../pipeline/shared/context.js";
import type { RunReport } from "../store/records/run-report.js";
import { runView } from "../views/run.js";
import { exitCodeOf } from "./exit-code.js";
import type { Invocation, Outcome } from "./invocation.js";

/** Samples of failing rows are shown if `operate` passes on the options that it gets. */
export async function runOutcome(
  { quiet, work, options }: Invocation,
  reveal: boolean | undefined,
  operate: (work: WriterOptions) => Promise<Publication>,
): Promise<Outcome> {
  const samples = new RowSamples(reveal);
  const value = await operate(options.json ? work : { ...work, afterRun: samples.afterRun });
  const reports = [value, ...(value.further_runs ?? [])];
  const viewOf = (report: RunReport): string[] => {
    if (!report.products.length && !report.error) return quiet ? [] : ["No product is selected."];
    const lines = runView(report, { quiet, samples: samples.byRun.get(report.run_id) });
    const heading = `The correction also changes the current date, ${report.business_date}:`;
    return report === value || !lines.length ? lines : ["", heading, ...lines];
  };
  return {
    value,
    warnings: reports.flatMap(({ warnings = [] }) => warnings),
    exitCode: Math.max(...reports.map(exitCodeOf)),
    view: () => reports.flatMap(viewOf),
  };
}
