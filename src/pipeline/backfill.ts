import { DataRaftError } from "../base/errors.js";
import { isDue } from "../governance/sla.js";
import { dependsOnDate } from "../graph/dependencies.js";
import { productNamed } from "../graph/selectors.js";
import type { Project } from "../project/project.js";
import type { RunReport } from "../store/records/run-report.js";
import type { Store } from "../store/store.js";
import type { Announced, Notifier } from "./notify/notification.js";
import { dateRange, refuseFuture, resolveDate } from "./plan/business-date.js";
import { StaleDates } from "./plan/stale-dates.js";
import { type PublishOptions, runPublication } from "./publication.js";
import { refreshConsumers } from "./refresh.js";
import type { Progress } from "./shared/progress.js";
import { storeOf } from "./shared/store.js";

export interface BackfillOptions extends Omit<PublishOptions, "select" | "businessDate" | "sources"> {
  /** Both ends are included. */
  from?: string;
  to?: string;
  /** Publishes only the dates that a correction has made stale. The range is then optional. */
  stale?: boolean;
  /** Continues after a date fails. */
  keepGoing?: boolean;
}

export interface Backfill extends Announced {
  runs: RunReport[];
  /** The due dates that were not reached. */
  remaining: string[];
}

function resolveRange({ graph, settings }: Project, id: string, options: BackfillOptions): (string | undefined)[] {
  return (["from", "to"] as const).map((end) => {
    const text = options[end];
    return text && resolveDate(text, [graph.product(id)], settings.timezone, new Date(), `--${end}`);
  });
}

function dueDates(project: Project, id: string, options: BackfillOptions): string[] {
  const { graph, settings } = project;
  const [from, to] = resolveRange(project, id, options);
  if (!from || !to) throw new DataRaftError("usage", "A backfill needs dates.", "Add --from and --to, or --stale.");
  if (![...graph.needed([id])].some((needed) => dependsOnDate(graph.product(needed)))) {
    const remedy = "Put {business_date} in a source's path, or use $business_date in the recipe.";
    const message = `Nothing in ${id} depends on the business date, so every date would get today's rows.`;
    throw new DataRaftError("usage", message, remedy);
  }
  if (!options.allowFuture) refuseFuture(to, settings.timezone, new Date());
  const slas = graph.product(id).ports.flatMap(({ sla }) => sla ?? []);
  return dateRange(from, to).filter((date) => !slas.length || slas.some((sla) => isDue(sla, date)));
}

async function staleDates(project: Project, id: string, options: BackfillOptions, store: Store): Promise<string[]> {
  if (options.afresh)
    throw new DataRaftError(
      "usage",
      "--afresh would drop the dates that are not stale.",
      "Use --from and --to with it.",
    );
  const [from = "", to = "9"] = resolveRange(project, id, options);
  return (await new StaleDates(project.graph, store).of(id)).filter((date) => from <= date && date <= to);
}

export async function publishDates(
  project: Project,
  id: string,
  options: BackfillOptions,
  notifier?: Notifier,
): Promise<Backfill> {
  productNamed(project.graph, id);
  // All dates share one store, so that each stored file is hashed only once.
  const store = storeOf(project.settings);
  const setting = { store, notifier, isRefresh: options.stale };
  const remaining = options.stale ? await staleDates(project, id, options, store) : dueDates(project, id, options);
  const onProgress = (event: Progress): void => {
    if (event.type === "step" && event.isWaiting) options.onProgress?.(event);
  };
  const ofEach = { ...options, select: [id], onProgress };
  const runs: RunReport[] = [];
  const total = remaining.length;
  for (const businessDate of [...remaining]) {
    options.onProgress?.({ type: "date", product: id, businessDate, done: runs.length, total });
    const afresh = options.afresh && !runs.some(({ products }) => products.some((one) => one.id === id && one.release));
    const report = await runPublication(project, { ...ofEach, businessDate, afresh }, setting);
    runs.push(report);
    remaining.shift();
    const hasFailed = report.status !== "published" && report.status !== "cached";
    if (options.signal?.aborted || (hasFailed && !options.keepGoing)) break;
  }
  return { runs: [...runs, ...(await refreshConsumers(project, runs, ofEach, setting))], remaining };
}
