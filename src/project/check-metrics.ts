import { foldName } from "../base/words.js";
import { tablesOf } from "../graph/dependencies.js";
import type { Metric } from "../spec/definitions.js";
import { readNames, reportRepeats } from "../spec/names.js";
import { tableContract } from "../spec/strategy.js";
import type { CheckContext } from "./bind-product.js";
import { Binder } from "./binder.js";
import { contractShape, type Shape } from "./shape.js";

/** Returns the metric's type. Validation binds it against the contract, and measuring binds it against a release. */
export async function bindMetric(
  { spec, value, at }: Metric,
  shape: Shape,
  binder: Binder,
): Promise<string | undefined> {
  const { diagnostics } = binder;
  for (const table of tablesOf(value)) {
    const remedy = "Use data, or join the tables in a product.";
    diagnostics.report("unknown-table", table.at, "A metric reads its own product only.", remedy);
  }
  const [bound] = await binder.measures(shape, [value]);
  const dimensions = readNames(spec.dimensions, at.get("dimensions"));
  reportRepeats(dimensions, "dimension", diagnostics);
  for (const dimension of [...dimensions, ...readNames(spec.time, at.get("time"))]) {
    const { name, type } = binder.column(shape, dimension);
    if (foldName(name) === "value") {
      const message = "A dimension cannot be called value, which is the name of the result column.";
      diagnostics.report("invalid-name", dimension.at, message, "Rename the column.");
    }
    if (dimension.name === spec.time && type && type !== "DATE")
      diagnostics.report("type-mismatch", dimension.at, `${name} is not a date.`, "Name a date column.");
  }
  return bound;
}

export async function checkMetric(metric: Metric, { products, analyser, diagnostics }: CheckContext): Promise<void> {
  const { spec, at } = metric;
  if (spec.behaviour === "stock" && !spec.time)
    diagnostics.report("missing-key", at.get("behaviour"), "A stock metric needs a date column.", "Add time.");
  const product = products.find(spec.product, at.get("product"));
  if (product)
    await bindMetric(metric, contractShape(tableContract(product)), new Binder(analyser, new Map(), diagnostics));
}
