import { mayCollate } from "../../compile/collation.js";
import { sqlOf } from "../../graph/dependencies.js";
import type { Product } from "../../spec/definitions.js";

/** Whether the order of the source's rows can change the result. Otherwise the key alone gives the order. */
export function usesSourceOrder(product: Product): boolean {
  return (
    !product.contract.key.length ||
    product.recipe.some(({ kind }) => kind === "arrange") ||
    sqlOf(product).some((sql) => sql.facts?.readsOrder || mayCollate(sql))
  );
}
