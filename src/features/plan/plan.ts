// Builds what today's specs would change, and compares it with the releases. It only reads the store.
import { isDeepStrictEqual } from "node:util";
import type { Problem } from "../../base/errors.js";
import { list } from "../../base/words.js";
import type { PolicyDecision } from "../../governance/policy.js";
import { resolveDate } from "../../pipeline/plan/business-date.js";
import type { BuildOptions } from "../../pipeline/plan/plan-run.js";
import { preview } from "../../pipeline/preview.js";
import { selectProducts } from "../../pipeline/shared/selection.js";
import { readOnlyStoreOf } from "../../pipeline/shared/store.js";
import { decidePolicies, type Project } from "../../project/project.js";
import type { Diff, DiffOptions } from "../../queries/diff.js";
import { impact, type ProductChange } from "../../queries/impact.js";
import type { CheckResult } from "../../store/records/evidence.js";
import type { ProductReport, RunReport } from "../../store/records/run-report.js";
import { rowDifferences } from "./row-differences.js";
import { dataIn, inputsIn, Scope } from "./scope.js";

export interface PlanOptions extends Omit<BuildOptions, "sources">, Omit<DiffOptions, "to"> {}

export interface PlannedProduct {
  id: string;
  /** `cached`: only its descriptions, ports or policies have changed. `removed`: it has releases, but no spec any more. */
  status: ProductReport["status"] | "removed";
  business_date: string | null;
  /** Of its own spec, and of the project's settings for it. Empty if it is new, or if only something upstream has changed. */
  changes: ProductChange[];
  /** No release has been built from it. */
  is_new: boolean;
  /** The checks and policies that did not pass. */
  checks: CheckResult[];
  policies: PolicyDecision[];
  rows: number | null;
  /** Null if it has no release, or no accepted rows. */
  diff: Diff | null;
  /** The products that read it, directly or not. */
  downstream: string[];
  blocked_by: string[];
  warnings: string[];
  error?: Problem;
}

export interface Plan {
  environment: string | null;
  products: PlannedProduct[];
  /** The products downstream of a changed spec, with their columns that depend on a changed column. */
  downstream: { product: string; columns: string[] }[];
}

const FAILED: (string | undefined)[] = ["blocked", "missing", "error"];

/** What the reader must know to interpret a product's row differences. */
function notesOn(id: string, { graph }: Project, scope: Scope, { products, business_date }: RunReport): string[] {
  const current = scope.released.get(id);
  if (!current) return [];
  const before = inputsIn(current.manifest);
  const moved = products.filter(
    ({ id: other, inputs }) =>
      current.date === business_date && !isDeepStrictEqual(dataIn(inputs), dataIn(before.get(other) ?? inputs)),
  );
  const { release } = current.manifest;
  return [
    moved.length
      ? `The inputs of ${list(moved.map((other) => other.id))} differ from those of ${release}, so some differences may come from the data.`
      : [],
    graph.product(id).strategy && current.isChanged
      ? `Only the delivery for ${business_date} is built again. \`dataraft backfill\` applies the change to other dates.`
      : [],
  ].flat();
}

export async function plan(project: Project, options: PlanOptions = {}): Promise<Plan> {
  const { graph, settings } = project;
  const store = readOnlyStoreOf(settings);
  const found = await impact(project, options);
  const everything = options.select?.length || options.exclude?.length ? await impact(project) : found;
  const scope = await Scope.of(project, store, found, await selectProducts(project, options));
  const changed = scope.ids.map((id) => graph.product(id));
  const dateOf = (id: string): string =>
    resolveDate(options.businessDate ?? scope.dateOf(id) ?? "today", changed, settings.timezone, new Date());
  // Descriptions, ports and policies cannot change a row, so they need neither a build nor the inputs.
  const isCached = (id: string): boolean => scope.released.get(id)?.isChanged === false;
  const dates = new Map(scope.ids.filter((id) => !isCached(id)).map((id) => [id, dateOf(id)]));
  const describe = (id: string, status: PlannedProduct["status"], policies: PolicyDecision[] = []): PlannedProduct => ({
    id,
    status: policies.some(({ decision }) => decision === "block") ? "blocked" : status,
    business_date: null,
    changes: found.changes.filter(({ product }) => product === id),
    is_new: found.new_products.includes(id),
    checks: [],
    policies: policies.filter(({ decision }) => decision !== "pass"),
    rows: null,
    diff: null,
    downstream: graph.ordered(graph.downstream(graph.children(id))),
    blocked_by: [],
    warnings: [],
  });

  const isReclassified = (id: string): boolean => {
    const upstream = graph.upstream([id]);
    return everything.changes.some(
      ({ product, field }) => upstream.has(product) && /(^governance|\.classification)$/.test(field),
    );
  };

  const planned = new Map<string, PlannedProduct>();
  for (const id of scope.ids.filter(isCached))
    planned.set(id, describe(id, "cached", decidePolicies(project, id, ["validate", "publish"])));
  for (const businessDate of new Set(dates.values())) {
    const ids = scope.ids.filter((id) => dates.get(id) === businessDate);
    const diffs = new Map<string, Diff | undefined>();
    const run = await preview(
      project,
      {
        ids,
        unbuilt: await scope.unbuiltFor(ids, businessDate),
        read: async (context, id, rows) =>
          void diffs.set(
            id,
            await rowDifferences(context, graph.product(id), rows, { ...options, isReclassified: isReclassified(id) }),
          ),
      },
      { ...options, businessDate },
    );
    for (const { id, status, checks, policies, rows, blocked_by, warnings, error } of run.products) {
      // A product that is built only for others is shown if it stops them, and its first failure is kept.
      if (!(ids.includes(id) || FAILED.includes(status)) || FAILED.includes(planned.get(id)?.status)) continue;
      const diff = diffs.get(id) ?? null;
      planned.set(id, {
        ...describe(id, status, policies),
        business_date: businessDate,
        checks: checks.filter((check) => check.status !== "passed"),
        rows: diff?.to.rows ?? rows,
        diff,
        blocked_by,
        warnings: [...warnings, ...(run.warnings ?? []), ...(diff ? notesOn(id, project, scope, run) : [])],
        ...(error && { error }),
      });
    }
  }
  const removed = found.changes.flatMap(({ product, field }) => (field === "product" ? product : []));
  const products = graph.ordered(planned.keys()).flatMap((id) => planned.get(id) ?? []);
  const downstream = graph.ordered(products.flatMap((product) => product.downstream)).map((product) => ({
    product,
    columns: found.downstream.find((other) => other.product === product)?.columns ?? [],
  }));
  return {
    environment: settings.environment?.name ?? null,
    products: [...products, ...removed.map((id) => describe(id, "removed"))],
    downstream,
  };
}
