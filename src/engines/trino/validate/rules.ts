import { inputsOf } from "../../../graph/dependencies.js";
import type { Column, Product } from "../../../spec/definitions.js";
import type { Diagnostics } from "../../../spec/diagnostic.js";
import { adapterNameIn } from "../../../spec/endpoint.js";
import type { Settings } from "../../../spec/project-settings.js";
import type { EngineSpec } from "../../../spec/schema/trino.js";
import { isNested } from "../../../types/column-type.js";
import type { EngineRules } from "../../rules.js";
import { patternProblem } from "../dialect/patterns.js";
import { checkPortable } from "../portable/check.js";
import { checkQueryLog } from "./check-query-log.js";

function checkTypes(columns: readonly Pick<Column, "name" | "type" | "at">[], diagnostics: Diagnostics): void {
  for (const { name, type, at } of columns) {
    if (!isNested(type) && type.kind !== "datetime") continue;
    const message = `${name} has the type ${type.kind}, which is not supported on Trino.`;
    const remedy = `Declare it as a ${type.kind === "datetime" ? "timestamp" : "string"}, or run this project on DuckDB.`;
    diagnostics.report("unsupported-on-engine", at.get("type"), message, remedy);
  }
}

function checkProduct(product: Product, { adapters }: Settings, diagnostics: Diagnostics): void {
  const { strategy } = product;
  if (strategy && (strategy.partitionBy || strategy.kind === "history")) {
    const [key, setting] = strategy.partitionBy ? ["partition_by", "partition_by"] : ["incremental", "history"];
    const remedy = "Use append or merge without partition_by, or run this product on DuckDB.";
    const message = `${setting} is not supported on Trino.`;
    diagnostics.report("unsupported-on-engine", product.at.get(key).label, message, remedy);
  }
  const arrange = product.recipe.findLast(({ kind }) => kind === "arrange");
  if (arrange && product.ports.some(({ target }) => target && adapterNameIn(target, adapters) !== "trino")) {
    const message = "On Trino a release is a table, which keeps no order for its ports.";
    const remedy = "Remove arrange: files are then ordered by the key.";
    diagnostics.report("unsupported-on-engine", arrange.at.label, message, remedy);
  }
  for (const input of inputsOf(product)) {
    if (input.kind !== "data") continue;
    checkTypes(input.columns, diagnostics);
    if (input.from.name !== "trino") continue;
    for (const { format, at } of input.columns) {
      if (format) {
        const message = "format is not supported on a table of Trino.";
        diagnostics.report("unsupported-on-engine", at.get("format").label, message, "Parse it in a view there.");
      }
    }
  }
}

export function trinoRules(settings: Settings, engine: EngineSpec): EngineRules {
  return {
    checkSpecs(products, contracts, diagnostics) {
      for (const product of products) checkProduct(product, settings, diagnostics);
      const withInferred = new Set([...contracts, ...products.map(({ contract }) => contract)]);
      for (const { columns } of withInferred) checkTypes(columns, diagnostics);
      for (const { pattern, at } of contracts.flatMap(({ columns }) => columns)) {
        const problem = pattern === undefined ? undefined : patternProblem(pattern);
        if (problem) diagnostics.report("unsupported-on-engine", at.get("pattern"), problem.message, problem.remedy);
      }
      if (!engine.allow_classified_in_query_log) checkQueryLog(products, diagnostics);
    },
    checkSql: (sql, context, diagnostics) => checkPortable(sql, { ...context, zone: settings.timezone }, diagnostics),
    isServerTable: (input) => input.kind === "data" && input.from.name === "trino",
    localFiles: { ca: engine.ca },
  };
}
