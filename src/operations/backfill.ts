import { type Backfill, type BackfillOptions, publishDates } from "../pipeline/backfill.js";
import { withNotifier } from "../pipeline/notify/notify.js";
import type { Project } from "../project/project.js";

export type { Backfill, BackfillOptions };

/** One publication for each due date, oldest first. */
export function backfill(project: Project, id: string, options: BackfillOptions): Promise<Backfill> {
  return withNotifier(project.settings, { ...options, command: "backfill" }, (notifier) =>
    publishDates(project, id, options, notifier),
  );
}
