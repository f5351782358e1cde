// Collects what the catalog site shows: definitions and evidence, but no rows and no metric values.

import { setImmediate } from "node:timers/promises";
import { addDays, dateAt } from "../../base/time.js";
import { ColumnLineage } from "../../graph/column-lineage.js";
import type { WorkOptions } from "../../pipeline/shared/progress.js";
import { storeOf } from "../../pipeline/shared/store.js";
import type { Project } from "../../project/project.js";
import { type Lineage, lineage } from "../../queries/lineage.js";
import { evaluateSlas, type SlaResult } from "../../queries/sla.js";
import { type ProductAnswers, status } from "../../queries/status.js";
import type { Definition, Port } from "../../spec/definitions.js";
import type { MetricSpec } from "../../spec/schema/metric.js";
import type { Releases } from "../../store/releases.js";
import { type CatalogColumn, catalogColumns } from "./columns.js";
import { type CatalogRelease, type CatalogRun, RecentRuns, recentReleases } from "./past.js";
import { ReadErrors } from "./read-errors.js";

/** The SLA calendar shows the current month and this many earlier months. */
const EARLIER_MONTHS = 2;

export interface CatalogProduct {
  id: string;
  owner?: string;
  description?: string;
  tags: string[];
  definition: Definition;
  columns: CatalogColumn[];
  ports: Port[];
  /** Absent if damaged records keep the status from being computed. */
  answers?: ProductAnswers;
  releases: { shown: CatalogRelease[]; total: number };
  runs: { shown: CatalogRun[]; has_more: boolean };
  slas: SlaResult[];
  damage: string[];
}

export interface Catalog {
  name: string;
  generated_at: string;
  products: CatalogProduct[];
  lineage: Lineage;
  metrics: MetricSpec[];
  /** The names of the frozen reports. */
  reports: string[];
}

/** The calendar starts no earlier than the first release. Without a release, it has only the latest due date. */
async function slaCalendar(project: Project, releases: Releases, now: Date): Promise<SlaResult[]> {
  const today = dateAt(now, project.settings.timezone);
  let start = `${today.slice(0, 8)}01`;
  for (let left = EARLIER_MONTHS; left > 0; left--) start = `${addDays(start, -1).slice(0, 8)}01`;
  const [first] = releases
    .list()
    .map(({ deliveredDate }) => deliveredDate)
    .sort();
  const range = first && first <= today ? { from: first > start ? first : start, to: today } : {};
  return evaluateSlas(project, { select: [releases.product], ...range });
}

export async function catalog(project: Project, { signal }: WorkOptions = {}): Promise<Catalog> {
  const { graph, settings } = project;
  const now = new Date();
  const store = storeOf(settings);
  const [runs, columnLineage] = [new RecentRuns(store.runs), new ColumnLineage(graph)];
  // If one damaged product makes this fail, each product's status is read separately below.
  const allStatuses = await status(project, { signal }).catch(() => undefined);
  const products: CatalogProduct[] = [];
  for (const id of graph.ids()) {
    // Yield to the event loop, so that a signal can be handled.
    await setImmediate();
    signal?.throwIfAborted();
    const product = graph.product(id);
    const { definition, tags, ports } = product;
    const [releases, damage] = [await store.releases(id), new ReadErrors(settings)];
    const own =
      allStatuses ??
      (await status(project, { signal, select: [id] }).catch((error) => damage.note("its status", error)));
    const answers = own?.products.find((entry) => entry.id === id);
    for (const note of answers?.notes ?? []) note.problem = damage.withRelativePaths(note.problem);
    products.push({
      id,
      owner: definition.owner ?? definition.contract.owner,
      description: definition.description ?? definition.contract.description,
      tags,
      definition,
      columns: catalogColumns(product, columnLineage),
      ports,
      answers,
      releases: await recentReleases(releases, damage),
      runs: await runs.of(id, damage),
      slas: (await damage.attempt("its deliveries", () => slaCalendar(project, releases, now))) ?? [],
      damage: damage.messages(),
    });
  }
  return {
    name: settings.name,
    generated_at: now.toISOString(),
    products,
    lineage: await lineage(project),
    metrics: project.metrics.map(({ spec }) => spec),
    reports: await store.reports.names(),
  };
}
