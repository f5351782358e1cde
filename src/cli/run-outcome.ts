import { flatMapAsync } from "../base/async.js";
import type { Publication } from "../operations/publish.js";
import { sampleFailingRows } from "../operations/rows.js";
import type { Settings } from "../spec/project-settings.js";
import type { RunReport } from "../store/records/run-report.js";
import { runView } from "../views/run.js";
import { exitCodeOf } from "./exit-code.js";
import type { Invocation, Outcome } from "./invocation.js";

export function runOutcome({ quiet }: Invocation, settings: Settings, value: Publication, reveal?: boolean): Outcome {
  const reports = [value, ...(value.further_runs ?? [])];
  const viewOf = async (report: RunReport): Promise<string[]> => {
    if (!report.products.length && !report.error) return quiet ? [] : ["No product is selected."];
    // The report is printed even if the sample rows cannot be read.
    const samples = await sampleFailingRows(settings, report, { reveal }).catch(() => undefined);
    const lines = runView(report, { quiet, samples });
    const heading = `The correction also changes the current date, ${report.business_date}:`;
    return report === value || !lines.length ? lines : ["", heading, ...lines];
  };
  return {
    value,
    warnings: reports.flatMap(({ warnings = [] }) => warnings),
    exitCode: Math.max(...reports.map(exitCodeOf)),
    view: () => flatMapAsync(reports, viewOf),
  };
}
