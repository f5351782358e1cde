import { flatMapAsync, mapAsync } from "../base/async.js";
import { DataRaftError } from "../base/errors.js";
import { timeOf } from "../base/time.js";
import { evaluateSla, latestDueDate, type SlaEvidence, type SlaStatus } from "../governance/sla.js";
import { portSla } from "../pipeline/deliver/port-sla.js";
import { checkDate, dateRange, resolveDate } from "../pipeline/plan/business-date.js";
import { type Selection, selectProducts } from "../pipeline/shared/selection.js";
import { storeOf } from "../pipeline/shared/store.js";
import type { Project } from "../project/project.js";
import { lifecycleState } from "../store/lifecycle.js";

export interface SlaOptions extends Selection {
  /** Default: each port's latest due date. */
  businessDate?: string;
  from?: string;
  to?: string;
  /** Evaluates the SLAs as if this were the current time. */
  at?: string;
  /** Evaluates the SLAs as if the port had been delivered at this time. */
  deliveredAt?: string;
}

export interface SlaResult extends SlaEvidence {
  product: string;
  port: string;
  business_date: string;
}

/** Whether an SLA status counts as a failure. */
export function isBreach(status: SlaStatus | string): boolean {
  return status === "late" || status === "missing" || status === "stale";
}

function parseTimeOption(text: string | undefined, option: string, zone: string): Date | undefined {
  if (text === undefined) return undefined;
  const time = timeOf(text.replace(" ", "T"), zone);
  if (time.isValid && /^[1-9]\d{3}-\d\d-\d\d/.test(text)) return time.toJSDate();
  throw new DataRaftError("usage", `${option} ${text} is not a time.`, "Write it as 2026-10-02T09:00:00Z.");
}

/** The dates come from the SLA, so a missing delivery is reported too. */
export async function evaluateSlas(project: Project, options: SlaOptions): Promise<SlaResult[]> {
  const { graph, settings } = project;
  const { businessDate, from, to } = options;
  const delivered = parseTimeOption(options.deliveredAt, "--delivered-at", settings.timezone);
  const now =
    parseTimeOption(options.at, "--at", settings.timezone) ?? new Date(Math.max(Date.now(), delivered?.getTime() ?? 0));
  const store = storeOf(settings);
  return flatMapAsync(await selectProducts(project, options), async (product) => {
    const releases = await store.releases(product);
    if ((await lifecycleState(releases)) === "retired") return [];
    return flatMapAsync(graph.product(product).ports, async ({ id: port, sla: terms }) => {
      if (!terms) return [];
      const named = (text?: string): string =>
        text && text !== "due" ? resolveDate(text, [], settings.timezone, now) : latestDueDate(terms, now);
      const dates = from
        ? dateRange(checkDate(from, "--from"), to ? checkDate(to, "--to") : named("today"))
        : [named(businessDate)];
      return mapAsync(dates, async (date): Promise<SlaResult> => {
        const evidence = delivered
          ? evaluateSla(terms, date, { at: delivered, isLatest: true }, now)
          : await portSla(releases, port, terms, date, now);
        return { product, port, business_date: date, ...evidence };
      });
    });
  });
}
