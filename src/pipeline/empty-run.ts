import type { Project } from "../project/project.js";
import type { RunReport } from "../store/records/run-report.js";
import { resolveDate } from "./plan/business-date.js";
import type { BuildOptions } from "./plan/plan-run.js";
import { recordedRun } from "./recorded-run.js";
import { assertMayBeEmpty } from "./shared/selection.js";

/** The run of a command whose selectors match no product, as `changed:` does when nothing has changed. */
export function emptyRun({ settings }: Project, command: "run" | "publish", options: BuildOptions): Promise<RunReport> {
  assertMayBeEmpty(options);
  const { businessDate: written = "due" } = options;
  // Without a product, no SLA says which date is due.
  const businessDate = resolveDate(written === "due" ? "today" : written, [], settings.timezone, new Date());
  return recordedRun(settings, { command, businessDate, selected: [] }, options, async () => undefined);
}
