import { type Backfill, type BackfillOptions, publishDates } from "../pipeline/backfill.js";
import { withNotifier } from "../pipeline/notify/notify.js";
import type { Project } from "../project/project.js";

export type { Backfill, BackfillOptions };

/** One publication for each due date, oldest first. An empty `select` means the products that have outputs. */
export function backfill(
  project: Project,
  select: string | readonly string[],
  options: BackfillOptions,
): Promise<Backfill> {
  return withNotifier(project.settings, { ...options, command: "backfill" }, (notifier) =>
    publishDates(project, [select].flat(), options, notifier),
  );
}
