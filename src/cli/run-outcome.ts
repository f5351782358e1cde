import { sampleFailingRows } from "../operations/rows.js";
import type { Settings } from "../spec/definitions.js";
import type { RunReport } from "../store/records.js";
import { runView } from "../views/run.js";
import { exitCodeOf } from "./exit-code.js";
import type { Invocation, Outcome } from "./invocation.js";

export function runOutcome({ quiet }: Invocation, settings: Settings, report: RunReport, reveal?: boolean): Outcome {
  return {
    value: report,
    warnings: report.warnings,
    exitCode: exitCodeOf(report),
    // The report is printed even if the sample rows cannot be read.
    view: async () =>
      runView(report, { quiet, samples: await sampleFailingRows(settings, report, { reveal }).catch(() => undefined) }),
  };
}
