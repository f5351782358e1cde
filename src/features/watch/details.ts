// The details that the dashboard can show for one product. Each is read only on request.
import { assertPresent } from "../../base/errors.js";
import { addDays, dateAt } from "../../base/time.js";
import type { Project } from "../../project/project.js";
import { type History, history } from "../../queries/history.js";
import { type Inspection, inspect } from "../../queries/inspect.js";
import { type Lineage, lineage } from "../../queries/lineage.js";
import { type RowsOptions, type RowsResult, rows } from "../../queries/rows.js";
import { evaluateSlas, type SlaResult } from "../../queries/sla.js";
import type { ProductAnswers } from "../../queries/status.js";
import type { Watch } from "./watch.js";

export type Details = {
  inspection(product: ProductAnswers): Promise<Inspection>;
  rows(product: ProductAnswers): Promise<RowsResult>;
  /** The last weeks up to today, but not those before the product's first run. */
  slas(product: ProductAnswers): Promise<SlaResult[]>;
  history(product: ProductAnswers): Promise<History>;
  lineage(product: ProductAnswers, downstream: boolean): Promise<Lineage>;
};

const CALENDAR_DAYS = 35;
const MAX_ROWS = 500;

export function detailsOf(watch: Watch, options: RowsOptions): Details {
  const project = (): Project => assertPresent(watch.project, "a project");
  // Inspecting hashes the release, so the result is cached until the product's status changes.
  const inspections = new WeakMap<ProductAnswers, Promise<Inspection>>();
  return {
    inspection(product) {
      const inspection = inspections.get(product) ?? inspect(project(), product.id, options);
      inspections.set(product, inspection);
      return inspection;
    },
    rows: ({ id }) => rows(project(), id, { ...options, limit: MAX_ROWS }),
    async slas({ id }) {
      const today = dateAt(new Date(), project().settings.timezone);
      const known = [...(await history(project(), id)).runs, ...(await evaluateSlas(project(), { select: [id] }))];
      const [first = today] = known.map(({ business_date }) => business_date).sort();
      const [, from] = [first, addDays(today, 1 - CALENDAR_DAYS)].sort();
      return evaluateSlas(project(), { select: [id], from, to: [today, from].sort()[1] });
    },
    history: ({ id }) => history(project(), id),
    lineage: ({ id }, downstream) => lineage(project(), id, { downstream }),
  };
}
