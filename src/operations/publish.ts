import { emptyRun } from "../pipeline/empty-run.js";
import type { Announced } from "../pipeline/notify/notification.js";
import { withNotifier } from "../pipeline/notify/notify.js";
import { productsToPublish } from "../pipeline/plan/selection.js";
import { type PublishOptions, runPublication } from "../pipeline/publication.js";
import { refreshConsumers } from "../pipeline/refresh.js";
import { storeOf } from "../pipeline/shared/store.js";
import type { Project } from "../project/project.js";
import type { RunReport } from "../store/records/run-report.js";

export type { PublishOptions };

export interface Publication extends RunReport, Announced {
  /** The runs that carried a correction of an earlier date to the consumers' current dates. */
  further_runs?: RunReport[];
}

/** Checks policies, builds and checks, commits a release of each selected product, and delivers it to its ports. */
export function publish(project: Project, given: PublishOptions = {}): Promise<Publication> {
  const { settings } = project;
  return withNotifier(settings, { ...given, command: "publish" }, async (notifier): Promise<Publication> => {
    const select = await productsToPublish(project, given);
    if (!select.length) return emptyRun(project, "publish", given);
    const options = { ...given, select };
    const setting = { store: storeOf(settings), notifier };
    const report = await runPublication(project, options, setting);
    const further_runs = await refreshConsumers(project, [report], options, setting);
    return further_runs.length ? { ...report, further_runs } : report;
  });
}
