import type { Announced } from "../pipeline/notify/notification.js";
import { withNotifier } from "../pipeline/notify/notify.js";
import { type PublishOptions, runPublication } from "../pipeline/publication.js";
import { storeOf } from "../pipeline/shared/store.js";
import type { Project } from "../project/project.js";
import type { RunReport } from "../store/records.js";

export type { PublishOptions };

/** Checks policies, builds and checks, commits a release of each selected product, and delivers it to its ports. */
export function publish(project: Project, options: PublishOptions = {}): Promise<RunReport & Announced> {
  const { settings } = project;
  return withNotifier(settings, { ...options, command: "publish" }, (notifier) =>
    runPublication(project, options, { store: storeOf(settings), notifier }),
  );
}
