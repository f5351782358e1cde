// Sets up one run of `publish`: what it releases, for which date, and in which batches.
import type { Project } from "../project/project.js";
import type { RunReport } from "../store/records/run-report.js";
import type { Store } from "../store/store.js";
import { actorOf } from "./exclusive.js";
import type { Notifier } from "./notify/notification.js";
import { acceptRequest } from "./plan/accept.js";
import { refuseFuture } from "./plan/business-date.js";
import { deferralOf } from "./plan/deferral.js";
import { planRun } from "./plan/plan-run.js";
import { inBatches, requestedProducts, withCompanions } from "./plan/selection.js";
import { leaveStoredUnbuilt } from "./plan/unbuilt.js";
import { publishBatch } from "./publish/batch.js";
import { Refusals } from "./publish/refusals.js";
import type { PublishOptions } from "./publish/request.js";
import { type RunRequest, recordedRun } from "./recorded-run.js";
import { adapterContext, confine } from "./shared/context.js";

export type { PublishOptions };

export interface PublicationSetting extends Pick<RunRequest, "hasNextRun"> {
  store: Store;
  /** Pinned inputs read this store, if it is not `store`. */
  pinStore?: Store;
  notifier?: Notifier;
  /** The date is published again after a correction, so incremental products that are not selected stay as they are. */
  isRefresh?: boolean;
  /** The products that the command selected in an earlier run. They are never read from another environment. */
  selectedBefore?: readonly string[];
}

/** One run of `publish`. */
export async function runPublication(
  project: Project,
  options: PublishOptions,
  { store, pinStore, notifier, isRefresh, selectedBefore = [], hasNextRun }: PublicationSetting,
): Promise<RunReport> {
  const { graph, settings } = project;
  const requested = requestedProducts(graph, options.select);
  const unbuilt = isRefresh ? graph.ids().filter((id) => graph.product(id).strategy && !requested.includes(id)) : [];
  const deferral = await deferralOf(project, [...requested, ...selectedBefore], options);
  const ids = withCompanions(graph, requested, (id) => unbuilt.includes(id) || Boolean(deferral?.ids.includes(id)));
  const products = ids.map((id) => graph.product(id));
  const afresh = options.afresh ? requested : [];
  const plan = planRun(project, products, options, { pinStore, afresh, unbuilt, deferral, delivers: true });
  const { sources, businessDate, selected } = plan;
  const built = [...graph.needed(ids)].map((id) => graph.product(id));
  const accept = acceptRequest(built, options, actorOf(options));
  if (!options.allowFuture) refuseFuture(businessDate, settings.timezone, new Date());
  const details = { graph, swaps: sources.swaps };
  const request = { command: "publish", businessDate, selected, store, notifier, details, hasNextRun } as const;
  return recordedRun(settings, request, options, async (context, outcomes) => {
    await confine(context, await sources.locate(adapterContext(context), context.onProgress));
    await leaveStoredUnbuilt(context, graph, sources, requested, ids);
    const [refusals, publishing] = [
      new Refusals(outcomes),
      { ...plan, project, options, requested, accept, isRefresh },
    ];
    for (const batch of inBatches(graph, ids)) await publishBatch(context, outcomes, publishing, refusals, batch);
  });
}
