import { DataRaftError } from "../base/errors.js";
import { isDue } from "../governance/sla.js";
import { dependsOnDate } from "../graph/dependencies.js";
import { productNamed } from "../graph/selectors.js";
import type { Project } from "../project/project.js";
import type { RunReport } from "../store/records.js";
import type { Announced, Notifier } from "./notify/notification.js";
import { dateRange, refuseFuture, resolveDate } from "./plan/business-date.js";
import { type PublishOptions, runPublication } from "./publication.js";
import type { Progress } from "./shared/progress.js";
import { storeOf } from "./shared/store.js";

export interface BackfillOptions extends Omit<PublishOptions, "select" | "businessDate" | "sources"> {
  /** Both ends are included. */
  from: string;
  to: string;
  /** Continues after a date fails. */
  keepGoing?: boolean;
}

export interface Backfill extends Announced {
  runs: RunReport[];
  /** The due dates that were not reached. */
  remaining: string[];
}

export async function publishDates(
  project: Project,
  id: string,
  options: BackfillOptions,
  notifier?: Notifier,
): Promise<Backfill> {
  const { graph, settings } = project;
  const product = productNamed(graph, id);
  if (![...graph.needed([id])].some((needed) => dependsOnDate(graph.product(needed)))) {
    const remedy = "Put {business_date} in a source's path, or use $business_date in the recipe.";
    throw new DataRaftError(
      "usage",
      `Nothing in ${id} depends on the business date, so every date would get today's rows.`,
      remedy,
    );
  }
  const now = new Date();
  const [from = "", to = ""] = (["from", "to"] as const).map((end) =>
    resolveDate(options[end], [product], settings.timezone, now, `--${end}`),
  );
  if (!options.allowFuture) refuseFuture(to, settings.timezone, now);
  const slas = product.ports.flatMap(({ sla }) => sla ?? []);
  const remaining = dateRange(from, to).filter((date) => !slas.length || slas.some((sla) => isDue(sla, date)));

  // All dates share one store, so that each kept partition is hashed only once.
  const store = storeOf(settings);
  const runs: RunReport[] = [];
  const total = remaining.length;
  for (const businessDate of [...remaining]) {
    options.onProgress?.({ type: "date", product: id, businessDate, done: runs.length, total });
    const onProgress = (event: Progress): void => {
      if (event.type === "step" && event.isWaiting) options.onProgress?.(event);
    };
    const afresh = options.afresh && !runs.some(({ products }) => products.some(({ release }) => release));
    const report = await runPublication(
      project,
      { ...options, select: [id], businessDate, afresh, onProgress },
      { store, notifier },
    );
    runs.push(report);
    remaining.shift();
    const hasFailed = report.status !== "published" && report.status !== "cached";
    if (options.signal?.aborted || (hasFailed && !options.keepGoing)) break;
  }
  return { runs, remaining };
}
