import type { Project } from "../project/project.js";
import { type MeasureOptions, measureRelease, metricNamed, releaseToMeasure, withMasks } from "../queries/measure.js";
import type { Measurement } from "../store/frozen-reports.js";

export type { MeasureOptions };

/** Computes a metric on a release. */
export async function measure(project: Project, id: string, options: MeasureOptions = {}): Promise<Measurement> {
  const metric = metricNamed(project, id);
  return withMasks(
    await measureRelease(project, metric, await releaseToMeasure(project, metric, options), options),
    options.reveal,
  );
}
