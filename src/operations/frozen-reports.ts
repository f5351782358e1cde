import { mapAsync } from "../base/async.js";
import { DataRaftError } from "../base/errors.js";
import { type FreezeOptions, freezeMetrics } from "../features/reports/freeze.js";
import type { ProjectOrSettings } from "../pipeline/shared/reference.js";
import { storeOf } from "../pipeline/shared/store.js";
import type { Project } from "../project/project.js";
import { metricNamed, withMasks } from "../queries/measure.js";
import type { FrozenReport } from "../store/frozen-reports.js";

export { type ReportVerification, verifyReport } from "../features/reports/verify.js";
export type { FreezeOptions };

function maskReport(report: FrozenReport, reveal?: boolean): FrozenReport {
  return { ...report, metrics: report.metrics.map((measurement) => withMasks(measurement, reveal)) };
}

/** Computes approved metrics and stores them under a new name. */
export async function freezeReport(project: Project, name: string, options: FreezeOptions): Promise<FrozenReport> {
  const metrics = [...new Set(options.metrics)].map((id) => metricNamed(project, id));
  if (!metrics.length) throw new DataRaftError("usage", "A report needs a metric.", "Add --metric ID.");
  await storeOf(project.settings).reports.checkNewName(name);
  for (const { spec, at } of metrics.filter((metric) => !metric.spec.approved)) {
    throw new DataRaftError(
      "refused",
      `The metric ${spec.id} is not approved.`,
      `Once its owner agrees, set approved: true in ${at.file.path}.`,
    );
  }
  return maskReport(await freezeMetrics(project, name, metrics, options), options.reveal);
}

/** Returns the stored report without computing anything. */
export async function showReport(
  { settings }: ProjectOrSettings,
  name: string,
  options: { reveal?: boolean } = {},
): Promise<FrozenReport> {
  return maskReport(await storeOf(settings).reports.read(name), options.reveal);
}

export async function listReports({ settings }: ProjectOrSettings): Promise<{
  reports: { name: string; frozen_at: string; metrics: string[] }[];
}> {
  const { reports } = storeOf(settings);
  return {
    reports: (await mapAsync(await reports.names(), (name) => reports.read(name))).map(
      ({ name, frozen_at, metrics }) => ({ name, frozen_at, metrics: metrics.map(({ metric }) => metric.id) }),
    ),
  };
}
