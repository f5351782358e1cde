import { VERSION } from "../../base/version.js";
import { type Actor, actorOf, withProductLocks } from "../../pipeline/exclusive.js";
import type { WriterOptions } from "../../pipeline/shared/context.js";
import type { Project } from "../../project/project.js";
import { type MeasureOptions, measureRelease, releaseToMeasure } from "../../queries/measure.js";
import type { Metric } from "../../spec/definitions.js";
import type { FrozenReport, Measurement } from "../../store/frozen-reports.js";
import { REPORT_VERSION } from "../../store/record-file.js";

export interface FreezeOptions extends MeasureOptions, WriterOptions, Actor {
  metrics: readonly string[];
}

export function freezeMetrics(
  project: Project,
  name: string,
  metrics: readonly Metric[],
  options: FreezeOptions,
): Promise<FrozenReport> {
  // The products stay locked, so that no publish or prune can run between two metrics.
  return withProductLocks(
    project.settings,
    [...new Set(metrics.map(({ spec }) => spec.product))],
    options,
    async (store) => {
      const measurements: Measurement[] = [];
      let isClassified = false;
      for (const metric of metrics) {
        const release = await releaseToMeasure(project, metric, options);
        // A dimension, a filter or a result such as max(salary) can each contain a classified value.
        isClassified ||= release.manifest.columns.some(({ masked }) => masked);
        measurements.push(await measureRelease(project, metric, release, options));
      }
      const frozen = { frozen_at: new Date().toISOString(), frozen_by: actorOf(options) };
      const report = { format_version: REPORT_VERSION, name, ...frozen, tool_version: VERSION, metrics: measurements };
      await store.reports.add(report, isClassified);
      return report;
    },
  );
}
