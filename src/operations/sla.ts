import { DataRaftError } from "../base/errors.js";
import type { Project } from "../project/project.js";
import { evaluateSlas, type SlaOptions, type SlaResult } from "../queries/sla.js";

export { isBreach } from "../queries/sla.js";
export type { SlaOptions, SlaResult };

/** Evaluates each port's SLA, for one date or a range. */
export async function sla(project: Project, options: SlaOptions = {}): Promise<{ slas: SlaResult[] }> {
  const { businessDate, from, to } = options;
  if (businessDate && (from || to))
    throw new DataRaftError(
      "usage",
      "--business-date and --from or --to both choose the dates.",
      "Give one date, or a range.",
    );
  if (to && !from) throw new DataRaftError("usage", "--to needs --from.", "Give the first date too.");
  return { slas: await evaluateSlas(project, options) };
}
