// Decides the inputs, the business date and the policies before a run begins.

import { decidePolicies, type Project } from "../../project/project.js";
import type { Product } from "../../spec/definitions.js";
import type { WorkOptions } from "../shared/progress.js";
import { identityOf } from "../shared/report.js";
import type { ProductOutcome } from "../shared/results.js";
import type { Selection } from "../shared/selection.js";
import { needsDate, resolveDate } from "./business-date.js";
import { Fingerprints } from "./fingerprint.js";
import { type SourceOverrides, Sources } from "./sources.js";
import type { StoredOptions } from "./stored-products.js";

export interface BuildOptions extends WorkOptions, Selection {
  /** An ISO date, `today`, `yesterday` or `due`. */
  businessDate?: string;
  sources?: SourceOverrides;
}

export interface RunPlan {
  readonly sources: Sources;
  readonly fingerprints: Fingerprints;
  readonly businessDate: string;
  readonly selected: ProductOutcome[];
}

/** A run that `delivers` needs a date for any SLA. */
export function planRun(
  project: Project,
  products: readonly Product[],
  options: BuildOptions,
  { delivers, ...stored }: StoredOptions & { delivers?: boolean } = {},
): RunPlan {
  const { graph, settings } = project;
  const isUnbuilt = (id: string): boolean => Boolean(stored.unbuilt?.includes(id) || stored.deferral?.ids.includes(id));
  const needed = graph.needed(
    products.map(({ id }) => id),
    isUnbuilt,
  );
  const built = [...needed].filter((id) => !isUnbuilt(id));
  const sources = new Sources(graph, built, options.sources, stored);
  if (options.businessDate === undefined) {
    const timed = delivers && products.find(({ ports }) => ports.some(({ sla }) => sla));
    if (timed) throw needsDate(`${timed.id} has a port with an SLA`);
    sources.refuseUndated();
  }
  return {
    sources,
    fingerprints: new Fingerprints(graph, sources),
    businessDate: resolveDate(options.businessDate ?? "today", products, settings.timezone, new Date()),
    selected: products.map((product) => ({
      product: identityOf(product),
      policies: decidePolicies(project, product.id, ["validate", "publish"]),
    })),
  };
}
