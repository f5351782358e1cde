// Decides the inputs, the business date and the policies before a run begins.
import { decidePolicies, type Project } from "../../project/project.js";
import type { Product } from "../../spec/definitions.js";
import type { Store } from "../../store/store.js";
import type { WorkOptions } from "../shared/progress.js";
import { identityOf } from "../shared/report.js";
import type { ProductOutcome } from "../shared/results.js";
import { needsDate, resolveDate } from "./business-date.js";
import { type SourceOverrides, Sources } from "./sources.js";

export interface BuildOptions extends WorkOptions {
  /** `id`, `+id`, `id+` or `tag:x`. */
  select?: readonly string[];
  /** An ISO date, `today`, `yesterday` or `due`. */
  businessDate?: string;
  sources?: SourceOverrides;
}

export interface RunPlan {
  readonly sources: Sources;
  readonly businessDate: string;
  readonly selected: ProductOutcome[];
}

/** Pinned inputs read `pinStore`, if it is not the run's own store. A run that `delivers` needs a date for any SLA. */
export function planRun(
  project: Project,
  products: readonly Product[],
  options: BuildOptions,
  { pinStore, delivers }: { pinStore?: Store; delivers?: boolean } = {},
): RunPlan {
  const { graph, settings } = project;
  const sources = new Sources(graph, graph.needed(products.map(({ id }) => id)), options.sources, pinStore);
  if (options.businessDate === undefined) {
    const timed = delivers && products.find(({ ports }) => ports.some(({ sla }) => sla));
    if (timed) throw needsDate(`${timed.id} has a port with an SLA`);
    sources.refuseUndated();
  }
  return {
    sources,
    businessDate: resolveDate(options.businessDate ?? "today", products, settings.timezone, new Date()),
    selected: products.map((product) => ({
      product: identityOf(product),
      policies: decidePolicies(project, product.id, ["validate", "publish"]),
    })),
  };
}
