// What the dashboard can ask about one product. Nothing is read until it does.
import { present } from "../../base/errors.js";
import { addDays, dateAt } from "../../base/time.js";
import type { Project } from "../../project/project.js";
import { type History, history } from "../history.js";
import { type Inspection, inspect } from "../inspect.js";
import { type Lineage, lineage } from "../lineage.js";
import { type RowsOptions, type RowsResult, rows } from "../rows.js";
import { type SlaResult, sla } from "../sla.js";
import type { ProductAnswers } from "../status.js";
import type { Watch } from "./watch.js";

export type Details = {
  inspection(product: ProductAnswers): Promise<Inspection>;
  rows(product: ProductAnswers): Promise<RowsResult>;
  /** The last weeks up to today, but not those before the product's first run. */
  slas(product: ProductAnswers): SlaResult[];
  history(product: ProductAnswers): History;
  lineage(product: ProductAnswers, downstream: boolean): Lineage;
};

const CALENDAR_DAYS = 35;
const MOST_ROWS = 500;

export function detailsOf(watch: Watch, options: RowsOptions): Details {
  const project = (): Project => present(watch.project, "a project");
  // Inspecting hashes the release, so it is done once for each state of a product.
  const inspections = new WeakMap<ProductAnswers, Promise<Inspection>>();
  return {
    inspection(product) {
      const inspection = inspections.get(product) ?? inspect(project(), product.id, options);
      inspections.set(product, inspection);
      return inspection;
    },
    rows: ({ id }) => rows(project(), id, { ...options, limit: MOST_ROWS }),
    slas({ id }) {
      const today = dateAt(new Date(), project().settings.timezone);
      const known = [...history(project(), id).runs, ...sla(project(), { select: [id] }).slas];
      const [first = today] = known.map(({ business_date }) => business_date).sort();
      const [, from] = [first, addDays(today, 1 - CALENDAR_DAYS)].sort();
      return sla(project(), { select: [id], from, to: [today, from].sort()[1] }).slas;
    },
    history: ({ id }) => history(project(), id),
    lineage: ({ id }, downstream) => lineage(project(), id, { downstream }),
  };
}
