import { DataRaftError } from "../base/errors.js";
import type { Announced } from "../pipeline/notify/notification.js";
import { alertOf } from "../pipeline/notify/notify.js";
import type { Project } from "../project/project.js";
import { evaluateSlas, type SlaOptions, type SlaResult } from "../queries/sla.js";

export { isBreach } from "../queries/sla.js";
export type { SlaOptions, SlaResult };

/** Evaluates each port's SLA, for one date or a range. A range, or a supposed time, raises no alerts. */
export async function sla(
  project: Project,
  options: SlaOptions & { signal?: AbortSignal } = {},
): Promise<{ slas: SlaResult[] } & Announced> {
  const { businessDate, from, to, at, deliveredAt } = options;
  if (businessDate && (from || to))
    throw new DataRaftError(
      "usage",
      "--business-date and --from or --to both choose the dates.",
      "Give one date, or a range.",
    );
  if (to && !from) throw new DataRaftError("usage", "--to needs --from.", "Give the first date too.");
  const slas = await evaluateSlas(project, options);
  return from || at || deliveredAt ? { slas } : { slas, ...(await alertOf(project.settings, slas, options.signal)) };
}
