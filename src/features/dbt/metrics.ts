// Turns a simple metric of the semantic layer into a Metric.
import { Untranslatable } from "../../conversion/notes.js";
import { unlessEmpty } from "../../conversion/tree.js";
import { columnOf, dependenciesOf, type Extra, type Import } from "./draft.js";
import { type Node, nodesOf } from "./manifest.js";

const AGGREGATES = new Map(
  Object.entries({
    sum: "sum(?)",
    min: "min(?)",
    max: "max(?)",
    average: "avg(?)",
    median: "median(?)",
    count: "count(?)",
    count_distinct: "count(distinct ?)",
    sum_boolean: "count(*) filter (where ?)",
  }),
);

export function importMetric(metric: Node, id: string, context: Import): Extra {
  const { name, filter, fill_nulls_with } = metric.type_params?.measure ?? {};
  const model = nodesOf(context.manifest, "semantic_model").find(({ measures }) =>
    measures?.some((one) => one.name === name),
  );
  const measure = model?.measures?.find((one) => one.name === name);
  const [product] = model ? dependenciesOf(model, context) : [];
  const aggregate = AGGREGATES.get(measure?.agg ?? "");
  if (
    metric.type !== "simple" ||
    metric.filter ||
    filter ||
    !measure ||
    measure.non_additive_dimension ||
    !aggregate ||
    !product
  )
    throw new Untranslatable("Only a simple metric of one measure, without a filter, becomes a Metric.");
  const value = aggregate.replace("?", () => String(measure.expr ?? measure.name));
  const dimensions = model?.dimensions?.flatMap((one) => columnOf(product, String(one.expr ?? one.name)) ?? []);
  const spec = {
    kind: "Metric",
    id,
    description: metric.description || undefined,
    product: product.id,
    value: fill_nulls_with === undefined ? value : `coalesce(${value}, ${fill_nulls_with})`,
    dimensions: unlessEmpty([...new Set(dimensions)]),
  };
  return { name: `metric ${metric.name}`, path: `metrics/${id}`, spec, reads: [product] };
}
