import { inputsOf } from "../../graph/dependencies.js";
import { adapterNameIn } from "../../spec/endpoint.js";
import type { Settings } from "../../spec/project-settings.js";
import type { EngineRules } from "../rules.js";

const NEEDS_TRINO = "This needs Trino as the project's engine.";
const ADD_ENGINE = "Add engine: { trino: URL, catalog: NAME, schema: NAME } to dataraft.yaml.";

/** DuckDB supports everything except inputs and targets that are in Trino. */
export function duckDbRules({ adapters }: Settings): EngineRules {
  return {
    checkSpecs(products, _contracts, diagnostics) {
      for (const product of products) {
        const targets = product.ports.flatMap(({ target }, index) =>
          target ? product.at.get("outputs", index, "target") : [],
        );
        for (const at of [...inputsOf(product).map((input) => input.at), ...targets]) {
          if (adapterNameIn(Object.fromEntries(at.entries ?? []), adapters) === "trino")
            diagnostics.report("unsupported-on-engine", at.get("trino").label, NEEDS_TRINO, ADD_ENGINE);
        }
      }
    },
  };
}
