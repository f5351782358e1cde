import { DataRaftError } from "../base/errors.js";
import { list } from "../base/words.js";
import { isDue } from "../governance/sla.js";
import { dependsOnDate } from "../graph/dependencies.js";
import type { Project } from "../project/project.js";
import type { RunReport } from "../store/records/run-report.js";
import type { Store } from "../store/store.js";
import type { Announced, Notifier } from "./notify/notification.js";
import { dateRange, refuseFuture, resolveDate } from "./plan/business-date.js";
import { productsToPublish } from "./plan/selection.js";
import { StaleDates } from "./plan/stale-dates.js";
import { type PublishOptions, runPublication } from "./publication.js";
import { refreshConsumers } from "./refresh.js";
import type { Progress } from "./shared/progress.js";
import { assertMayBeEmpty } from "./shared/selection.js";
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
  /** The selected products that depend on the business date. */
  products: string[];
  /** The other selected products. Every date would get today's rows, so they are not published. */
  left_out: string[];
  runs: RunReport[];
  /** The due dates that were not reached. */
  remaining: string[];
}

/** The products to publish for each date, oldest first. */
type Schedule = [date: string, ids: string[]][];

function resolveRange({ graph, settings }: Project, ids: string[], options: BackfillOptions): (string | undefined)[] {
  const products = ids.map((id) => graph.product(id));
  return (["from", "to"] as const).map((end) => {
    const text = options[end];
    return text && resolveDate(text, products, settings.timezone, new Date(), `--${end}`);
  });
}

/** Refuses a product that is named but does not depend on the date, and a selection that has only such products. */
function datedProducts({ graph }: Project, ids: string[], selectors: readonly string[]): string[] {
  const dated = ids.filter((id) => [...graph.needed([id])].some((needed) => dependsOnDate(graph.product(needed))));
  const refused = ids.filter((id) => !dated.includes(id) && (!dated.length || selectors.includes(id)));
  if (!refused.length) return dated;
  const remedy = "Put {business_date} in a source's path, or use $business_date in the recipe.";
  const message = `Nothing in ${list(refused)} depends on the business date, so every date would get today's rows.`;
  throw new DataRaftError("usage", message, remedy);
}

function dueDates(project: Project, ids: string[], options: BackfillOptions): Schedule {
  const { graph, settings } = project;
  const [from, to] = resolveRange(project, ids, options);
  if (!from || !to) throw new DataRaftError("usage", "A backfill needs dates.", "Add --from and --to, or --stale.");
  if (!options.allowFuture) refuseFuture(to, settings.timezone, new Date());
  const isDueOn = (date: string, id: string): boolean => {
    const slas = graph.product(id).ports.flatMap(({ sla }) => sla ?? []);
    return !slas.length || slas.some((sla) => isDue(sla, date));
  };
  const schedule: Schedule = dateRange(from, to).map((date) => [date, ids.filter((id) => isDueOn(date, id))]);
  return schedule.filter(([, due]) => due.length);
}

/** One product at a time, in build order, because publishing one can make the next one stale. */
async function* staleDates(
  project: Project,
  ids: string[],
  options: BackfillOptions,
  store: Store,
): AsyncGenerator<Schedule> {
  const [from = "", to = "9"] = resolveRange(project, ids, options);
  for (const id of ids) {
    const dates = await new StaleDates(project.graph, store).of(id);
    yield dates.filter((date) => from <= date && date <= to).map((date) => [date, [id]]);
  }
}

function checkAfresh(ids: string[], { afresh, stale }: BackfillOptions): void {
  if (afresh && stale)
    throw new DataRaftError(
      "usage",
      "--afresh would drop the dates that are not stale.",
      "Use --from and --to with it.",
    );
  if (afresh && ids.length > 1)
    throw new DataRaftError("usage", "A backfill with --afresh takes one product.", "Run it for each product in turn.");
}

export async function publishDates(
  project: Project,
  select: readonly string[],
  options: BackfillOptions,
  notifier?: Notifier,
): Promise<Backfill> {
  const selected = await productsToPublish(project, { select, exclude: options.exclude });
  if (!selected.length) assertMayBeEmpty({ select, exclude: options.exclude });
  const products = options.stale ? selected : datedProducts(project, selected, select);
  checkAfresh(products, options);
  // All dates share one store, so that each stored file is hashed only once.
  const store = storeOf(project.settings);
  const setting = { store, notifier, isRefresh: options.stale, selectedBefore: products };
  const onProgress = (event: Progress): void => {
    if (event.type === "step" && event.isWaiting) options.onProgress?.(event);
  };
  const schedules = options.stale
    ? staleDates(project, products, options, store)
    : [dueDates(project, products, options)];
  const [runs, remaining]: [RunReport[], Set<string>] = [[], new Set()];
  let [afresh, hasStopped] = [options.afresh, false];
  for await (const schedule of schedules) {
    const reports: RunReport[] = [];
    for (const [businessDate, ids] of schedule) {
      if (hasStopped) {
        remaining.add(businessDate);
        continue;
      }
      const [done, total] = [reports.length, schedule.length];
      options.onProgress?.({ type: "date", product: list(ids), businessDate, done, total });
      const report = await runPublication(
        project,
        { ...options, select: ids, onProgress, businessDate, afresh },
        { ...setting, hasNextRun: done + 1 < total },
      );
      reports.push(report);
      if (report.products.some(({ id, release }) => ids.includes(id) && release)) afresh = false;
      const hasFailed = report.status !== "published" && report.status !== "cached";
      hasStopped = Boolean(options.signal?.aborted) || (hasFailed && !options.keepGoing);
    }
    const published = [...new Set(schedule.flatMap(([, ids]) => ids))];
    const further = await refreshConsumers(project, reports, { ...options, select: published, onProgress }, setting);
    runs.push(...reports, ...further);
  }
  const left_out = selected.filter((id) => !products.includes(id));
  return { products, left_out, runs, remaining: [...remaining].sort() };
}
